"""What one analyst is working on, and the last view that had a verdict, to which Cancel goes back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from cp_engine.preparing.steps import Step
from cp_engine.progress import Progress
from swampwatch.jobs.queue import Queue
from swampwatch.jobs.results import SCANS, Results, Work
from swampwatch.state.your_data import EXAMPLES, DataState
from swampwatch.your_data.analysis import Source
from swampwatch.your_data.isolation import isolated

T = TypeVar("T")


class Files(Protocol):
    """An upload, or what a command has read."""

    name: str
    token: str
    """Stands for it in keys."""

    def read(self, variable: str | None, progress: Progress) -> Source: ...

    def python(self, variable: str | None) -> str:
        """The call that reads it."""


@dataclass(frozen=True)
class Subject:
    """The data, as far as no link can hold it."""

    files: Files | None = None
    variable: str | None = None
    steps: tuple[Step, ...] = ()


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
    def __init__(self, results: Results, state: DataState) -> None:
        self._results, self._state, self.subject, self.last = results, state, Subject(), View()
        self._used: dict[Hashable, Any] = {}
        self._before: dict[Hashable, Any] = {}
        self.lacks_some = False
        self.is_paused = False
        """While it is, no work starts."""

    @property
    def name(self) -> str:
        files = self.subject.files
        return files.name if files else f"the example “{EXAMPLES.get(self._state.example)}”"

    @property
    def source_key(self) -> tuple[Hashable, ...]:
        return self.subject.files.token if self.subject.files else self._state.example, self.subject.variable

    @property
    def key(self) -> tuple[Hashable, ...]:
        """Of the data as it is prepared."""
        return *self.source_key, self.subject.steps

    @property
    def python_source(self) -> str:
        files = self.subject.files
        return files.python(self.subject.variable) if files else f"swampwatch.example({self._state.example!r})"

    def begin(self) -> None:
        """A new drawing. Only its results are held, with those of the one before and of the last view."""
        self._before, self._used, self.lacks_some = self._used, {}, False

    def ask(self, key: Hashable, work: Work[T], queue: Queue) -> T | None:
        """The result, or None until it is ready. Only an unprepared example's may be seen by other browsers."""
        result = self._held(key)
        if result is None and not self.is_paused:
            is_private = self.subject.files or self.subject.steps
            result = (self._results.private if is_private else self._results.shared)(key, work, queue)
        if result is None:
            self.lacks_some = True
        else:
            self._used[key] = result
        return result

    def fit(self, key: Hashable, function: Callable[..., T], *args: object) -> T | None:
        """`function(*args, progress)`, in a process of its own."""
        return self.ask(key, lambda progress: isolated(function, *args, progress=progress), SCANS)

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """What is quick to make, but too slow to make at each step of a dial."""
        self._used[key] = self._held(key) or make()
        return self._used[key]

    def remember(self, verdict: Hashable) -> None:
        """A new verdict is worth going back to at once; another view of the same one only when it is whole."""
        settings = self._state.fit_settings()
        if verdict != self.last.verdict or not self.lacks_some or settings == self.last.settings:
            self.last = View(self.name, self.subject, settings, verdict, self._used)

    def go_back(self) -> None:
        self.subject, self.is_paused = self.last.subject, True
        self._state.apply(self.last.settings or {"example": "none"})

    def clear(self) -> None:
        self.subject, self.last, self._used, self._before = Subject(), View(), {}, {}

    def _held(self, key: Hashable) -> Any:
        return next((held[key] for held in (self._used, self._before, self.last.results) if key in held), None)
