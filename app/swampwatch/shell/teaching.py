"""A page on which lessons can be played: predict, reveal, move on."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from cp_engine.store.cache import Spec
from swampwatch.jobs.queue import Watcher
from swampwatch.lessons import LESSONS, LessonStep, order, step_at
from swampwatch.lessons.facts import Facts, study_row
from swampwatch.shell.frame import Pieces
from swampwatch.shell.markup import part, prose
from swampwatch.shell.page import Page
from swampwatch.shell.state import State

SKIPPED = 9
"""The guess of a reader who asked to be shown."""
_THE_PLANS_QUIZ = {"seed": "1"}
"""The whole class gets the same questions, which the teaching guide links to."""
_SILENT = {*State().texts(), "more", "sweep"}
"""Values that change no fact."""


class _NotReady(BaseException):
    """A text quotes a study that is still being computed. It must pass through the handler for a text's mistakes."""


class TeachingPage(Page):
    parts: ClassVar[tuple[str, ...]] = ()
    """What a step can hide or omit, besides what the frame fills. Each is an id or a class of the page."""
    study_spec: Callable[[str], Spec[Any]]
    """Gives the study that a lesson quotes by name. The site sets this, since the studies belong to another page."""

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        if self.step:
            self.state.apply({**self.base(), **query})
        self._bar: dict[tuple[str, int, int], str] = {}
        self.fill_in: Callable[[str, Facts], str] = lambda text, facts: prose(text, facts | {"study": self._study})

    def facts(self, state: Any, step: LessonStep) -> Facts | None:
        """What the lesson may say of these settings, once their results are ready."""
        return {}

    def step_parts(self) -> set[str]:
        filled = (key.removeprefix("html:") for key in self.draw().pieces() if key.startswith("html:"))
        return {"ahead", *self.parts, *filled}

    @property
    def step(self) -> LessonStep | None:
        step = step_at(self.state.lesson, self.state.step)
        return step if step and step.page == self.name else None

    @property
    def withholding(self) -> bool:
        """Whether a step awaits its guess. Until then the page draws no conclusion, and offers no control."""
        return bool(self.step and self.step.reveal and not self.state.guess)

    def hides(self, name: str) -> bool:
        return bool(self.step and self.withholding and name in self.step.hide)

    def base(self) -> dict[str, str]:
        if not self.step:
            return super().base()
        state = self.state_class()
        state.apply(self.step.settings(bool(self.state.guess)))
        return state.texts()

    def extras(self) -> Pieces:
        step, state = self.step, self.state
        if not step:
            return {"html:lesson": "", "teaching": False, "withholding": False, "mark:veiled": [], "mark:omitted": []}
        if (key := (state.lesson, state.step, state.guess)) not in self._bar and (bar := self._write(step)):
            self._bar = {key: bar}
        return {
            "html:lesson": self._bar.get(key, ""),
            "teaching": True,
            "withholding": self.withholding,
            "mark:veiled": list(step.hide) if self.withholding else [],
            "mark:omitted": list(step.omit),
        }

    def on_guess(self, option: str) -> Pieces:
        """Only the first guess counts."""
        return self._go(self.state.lesson, self.state.step, int(option)) if self.withholding else {}

    def on_next(self, _: object) -> Pieces:
        if not self.step or self.withholding:
            return self.on_guess(str(SKIPPED))
        following = order()[self._place + 1 :]
        return self._go(*following[0], 0) if following else {"go": self.state.link(page="quiz", **_THE_PLANS_QUIZ)}

    def on_back(self, _: object) -> Pieces:
        if not self.step:
            return {}
        if self.step.reveal and not self.withholding:
            return self._go(self.state.lesson, self.state.step, 0)
        return self._go(*order()[self._place - 1], SKIPPED) if self._place else {}

    def on_finish(self, _: object) -> Pieces:
        figure = self.step.figure if self.step else ""
        self.state.apply({"lesson": "none", "step": "1", "guess": "0", "sweep": "0"})
        return {"scroll": figure} if figure else {}

    @property
    def _place(self) -> int:
        return order().index((self.state.lesson, self.state.step))

    def _go(self, lesson: str, number: int, guess: int) -> Pieces:
        step, where = LESSONS[lesson].steps[number - 1], {"lesson": lesson, "step": str(number), "guess": str(guess)}
        if step.page != self.name:
            return {"go": self.state.link(**where)}
        self.notices = self.state.apply(self.state.defaults() | self.state.looks() | step.settings(bool(guess)) | where)
        return {}

    def _write(self, step: LessonStep) -> str:
        """The facts are those of the step's own dials, so the browser puts the text aside while they are moved."""
        revealed = self.state_class()
        revealed.apply(step.settings(revealed=True))
        if (facts := self.facts(revealed, step)) is None:
            return ""
        if step.fact:
            step.check_fact(facts)
        state = self.state
        try:
            words = self.fill_in(step.reveal if state.guess and step.reveal else step.text, facts)
            question, answer = self.fill_in(step.question, facts), step.answer(facts)
        except _NotReady:
            return ""
        except TypeError:
            raise ValueError(f"The fact “{step.fact}” is {facts[step.fact]}, which `below` cannot compare.") from None
        if step.options and not answer:
            raise ValueError(f"No option is right, since “{step.fact}” is {facts[step.fact]}.")
        place = {"lesson": list(LESSONS).index(state.lesson) + 1, "step": state.step, "first": not self._place}
        guess = state.guess if step.reveal else SKIPPED
        own = {name: text for name, text in revealed.texts().items() if name not in _SILENT} if guess else {}
        return part("lessons.bar", LESSONS[state.lesson], step, place, words, question, guess, answer, own)

    def _study(self, name: str, **columns: object) -> Facts:
        if not (table := self.results.get(self.study_spec(name))):
            raise _NotReady
        return study_row(table, name, columns)
