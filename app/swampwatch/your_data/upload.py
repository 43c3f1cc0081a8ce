"""Files on their way in from one browser. They are held in memory only."""

import base64
import secrets
import threading
from collections.abc import Sequence
from itertools import accumulate
from weakref import WeakSet

from cp_engine.progress import Progress
from cp_engine.readers import LabelledTensor, Limits, error_logs, format_of
from swampwatch.jobs.queue import Passing
from swampwatch.your_data import analysis
from swampwatch.your_data.isolation import isolated

_ALL_BYTES = 1_500_000_000
"""For all browsers' files and tensors together."""


class Upload:
    """Every check comes before the bytes do."""

    def __init__(self, name: str, size: int, is_trace: bool, parts: Sequence[tuple[str, int]] = ()) -> None:
        """Several files arrive end to end, and `parts` has the name and size of each."""
        self._parts = [(path[-400:], length) for path, length in parts or [(name, size)]]
        if is_trace:
            error_logs.check_bytes(size)
        else:
            if len(self._parts) == 1:
                format_of(self._parts[0][0])
            Limits().check_files(len(self._parts))
            Limits().check_bytes(size)
        if size <= 0:
            raise ValueError("There is nothing in it. Give a tensor, or the error after each sweep.")
        if len(dict(self._parts)) < len(self._parts):
            raise ValueError("Two of the files have the same name. Rename one.")
        self._reserved = 0
        self._reserve(size)
        self.name, self.size, self.is_trace = name[-200:], size, is_trace
        self.token, self.data = secrets.token_hex(), bytearray()

    @property
    def complete(self) -> bool:
        return len(self.data) == self.size

    def python(self, variable: str | None) -> str:
        tops = list(dict.fromkeys(path.partition("/")[0] for path, _ in self._parts))
        return f"cp.read_tensor({tops if len(tops) > 1 else tops[0]!r}{f', {variable!r}' if variable else ''})"

    def add(self, chunk: str) -> None:
        decoded = base64.b64decode(chunk)
        if len(self.data) + len(decoded) > self.size:
            raise ValueError("The file is longer than it was said to be. Choose it again.")
        self.data += decoded

    def read(self, variable: str | None, progress: Progress) -> analysis.Source:
        """A small compressed file can hold a large tensor, so room for that is found once its size is known."""
        ends = accumulate(length for _, length in self._parts)
        files = {path: bytes(self.data[end - length : end]) for (path, length), end in zip(self._parts, ends)}
        source = isolated(analysis.read, files, self.is_trace, variable, progress=progress)
        self._reserve(self.size + (source.values.nbytes if isinstance(source, LabelledTensor) else 0))
        return source

    def _reserve(self, count: int) -> None:
        with _LOCK:
            if count + sum(upload._reserved for upload in _UPLOADS if upload is not self) > _ALL_BYTES:
                raise Passing("The server has no room for another file just now. Try again shortly.")
            self._reserved = count
            _UPLOADS.add(self)


_UPLOADS: WeakSet[Upload] = WeakSet()
_LOCK = threading.Lock()
