"""Background work that all browsers share: a bounded queue, and each equal request computed once."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from cp_engine.progress import Cancelled, Progress

Work = Callable[[Progress], Any]
Watcher = Callable[[], object]

_REPORT_SECONDS, _SECONDS_PER_WATCHER = 0.15, 0.05
"""Between reports of progress, each of which costs every watcher a frame."""


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Work | None
    watchers: set[Watcher] = field(default_factory=set)
    share: float | None = None
    """None while it waits its turn."""
    result: Any = None
    problem: str = ""
    done: bool = False


class Queue:
    """First come, first served. A job runs only while somebody watches it."""

    def __init__(self, workers: int, limit: int) -> None:
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="swampwatch")
        self._limit, self._lock = limit, threading.Lock()
        self._jobs: dict[Hashable, Job] = {}

    def __len__(self) -> int:
        """How many jobs wait or run."""
        return sum(not job.done for job in list(self._jobs.values()))

    def watch(self, key: Hashable, work: Work, watcher: Watcher) -> Job:
        """Join the job with this key, or queue one. `watcher` is called from the worker's thread."""
        with self._lock:
            if key not in self._jobs:
                if len(self) >= self._limit:
                    return Job(key, None, problem="The server is busy with other fits. Try again shortly.", done=True)
                self._jobs[key] = Job(key, work, {watcher})
                self._pool.submit(self._run, self._jobs[key])
            self._jobs[key].watchers.add(watcher)
            return self._jobs[key]

    def leave(self, job: Job, watcher: Watcher) -> None:
        with self._lock:
            job.watchers.discard(watcher)
            if not job.watchers and self._jobs.get(job.key) is job:
                del self._jobs[job.key]
                job.key = job.work = None  # a job that still waits must not keep an upload alive

    def _run(self, job: Job) -> None:
        reported = time.monotonic()

        def progress(share: float) -> None:
            nonlocal reported
            if not job.watchers or not threading.main_thread().is_alive():
                raise Cancelled
            job.share = share
            if time.monotonic() - reported > _REPORT_SECONDS + _SECONDS_PER_WATCHER * len(job.watchers):
                reported = time.monotonic()
                self._tell(job)

        if (work := job.work) is None:
            return
        try:
            progress(0.0)
            job.result = work(progress)
        except Cancelled:
            return
        except ValueError as refusal:
            job.problem = str(refusal)
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            job.problem = "This computation failed. The server's log has the cause."
        job.done = True
        self._tell(job)

    def _tell(self, job: Job) -> None:
        with self._lock:
            watchers = list(job.watchers)
        for watcher in watchers:
            watcher()
