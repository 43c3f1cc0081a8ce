"""The quiz: floor, plateau or swamp?"""

from collections.abc import Mapping

import param

from cp_engine.experiments.error_curves import ErrorCurves
from cp_engine.experiments.quiz import RULE, Ending, Question, question
from cp_engine.trace import DEFAULT_CAP
from swampwatch.captions.quiz import asked, revealed, scores
from swampwatch.charts.curves import curves_chart, runs_frame, stops_frame
from swampwatch.charts.specs import Chart
from swampwatch.charts.terms import no_terms, terms_chart, terms_frame, terms_reach
from swampwatch.jobs.queue import Watcher
from swampwatch.pages.page import Frame, Page
from swampwatch.rendering.markup import part
from swampwatch.state.base import SeededState

LENGTH = 10
_ENDINGS = {ending[0]: ending for ending in Ending}


class QuizState(SeededState):
    question = param.Integer(1, bounds=(1, LENGTH))
    answers = param.String("", regex=f"^[fps]{{0,{LENGTH}}}$", doc="The first letter of each answer so far.")


class Quiz(Page):
    name = "quiz"
    state_class = QuizState
    state: QuizState

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        super().__init__(query, watcher)
        if "seed" not in query:
            self.on_reseed(None)
        self._settled = self.state.texts()

    @staticmethod
    def charts() -> list[Chart]:
        return [curves_chart(), terms_chart("terms", large=True)]

    def base(self) -> dict[str, str]:
        return super().base() | {"seed": ""}  # always in the link

    def draw(self) -> Frame:
        state = self.state
        state.question = min(state.question, len(state.answers) + 1)
        numbers = range(1, max(state.question, len(state.answers)) + 1)
        questions = [q for number in numbers if (q := self.results.call(question, state.seed, number, urgent=False))]
        if len(questions) < len(numbers):
            return {"mark:stale": ["quiz-panel", "terms-panel"]}
        answers, shown = [_ENDINGS[letter] for letter in state.answers], questions[state.question - 1]
        answer = answers[state.question - 1] if state.question <= len(answers) else None
        words = revealed(shown, answer) if answer else asked(shown)
        return (self._whole(shown) if answer else self._cut(shown)) | {
            "html:caption": part("common.caption", *words),
            "html:choices": part("quiz.choices", list(Ending), answer, shown.truth, state.question, LENGTH),
            "html:score": part("quiz.score", scores(questions, answers), len(answers)),
            "shown": ["terms-shown"] if answer else ["terms-withheld"],
        }

    def on_guess(self, ending: str) -> None:
        if self.state.question > len(self.state.answers):
            self.state.answers += Ending(ending)[0]

    def on_next(self, _: object) -> None:
        self.state.param.update(question=min(self.state.question, len(self.state.answers), LENGTH - 1) + 1, sweep=0)

    def on_back(self, _: object) -> None:
        self.state.param.update(question=max(1, self.state.question - 1), sweep=0)

    def on_reseed(self, _: object) -> None:
        super().on_reseed(None)
        self.state.param.update(question=1, answers="", sweep=0)

    def _cut(self, shown: Question) -> Frame:
        """Nothing past the cut leaves the server until the player has answered."""
        runs = ErrorCurves.from_traces([shown.trace.until(shown.cut)], DEFAULT_CAP)
        return runs_frame(runs) | stops_frame(runs, RULE, neutral=True) | no_terms("terms")

    def _whole(self, shown: Question) -> Frame:
        runs = ErrorCurves.from_traces([shown.trace], DEFAULT_CAP)
        terms = terms_frame("terms", shown.snapshots, terms_reach([shown.snapshots]))
        return runs_frame(runs) | stops_frame(runs, RULE, neutral=shown.truth is not Ending.PLATEAU) | terms
