"""A command's standard output: all of what it prints arrives, or the command fails and says so."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO


@contextmanager
def checked() -> Iterator[None]:
    """Raise OSError if the output is closed or full, or if a write falls short."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        raise OSError("The standard output is closed, so the result would be lost. Lead it into a file.")
    own: TextIO = sys.stdout
    if sys.stdout is not sys.__stdout__:  # a caller has put a stream of its own there
        yield
        return
    # Python's own stream ignores a short write when it is unbuffered. And δ and 10⁻³ must survive a pipe on Windows.
    out = sys.stdout = io.TextIOWrapper(open(own.fileno(), "wb", closefd=False), "utf-8", line_buffering=True)  # noqa: SIM115
    try:
        try:
            yield
        finally:
            out.flush()
    finally:
        sys.stdout = own
        with suppress(OSError):  # what could not be written must not be tried again as Python exits
            out.close()
