"""Run one call in a process of its own.

A stranger's file then cannot crash the server or use up its memory, a long scan cannot slow its
dials, and cancelling frees everything at once.
"""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from cp_engine.blas_threads import one_thread
from cp_engine.progress import Progress

T = TypeVar("T")

SECONDS = 600
_SPARE_BYTES = 3 << 30

_CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
multiprocessing.set_forkserver_preload(["swampwatch.your_data.preloading"])


def isolated(function: Callable[..., T], *args: object, progress: Progress) -> T:
    """`function(*args, progress)`. A ValueError comes back as it was raised."""
    ours, theirs = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_child, args=(theirs, function, args), daemon=True)
    process.start()
    theirs.close()
    share, deadline = 0.0, time.monotonic() + SECONDS
    try:
        while time.monotonic() < deadline:
            progress(share)
            if ours.poll(0.05):
                kind, value = ours.recv()
                if kind == "result":
                    return value
                if kind == "refusal":
                    raise value
                share = value
        raise ValueError(
            f"This took over {SECONDS // 60} minutes. Use the `swampwatch` command, which has no such limit."
        )
    except EOFError:
        raise ValueError("The work on this file broke off: it may be damaged, or need too much memory.") from None
    finally:
        process.kill()
        process.join()
        ours.close()


def _child(pipe: Connection, function: Callable[..., object], args: tuple[object, ...]) -> None:
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as sizes:
            limit = int(sizes.read().split()[0]) * resource.getpagesize() + _SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must not leave the upload on disk
        os.nice(10)
    try:
        with one_thread():
            pipe.send(("result", function(*args, lambda share: pipe.send(("share", share)))))
    except ValueError as refusal:
        pipe.send(("refusal", refusal))
