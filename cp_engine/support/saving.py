"""The one way in which a file is written: whole or not at all, and never over an input or a file of another kind."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile


def check_target(path: Path, inputs: Iterable[Path], kind: str, may_replace: Callable[[Path], bool]) -> None:
    """Raise ValueError unless a file of this `kind` can be written there. Call this before the work is done.

    `inputs` are files or folders that are never written over. `may_replace` judges any other file that is there.
    """
    for given in inputs:
        files = given.rglob("*") if given.is_dir() else [given]
        is_linked = path.exists() and any(file.exists() and path.samefile(file) for file in files)
        if is_linked or path.resolve().is_relative_to(given.resolve()):
            raise ValueError(f"{path} is an input of this command, or lies among them. Save to another place.")
    with _naming(path):
        if is_a_stream(path):
            return
        if path.exists():
            path.open("ab").close()  # a rename would pass over its permissions
        TemporaryFile(dir=path.resolve().parent).close()
        if path.exists() and path.stat().st_size and not may_replace(path):
            raise ValueError(
                f"{path} holds something other than {kind}. Give another name, or replace it with --overwrite "
                "(in Python, overwrite=True)."
            )


def opening_of(path: Path, size: int = 1 << 16) -> bytes:
    """Return a file's first bytes, by which its kind can be told."""
    with path.open("rb") as file:
        return file.read(size)


def write_file(path: Path, data: bytes) -> None:
    """Beside its place, and then renamed into it. An older file keeps its permissions, and a link its target."""
    target = path.resolve()
    draft = target.with_name(f".swampwatch-{secrets.token_hex(6)}")
    with _naming(path):
        if is_a_stream(path):
            descriptor = _own_output(path)
            with open(descriptor, "wb", closefd=False) if descriptor else path.open("ab") as stream:
                stream.write(data)
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def is_a_stream(path: Path) -> bool:
    """Such as /dev/stdout. It is written to and never replaced, even where the shell has led it into a file."""
    is_a_descriptor = path.absolute().parent.resolve() == Path("/dev/fd").resolve()
    return path.is_fifo() or path.is_char_device() or is_a_descriptor or bool(_own_output(path))


def _own_output(path: Path) -> int | None:
    """Return the descriptor of our standard output or error, if that is where this path leads."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise ValueError(f"Cannot write {path}: {problem.strerror}. Nothing there was changed.") from problem
