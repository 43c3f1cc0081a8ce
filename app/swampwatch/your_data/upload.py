"""Files on their way in from one browser. They are held in memory only."""

import base64
import secrets
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from cp_engine.readers import Limits, Reading, error_logs, format_of
from cp_engine.support.progress import Progress
from swampwatch.jobs import memory
from swampwatch.jobs.isolation import isolated
from swampwatch.your_data import analysis


class Upload:
    """Every check comes before the bytes do."""

    def __init__(self, file: Mapping[str, Any]) -> None:
        """`file` is the browser's word of it. Several files arrive end to end, and `parts` names and sizes each."""
        name, size, is_trace = str(file["name"]), int(file["size"]), bool(file["trace"])
        parts = [(str(path), int(length)) for path, length in file.get("parts", ())]
        self.announced: int | None = int(file.get("id", 0))
        """The browser's own number for it, by which it is sent again after a lost connection."""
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
        memory.hold(self, size)
        self.paths = list(dict.fromkeys(path.partition("/")[0] for path, _ in self._parts))
        self.name, self.size, self.is_trace = name[-200:], size, is_trace
        self.token, self.data = secrets.token_hex(), bytearray()

    @property
    def complete(self) -> bool:
        return len(self.data) == self.size

    def add(self, chunk: str) -> None:
        decoded = base64.b64decode(chunk)
        if len(self.data) + len(decoded) > self.size:
            raise ValueError("The file is longer than it was said to be. Choose it again.")
        self.data += decoded

    def read(self, reading: Reading, progress: Progress) -> analysis.Source:
        ends = accumulate(length for _, length in self._parts)
        files = {path: bytes(self.data[end - length : end]) for (path, length), end in zip(self._parts, ends)}
        arguments = self.name, files, self.is_trace, reading
        return isolated(f"Reading {self.name}", analysis.read, *arguments, progress=progress)
