"""Background work that all browsers share: a bounded queue in which long jobs give way to short ones."""

import logging
import math
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from cp_engine.support.progress import Cancelled, Progress

Work = Callable[[Progress], Any]
Watcher = Callable[[], object]

_REPORT_SECONDS, _SECONDS_PER_WATCHER = 0.15, 0.05
"""Between reports of progress, each of which costs every watcher a frame."""
_EXIT_CHECK_SECONDS = 0.5
"""How often a job that waits for its turn looks whether the process is ending."""
_LEAST_SHARE = 0.1
"""A job that reports less than this is taken to have done this much, so that none is judged by its first moments."""
_FIRST_HELPING = 1 / 6
"""Of `long_seconds`. A heavy page asks for many middling jobs. Once it has had this much, others go first."""


class Passing(ValueError):
    """A refusal that lies with the server and not with the request, so that another try may succeed."""


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Work | None
    watchers: set[Watcher] = field(default_factory=set)
    urgent: bool = False
    """Whether it goes ahead of other short jobs."""
    share: float | None = None
    """None until its first turn."""
    result: Any = None
    problem: str = ""
    may_retry: bool = False
    done: bool = False
    turn: threading.Event = field(default_factory=threading.Event)
    """Set while it may run."""
    seconds: float = 0.0
    """How long it has run."""

    @property
    def expected_seconds(self) -> float:
        return self.seconds / max(self.share or 0, _LEAST_SHARE)


class Queue:
    """Short jobs run in order of arrival, and long ones when no short one waits, the nearest to its end first.

    Among the short ones, those of a watcher who has already been served since it last rested wait for the others.
    A job that has lost its turn waits in its next report of progress. It runs only while somebody watches it.
    """

    def __init__(self, workers: int, limit: int, long_seconds: float = math.inf) -> None:
        """A job is long once its progress shows that it will take more than `long_seconds`."""
        self._workers, self._limit, self._long_seconds = workers, limit, long_seconds
        self._lock, self._counted = threading.Lock(), time.monotonic()
        self._jobs: dict[Hashable, Job] = {}
        self._served: dict[Watcher, float] = {}

    def __len__(self) -> int:
        """How many jobs wait or run."""
        return sum(not job.done for job in list(self._jobs.values()))

    def watch(self, key: Hashable, work: Work, watcher: Watcher, urgent: bool = False) -> Job:
        """Join the job with this key, or queue one. `watcher` is called from the worker's thread."""
        with self._lock:
            if key not in self._jobs:
                if len(self) >= self._limit:
                    busy = "The server is busy with other fits. Try again shortly."
                    return Job(key, None, problem=busy, may_retry=True, done=True)
                self._jobs[key] = Job(key, work, urgent=urgent)
            self._jobs[key].watchers.add(watcher)
            self._give_turns()
            return self._jobs[key]

    def leave(self, job: Job, watcher: Watcher) -> None:
        with self._lock:
            job.watchers.discard(watcher)
            if not job.watchers and self._jobs.get(job.key) is job:
                del self._jobs[job.key]
                job.key = job.work = None  # a job that still waits must not keep an upload alive
                job.turn.set()  # so that it sees that it is cancelled
                self._give_turns()

    def rest(self, watcher: Watcher) -> None:
        """This watcher has all that it asked for."""
        with self._lock:
            self._served.pop(watcher, None)

    def _give_turns(self) -> None:
        """Call this with the lock held."""
        elapsed, self._counted = time.monotonic() - self._counted, time.monotonic()
        unfinished = [job for job in self._jobs.values() if not job.done]
        for job in unfinished:
            if job.turn.is_set():
                job.seconds += elapsed
        for place, job in enumerate(sorted(unfinished, key=self._priority)):
            if place >= self._workers:
                job.turn.clear()
                continue
            job.turn.set()
            if job.share is None:
                job.share = 0.0
                threading.Thread(target=self._run, args=(job, job.work), name="swampwatch-job").start()

    def _priority(self, job: Job) -> tuple[int, float]:
        """Lower goes first, and equals keep their order of arrival."""
        if job.expected_seconds > self._long_seconds:
            return 2, job.expected_seconds - job.seconds
        served = min(self._served.get(watcher, 0.0) for watcher in job.watchers)
        return int(served > _FIRST_HELPING * self._long_seconds), not job.urgent

    def _run(self, job: Job, work: Work) -> None:
        reported = time.monotonic()

        def progress(share: float) -> None:
            nonlocal reported
            with self._lock:
                job.share = share
                self._give_turns()
            while not job.turn.wait(_EXIT_CHECK_SECONDS) and threading.main_thread().is_alive():
                pass
            if not job.watchers or not threading.main_thread().is_alive():
                raise Cancelled
            if time.monotonic() - reported > _REPORT_SECONDS + _SECONDS_PER_WATCHER * len(job.watchers):
                reported = time.monotonic()
                self._tell(job)

        try:
            progress(0.0)
            job.result = work(progress)
        except Cancelled:
            return
        except ValueError as refusal:
            job.problem, job.may_retry = str(refusal), isinstance(refusal, Passing)
        except Exception:
            if not threading.main_thread().is_alive():  # Python is ending, and refuses new threads and processes
                return
            logging.getLogger(__name__).exception("A background job failed")
            job.problem = "This computation failed. The server's log has the cause."
        with self._lock:
            self._give_turns()  # which counts its last moments
            for watcher in job.watchers:
                self._served[watcher] = self._served.get(watcher, 0.0) + job.seconds
            job.done = True
            self._give_turns()
        self._tell(job)

    def _tell(self, job: Job) -> None:
        with self._lock:
            watchers = list(job.watchers)
        for watcher in watchers:
            watcher()
