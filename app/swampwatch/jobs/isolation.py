"""Run one call in a process of its own.

A stranger's file then cannot crash the server or use up its memory, a long scan cannot slow its
dials, and cancelling frees everything at once.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import is_dataclass
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from cp_engine.support.blas_threads import one_thread
from cp_engine.support.progress import Progress
from swampwatch.jobs import memory
from swampwatch.jobs.queue import Passing

T = TypeVar("T")

SECONDS = 600
_SPARE_BYTES = 3 << 30
_LOOK_SECONDS = 0.05

_WARM: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
multiprocessing.set_forkserver_preload(["swampwatch.your_data.preloading"])


class OverLimit(ValueError):
    """The work needs more time or memory than it may have, so another try cannot help."""


def isolated(
    task: str, function: Callable[..., T], *args: object, progress: Progress, seconds: int = SECONDS, cold: bool = False
) -> T:
    """`function(*args, progress)`. A ValueError comes back as it was raised, and any other failure names the `task`.

    A `cold` process starts slowly, but leaves no parent of workers behind, which a server that forks could not share.
    """
    context = multiprocessing.get_context("spawn") if cold else _WARM
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(theirs, task, function, args), daemon=True)
    share, deadline, has_begun = 0.0, time.monotonic() + SECONDS, False
    try:
        with theirs:
            process.start()
        while time.monotonic() < deadline:
            progress(share)
            if not ours.poll(_LOOK_SECONDS):
                continue
            kind, value = pickle.loads(message := ours.recv_bytes())
            if kind == "refusal":
                raise value
            if kind == "result":
                if is_dataclass(value):
                    memory.hold(value, len(message))
                return value  # type: ignore[return-value]
            if not has_begun:
                deadline, has_begun = time.monotonic() + seconds, True
            share = value
        limit = f"{seconds // 60} minutes. The `swampwatch` command has no such limit" if seconds == SECONDS else ""
        raise OverLimit(f"{task} took over {limit or f'{seconds} seconds'}.")
    except (EOFError, OSError):
        raise _death(task, process, has_begun) from None
    finally:
        if process.pid:
            process.kill()
            process.join()
        ours.close()


def _death(task: str, process: Any, has_begun: bool) -> ValueError:
    if not has_begun:
        return Passing(f"{task} could not begin, since its process died as it started.")
    process.join(1)
    code = process.exitcode or 0
    cause = f"got the signal “{signal.strsignal(-code)}”" if code < 0 else f"ended with the status {code}"
    if -code in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE):
        return ValueError(f"{task} broke off: its process {cause}. The file may be damaged, or need too much memory.")
    return Passing(f"{task} broke off: its process {cause}. The server may be short of memory.")


def _reporter(pipe: Connection) -> Progress:
    """A scan repeats its share at every step. A few repeats are sent, so that it ends if the server has gone."""
    sent, due = 0.0, 0.0

    def report(share: float) -> None:
        nonlocal sent, due
        if share != sent or time.monotonic() > due:
            pipe.send(("share", share))
            sent, due = share, time.monotonic() + _LOOK_SECONDS

    return report


def _child(pipe: Connection, task: str, function: Callable[..., object], args: tuple[object, ...]) -> None:
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as sizes:
            limit = int(sizes.read().split()[0]) * resource.getpagesize() + _SPARE_BYTES
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must not leave the upload on disk
        os.nice(10)
    try:
        pipe.send(("share", 0.0))
        with one_thread():
            pipe.send(("result", function(*args, _reporter(pipe))))
    except ValueError as refusal:
        pipe.send(("refusal", refusal))
    except MemoryError:
        pipe.send(("refusal", OverLimit(f"{task} needs more than the {_SPARE_BYTES >> 30} GB of memory allowed.")))
    except Exception as fault:
        pipe.send(("refusal", ValueError(f"{task} failed with {type(fault).__name__}: {str(fault)[:200]}.")))
        raise
