"""What the quiz asks, reveals and counts."""

from collections.abc import Sequence

from cp_engine.experiments.quiz import Ending, Question
from cp_engine.notation import number


def asked(question: Question) -> tuple[str, str]:
    error = number(question.trace.error[question.cut - 1])
    return (
        "Floor, plateau or swamp?",
        f"The error has gone still at {error}, and the window test stops it at sweep {question.cut:,}.",
    )


def revealed(question: Question, answer: Ending) -> tuple[str, str]:
    trace, at = question.trace, question.cut - 1
    stopped, terms = number(trace.error[at]), trace.largest_term
    details = {
        Ending.FLOOR: f"It stopped at {stopped}, and the best possible fit leaves {number(question.best_error)}.",
        Ending.PLATEAU: f"It stopped at {stopped}. Left running it reaches {number(trace.error[-1], 1)}.",
        Ending.SWAMP: (
            f"No best fit exists. The largest term grows from {number(terms[at])} to {number(terms[-1])} times the "
            "tensor, and another cancels it."
        ),
    }
    headline = f"{'Yes' if answer is question.truth else 'Not quite'}: it is a {question.truth}."
    return headline, f"{details[question.truth]} The deadline test said {question.deadline_says}."


def scores(questions: Sequence[Question], answers: Sequence[Ending]) -> dict[str, int]:
    """The window test takes every still error for a floor."""
    played = list(zip(questions, answers))
    return {
        "You": sum(answer is q.truth for q, answer in played),
        "The window test": sum(q.truth is Ending.FLOOR for q, _ in played),
        "The deadline test": sum(q.deadline_says is q.truth for q, _ in played),
    }
