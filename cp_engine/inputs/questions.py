"""What is said where input cannot be taken, or can be taken in more than one way."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cp_engine.support.notation import listed


class Refusal(ValueError):
    """Its message is for the user, and names the cause."""

    def put_first(self, words: str) -> None:
        self.args = (f"{words}{self}",)


@dataclass(frozen=True)
class Answer:
    """One way to take the input: an argument with its value, and the words for its button."""

    title: str
    option: str
    value: str | bool | tuple[str, ...]

    def in_python(self) -> str:
        return f"{self.option}={self.value!r}"


class Question(Refusal):
    """Only the user can say which way is meant."""

    def __init__(self, problem: str, answers: Sequence[Answer]) -> None:
        super().__init__(problem, answers)
        self.problem, self.answers = problem, tuple(answers)

    def __str__(self) -> str:
        return self.worded(Answer.in_python)

    def put_first(self, words: str) -> None:
        self.problem = f"{words}{self.problem}"

    def worded(self, spelled: Callable[[Answer], str]) -> str:
        return f"{self.problem} {ways_to(self.answers, spelled)}"


@contextmanager
def naming_the_file(name: str) -> Iterator[None]:
    """Make any refusal say which file it is about, if it does not already."""
    try:
        yield
    except Refusal as refusal:
        if not re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", str(refusal)):
            refusal.put_first(f"In “{name}”: ")
        raise


def ways_to(answers: Sequence[Answer], spelled: Callable[[Answer], str]) -> str:
    """“Give --fold last to fold it as NumPy does, or …”."""
    ways = [f"{spelled(each)} to {each.title[0].lower()}{each.title[1:]}" for each in answers]
    return f"Give {listed(ways, 'or')}."
