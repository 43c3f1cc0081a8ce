"""What the quiz asks, reveals and counts."""

from collections.abc import Sequence

from cp_engine.support.notation import number, percent
from cp_engine.tensors import EXACT
from swampwatch.common.endings import Ending
from swampwatch.quiz.rounds import QuizRound

_LARGE = 2
"""A term this many times the tensor needs another to cancel it."""


def asked(question: QuizRound) -> tuple[str, str]:
    error = percent(question.trace.error[question.cut - 1])
    return (
        "Floor, plateau or swamp?",
        f"The error has gone still at {error}, and the window test stops it at sweep {question.cut:,}.",
    )


def asked_again(question: QuizRound, first: Ending) -> tuple[str, str]:
    floor = percent(question.floor) if question.floor > EXACT else "zero, since the data shows no noise"
    return (
        "Now look at the evidence, and guess again.",
        f"You said {first}. The expected floor is {floor}. Keep your answer, or change it.",
    )


def revealed(question: QuizRound, first: Ending, second: Ending | None) -> tuple[str, str]:
    trace, at = question.trace, question.cut - 1
    stopped, terms = percent(trace.error[at]), trace.largest_term
    grew = f" On the way, one term reaches {number(terms.max())} times the data's size."
    grew += " So a large term does not prove a swamp."
    grew *= bool(terms.max() > _LARGE)
    details = {
        Ending.FLOOR: f"It stopped at {stopped}, and the best possible fit leaves {percent(question.best_error)}.",
        Ending.PLATEAU: f"It stopped at {stopped}. Left running it reaches {percent(trace.error[-1], 1)}.{grew}",
        Ending.SWAMP: (
            f"No best fit exists. The largest term grows from {number(terms[at])} to {number(terms[-1])} times the "
            "tensor, and another cancels it. It is no runaway, since new starts find no best fit either."
        ),
    }
    headline = f"{'Yes' if (second or first) is question.truth else 'Not quite'}: it is a {question.truth}."
    yours = f"You said {first}, and then {second}" if second and second is not first else f"You said {first}"
    return headline, f"{details[question.truth]} {yours}. The floor and the eigenvalues said {question.tests_say}."


def scores(
    questions: Sequence[QuizRound], guesses: Sequence[tuple[Ending, Ending | None]]
) -> dict[str, tuple[int, int]]:
    """How many each player got right, and of how many. The window test takes every still error for a floor."""
    played = [(q, first, second) for q, (first, second) in zip(questions, guesses)]
    marks = {
        "You, from the error alone": [first is q.truth for q, first, _ in played],
        "You, with the evidence in view": [second is q.truth for q, _, second in played if second],
        "The window test, which always says floor": [q.truth is Ending.FLOOR for q, *_ in played],
        "The expected floor and the eigenvalues": [q.tests_say is q.truth for q, *_ in played],
    }
    return {name: (sum(flags), len(flags)) for name, flags in marks.items()}
