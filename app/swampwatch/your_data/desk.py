"""What one analyst is working on, and the earlier work that there is a way back to."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from cp_engine.preparing.steps import Step
from cp_engine.readers import LabelledTensor, Reading
from cp_engine.support.notation import counted
from cp_engine.support.progress import Progress
from swampwatch.jobs.isolation import isolated
from swampwatch.jobs.queue import Queue
from swampwatch.jobs.results import SCANS, Results, Work
from swampwatch.your_data import recipe
from swampwatch.your_data.analysis import Source
from swampwatch.your_data.state import EXAMPLES, DataState

T = TypeVar("T")


class Files(Protocol):
    """An upload, or what a command has read."""

    name: str
    token: str
    """Stands for it in keys."""
    announced: int | None
    """The browser's own number for it."""
    paths: list[str]
    """As a script in their folder would name them."""

    def read(self, reading: Reading, progress: Progress) -> Source: ...


@dataclass
class GivenTensor:
    """What a command has read or a program holds, in the place of an upload. The latter has no paths."""

    name: str
    tensor: LabelledTensor
    paths: list[str]
    announced: int | None = None
    token: str = field(default_factory=secrets.token_hex)

    def read(self, reading: Reading, progress: Progress) -> LabelledTensor:
        return self.tensor


@dataclass(frozen=True)
class Subject:
    """The data, as far as no link can hold it."""

    files: Files | None = None
    reading: Reading = field(default_factory=Reading)
    steps: tuple[Step, ...] = ()

    def for_the_browser(self) -> dict[str, Any]:
        """Return what a browser keeps, to give it back if its connection is lost and the server forgets it."""
        steps = [*map(recipe.form_of, self.steps)]
        return {"upload": self.files and self.files.announced, "reading": self.reading.answers, "steps": steps}


@dataclass(frozen=True)
class View:
    name: str = ""
    subject: Subject = Subject()
    settings: dict[str, str] = field(default_factory=dict)
    """Those that need fits."""
    verdict: Hashable = None
    """The key of the result that its verdict came from."""
    results: dict[Hashable, Any] = field(default_factory=dict)
    token: str = field(default_factory=secrets.token_hex)

    @property
    def title(self) -> str:
        return f"{self.name} and its {counted(len(self.subject.steps), 'step')}" if self.subject.steps else self.name


class Desk:
    def __init__(self, results: Results, state: DataState) -> None:
        self._results, self._state, self.subject = results, state, Subject()
        self.last = View()
        """The last view that had a verdict, with its results."""
        self.shelf: list[View] = []
        """Data that was put aside for other data: all that has steps, and the latest file that has none."""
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
    def title(self) -> str:
        """The data's name and steps, as the title of a saved picture."""
        return self.subject.files.name if self.subject.files else self._state.described("example")

    @property
    def source_key(self) -> tuple[Hashable, ...]:
        return self.subject.files.token if self.subject.files else self._state.example, self.subject.reading

    @property
    def python_source(self) -> str:
        files = self.subject.files
        if not files:
            return f"swampwatch.example({self._state.example!r})"
        return self.subject.reading.in_python(files.paths) if files.paths else "data"

    @property
    def has_steps(self) -> bool:
        return any(subject.steps for subject in (self.subject, *(view.subject for view in self.shelf)))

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

    def run(
        self, task: str, key: Hashable, function: Callable[..., T], *args: object, queue: Queue = SCANS
    ) -> T | None:
        """`function(*args, progress)`, in a process of its own. `task` names it if it fails."""
        return self.ask(key, lambda progress: isolated(task, function, *args, progress=progress), queue)

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """What is quick to make, but too slow to make at each step of a dial."""
        self._used[key] = self._held(key) or make()
        return self._used[key]

    def remember(self, verdict: Hashable) -> None:
        """A new verdict is worth going back to at once; another view of the same one only when it is whole."""
        settings = self._state.fit_settings()
        if verdict != self.last.verdict or not self.lacks_some or settings == self.last.settings:
            self.last = View(self.name, self.subject, settings, verdict, self._used)

    def change(self, **parts: Any) -> None:
        self.subject = replace(self.subject, **parts)

    def put_aside(self, is_readable: bool) -> None:
        """Empty the desk for other data."""
        view = View(self.name, self.subject, self._state.fit_settings())
        if view.subject.steps:
            self.shelf.append(view)
        elif view.subject.files and is_readable:
            self.shelf = [*(other for other in self.shelf if other.subject.steps), view]
        self.subject = Subject()
        self._state.start_afresh()

    def take_up(self, view: View) -> None:
        self.shelf = [other for other in self.shelf if other.token != view.token]
        self.subject = view.subject
        self._state.apply(view.settings)

    def clear(self) -> None:
        self.subject, self.last, self.shelf, self._used, self._before = Subject(), View(), [], {}, {}

    def _held(self, key: Hashable) -> Any:
        return next((held[key] for held in (self._used, self._before, self.last.results) if key in held), None)
