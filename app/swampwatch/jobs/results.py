"""Where a page's numbers come from: memory, else a shipped file, else a job in the background."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from cachetools import LRUCache

from cp_engine.store.cache import Spec, Store
from cp_engine.support.progress import Progress
from swampwatch.jobs.queue import Job, Queue, Watcher

T = TypeVar("T")
Work = Callable[[Progress], T]

STORE = Store()
FITS = Queue(workers=1, limit=256, long_seconds=1.5)
"""One job at a time, since a survey uses every core. A grid position takes under half of `long_seconds`."""
READS, SCANS = Queue(workers=2, limit=64), Queue(workers=2, limit=64)
"""Work on analysts' own files, each job in a process of its own."""


@dataclass(frozen=True)
class _Kept:
    result: Any
    shipped: bool


_CACHE: LRUCache[Hashable, _Kept] = LRUCache(400)
"""No entry passes 1 MB. A class that turns the noise and cosine dials needs about 340, which take 40 MB."""
_CACHE_LOCK = threading.Lock()


class Results:
    """One browser's requests. Whatever it did not ask for since the last `settle` is cancelled there."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._jobs: dict[Hashable, tuple[Queue, Job]] = {}
        self._asked: set[Hashable] = set()
        self._owed: set[Hashable] = set()
        self._lacking: list[Hashable] | None = None

    def ready(self, spec: Spec[T]) -> T | None:
        """The result, if it is in memory or shipped."""
        if not (kept := _recall(spec)) and (result := STORE.load(spec)) is not None:
            kept = _keep(spec, result, shipped=True)
        return kept.result if kept else None

    def is_shipped(self, spec: Spec[Any]) -> bool:
        """Whether a result that has been given out came from a file, and not from a refit."""
        return bool((kept := _recall(spec)) and kept.shipped)

    def get(self, spec: Spec[T], urgent: bool = False) -> T | None:
        """The result, or None while it is being computed. `urgent` is for work of a few milliseconds."""
        if (result := self.ready(spec)) is not None:
            return result
        return self.shared(spec, lambda progress: spec.result(spec.compute(progress)), urgent=urgent)

    @property
    def has_failed(self) -> bool:
        return any(job.problem for _, job in self._jobs.values())

    def awaits(self, key: Hashable) -> bool:
        return key in self._jobs or self._lacking is not None

    def call(self, function: Callable[..., T], *args: Hashable, urgent: bool = True) -> T | None:
        """`function(*args, progress)`, shared between browsers, or None while it is being computed."""
        return self.shared((function, *args), lambda progress: function(*args, progress), urgent=urgent)

    def shared(self, key: Hashable, work: Work[T], queue: Queue = FITS, urgent: bool = False) -> T | None:
        if kept := _recall(key):
            return kept.result
        return self.private(key, lambda progress: _keep(key, work(progress)).result, queue, urgent)

    def private(self, key: Hashable, work: Work[T], queue: Queue = FITS, urgent: bool = False) -> T | None:
        """The result is held only while this browser keeps asking for it."""
        if self._lacking is not None:
            self._lacking += [] if urgent else [key]
            return None
        self._asked.add(key)
        if key not in self._jobs:
            self._jobs[key] = (queue, queue.watch(key, work, self._watcher, urgent))
        if (result := self._jobs[key][1].result) is None:
            self._owed.add(key)  # even if it finishes in a moment, this frame lacks it
        return result

    def would_wait(self, draw: Callable[[], object]) -> bool:
        """Whether drawing would need a job of more than a moment. None is started."""
        lacking: list[Hashable] = []
        self._lacking = lacking
        try:
            draw()
        finally:
            self._lacking = None
        return bool(lacking)

    def begin(self) -> None:
        self._asked, self._owed = set(), set()

    def settle(self) -> list[Job]:
        """Drop the jobs that are no longer wanted, and return those that still owe a result."""
        for key in self._jobs.keys() - self._asked:
            queue, job = self._jobs.pop(key)
            queue.leave(job, self._watcher)
        if not self._owed:
            for queue in (FITS, READS, SCANS):
                queue.rest(self._watcher)
        return [job for key, (_, job) in self._jobs.items() if key in self._owed]

    def close(self) -> None:
        self.begin()
        self.settle()


def _recall(key: Hashable) -> _Kept | None:
    with _CACHE_LOCK:
        return _CACHE.get(key)


def _keep(key: Hashable, result: Any, shipped: bool = False) -> _Kept:
    with _CACHE_LOCK:
        kept = _CACHE[key] = _Kept(result, shipped)
    return kept
