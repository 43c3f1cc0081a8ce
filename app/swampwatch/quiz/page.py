"""The quiz: floor, plateau or swamp? Guess from the error alone, then again with the evidence in view."""

from collections.abc import Mapping
from dataclasses import dataclass

from cp_engine.store.error_curves import ErrorCurves
from cp_engine.trace import DEFAULT_CAP
from swampwatch.common.curves import curves_plot, error_range, stop_marks, whole_lines
from swampwatch.common.endings import STILL, Ending
from swampwatch.figure.marks import Mark
from swampwatch.figure.plot import BLANK, Plot
from swampwatch.jobs.queue import Watcher
from swampwatch.quiz.captions import asked, asked_again, revealed, scores
from swampwatch.quiz.rounds import LENGTH, RULE, QuizRound, question
from swampwatch.quiz.second_look import described, floor_marks, pencil_plot, sizes_plot
from swampwatch.quiz.state import QuizState
from swampwatch.shell.frame import Frame, Html
from swampwatch.shell.markup import part
from swampwatch.shell.page import Page


@dataclass(slots=True)
class QuizFrame(Frame):
    choices: Html = ""
    caption: Html | None = None
    score: Html | None = None
    in_words: Html = ""
    curves: Plot | None = None
    sizes: Plot | None = None
    eigenvalues: Plot | None = None


class Quiz(Page):
    name = "quiz"
    state_class = QuizState
    state: QuizState
    controls = ("presets", "player")

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        if "seed" not in query:
            self.on_reseed(None)
        self._settled = self.state.texts()
        self._in_view = ""
        """The action that the question on screen waits for. Any other tap was aimed at something else."""

    def base(self) -> dict[str, str]:
        return super().base() | {"seed": ""}  # always in the link

    def draw(self) -> QuizFrame:
        state, self._in_view = self.state, ""
        state.question = min(state.question, len(state.answers) + 1)
        numbers = range(1, max(state.question, len(state.answers)) + 1)
        questions = [q for number in numbers if (q := self.results.call(question, state.seed, number, urgent=False))]
        if len(questions) < len(numbers):
            return QuizFrame(stale=["quiz-panel", "terms-panel"])
        shown, guesses = questions[state.question - 1], state.guesses
        first, second = guesses[state.question - 1] if state.question <= len(guesses) else (None, None)
        if first:
            words, reach = revealed(shown, first, second), DEFAULT_CAP
        elif hunch := state.first_guess:
            words, reach, self._in_view = asked_again(shown, hunch), shown.in_view, "reguess"
        else:
            words, reach, self._in_view = asked(shown), 0, "guess"
        setting = f"quiz, {state.described('seed', 'question')}"
        return QuizFrame(
            part("quiz.choices", STILL, self._in_view, second or first, shown.truth, state.question, LENGTH),
            part("shell.caption", *words),
            part("quiz.score", scores(questions, guesses)),
            part("quiz.evidence", *described(shown, reach)) if reach else "",
            _curve(shown, bool(first), floor_marks(shown) if reach else [], setting),
            sizes_plot(shown, reach, setting) if reach else BLANK,
            pencil_plot(shown, setting) if reach else BLANK,
            optional=["terms-shown" if reach else "terms-withheld"],
            last_sweep=DEFAULT_CAP,
        )

    def on_guess(self, ending: str) -> None:
        if self._in_view == "guess":
            self.state.hunch, self._in_view = Ending(ending)[0], ""

    def on_reguess(self, ending: str) -> None:
        if self._in_view == "reguess":
            self.state.answer(Ending(ending))
            self._in_view = ""

    def on_next(self, _: object) -> None:
        self._turn_to(min(self.state.question, len(self.state.answers), LENGTH - 1) + 1)

    def on_back(self, _: object) -> None:
        self._turn_to(max(1, self.state.question - 1))

    def on_restart(self, _: object) -> None:
        self.state.param.update(answers="", second="", hunch="")
        self._turn_to(1)

    def on_reseed(self, _: object) -> None:
        super().on_reseed(None)
        self.on_restart(None)

    def _turn_to(self, number: int) -> None:
        self.state.param.update(question=number, sweep=0)
        self._in_view = ""


def _curve(shown: QuizRound, is_answered: bool, floor: list[Mark], setting: str) -> Plot:
    """Nothing past the cut leaves the server until the player has answered."""
    runs = ErrorCurves.from_traces([shown.trace if is_answered else shown.trace.until(shown.cut)], DEFAULT_CAP)
    marks = [*floor, *whole_lines(runs), *stop_marks(runs, RULE, not is_answered or shown.truth is not Ending.PLATEAU)]
    levels = [1, shown.trace.error[shown.cut - 1] / 10, *[shown.floor / 2] * len(floor)]
    return curves_plot(runs, marks, error_range(runs, *levels), setting)
