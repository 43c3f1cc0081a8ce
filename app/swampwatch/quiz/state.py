"""A quiz's link holds its seed. A player's own progress is kept apart, so that a shared link never carries it."""

from typing import ClassVar

import param

from swampwatch.common.endings import STILL, Ending
from swampwatch.quiz.rounds import LENGTH
from swampwatch.shell.state import SeededState

_ENDINGS = {ending[0]: ending for ending in STILL}
_NOT_ASKED = "-"


class QuizState(SeededState):
    question = param.Integer(1, bounds=(1, LENGTH))
    answers = param.String(
        "", regex=f"^[fps]{{0,{LENGTH}}}$", doc="The first letter of each guess from the error alone."
    )
    second = param.String("", regex=f"^[fps-]{{0,{LENGTH}}}$", doc="The same for the guesses with the terms in view.")
    hunch = param.String("", regex="^[fps]?$", doc="The first guess at a question that awaits its second.")

    private: ClassVar[tuple[str, ...]] = ("question", "answers", "second", "hunch")

    @property
    def guesses(self) -> list[tuple[Ending, Ending | None]]:
        """Both guesses at each finished question. A link may hold only the first ones."""
        seconds = self.second.ljust(len(self.answers), _NOT_ASKED)
        return [(_ENDINGS[first], _ENDINGS.get(second)) for first, second in zip(self.answers, seconds)]

    @property
    def first_guess(self) -> Ending | None:
        return _ENDINGS.get(self.hunch)

    def answer(self, second: Ending) -> None:
        earlier = self.second.ljust(len(self.answers), _NOT_ASKED)[: len(self.answers)]
        self.param.update(answers=self.answers + self.hunch, second=earlier + second[0], hunch="")
