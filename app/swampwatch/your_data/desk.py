"""What one analyst is working on, and the last view that had a verdict, to which Cancel goes back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from swampwatch.jobs.queue import Queue
from swampwatch.jobs.results import SCANS, Results, Work
from swampwatch.your_data.isolation import isolated
from swampwatch.your_data.upload import Upload

T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    """The data, as far as no link can hold it."""

    upload: Upload | None = None
    variable: str | None = None


@dataclass(frozen=True)
class View:
    name: str = ""
    subject: Subject = Subject()
    settings: dict[str, str] = field(default_factory=dict)
    """Those that need fits."""
    verdict: Hashable = None
    """The key of the result that its verdict came from."""
    results: dict[Hashable, Any] = field(default_factory=dict)


class Desk:
    def __init__(self, results: Results) -> None:
        self._results, self.subject, self.last = results, Subject(), View()
        self._used: dict[Hashable, Any] = {}
        self.is_paused = self.lacks_some = False
        """While paused, no work starts."""

    def begin(self) -> None:
        self._used, self.lacks_some = {}, False

    def ask(self, key: Hashable, work: Work[T], queue: Queue) -> T | None:
        """The result, or None until it is ready. Only an example's results may be seen by other browsers."""
        result = self._used.get(key, self.last.results.get(key))
        if result is None and not self.is_paused:
            result = (self._results.private if self.subject.upload else self._results.shared)(key, work, queue)
        if result is None:
            self.lacks_some = True
        else:
            self._used[key] = result
        return result

    def fit(self, key: Hashable, function: Callable[..., T], *args: object) -> T | None:
        """`function(*args, progress)`, in a process of its own."""
        return self.ask(key, lambda progress: isolated(function, *args, progress=progress), SCANS)

    def remember(self, name: str, settings: dict[str, str], verdict: Hashable) -> None:
        """A new verdict is worth going back to at once; another view of the same one only when it is whole."""
        if verdict != self.last.verdict or not self.lacks_some:
            self.last = View(name, self.subject, settings, verdict, self._used)
        elif settings == self.last.settings:
            self.last.results.update(self._used)

    def clear(self) -> None:
        self.subject, self.last, self._used = Subject(), View(), {}
