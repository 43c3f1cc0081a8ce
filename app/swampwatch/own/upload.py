"""A file on its way in from one browser. It is held in memory only."""

import base64
import secrets
from weakref import WeakSet

from cp_engine.readers import Limits, error_logs, format_of

_ALL_BYTES = 1_500_000_000
"""For all browsers' files and tensors together."""


class Upload:
    """Every check comes before the bytes do."""

    def __init__(self, name: str, size: int, is_trace: bool) -> None:
        if is_trace:
            error_logs.check_bytes(size)
        else:
            format_of(name)
            Limits().check_bytes(size)
        if size <= 0:
            raise ValueError("There is nothing in it. Give a tensor, or the error after each sweep.")
        # A small compressed file can hold the largest tensor, so room for that is kept until it has been read.
        self.reserved = size + (0 if is_trace else 8 * Limits().entries)
        if sum(upload.reserved for upload in _UPLOADS) + self.reserved > _ALL_BYTES:
            raise ValueError("The server has no room for another file just now. Try again shortly.")
        self.name, self.size, self.is_trace = name[-200:], size, is_trace
        self.token, self.data = secrets.token_hex(), bytearray()
        _UPLOADS.add(self)

    @property
    def complete(self) -> bool:
        return len(self.data) == self.size

    def add(self, chunk: str) -> None:
        decoded = base64.b64decode(chunk)
        if len(self.data) + len(decoded) > self.size:
            raise ValueError("The file is longer than it was said to be. Choose it again.")
        self.data += decoded


_UPLOADS: WeakSet[Upload] = WeakSet()
