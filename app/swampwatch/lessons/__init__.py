"""Lessons are data: `lessons.toml` holds the steps, and the engine's results fill in their numbers and answers."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl

STUDIES = ("overshoot", "cost", "thresholds")
"""Those whose rates the lessons quote."""


@dataclass(frozen=True)
class Step:
    text: str
    question: str
    fact: str
    """What the question asks about."""
    options: list[dict[str, Any]]
    """The right one is the first that `is` the fact, that the fact is `below`, or that says neither."""
    reveal: str
    figure: str = ""
    """One of the story's, by name."""
    page: str = "story"
    dials: str = ""
    """As in a link."""
    then: str = ""
    """The dials that the reveal changes."""
    hide: tuple[str, ...] = ()
    """What would give the answer away."""
    omit: tuple[str, ...] = ()
    """What the lessons have not come to yet."""

    def settings(self, revealed: bool) -> dict[str, str]:
        return dict(parse_qsl(self.dials)) | dict(parse_qsl(self.then if revealed else ""))

    def answer(self, facts: Mapping[str, Any]) -> int:
        value = facts[self.fact]
        fits = [o["is"] == value if "is" in o else "below" not in o or value < o["below"] for o in self.options]
        return fits.index(True)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: list[Step]


LESSONS = {
    name: Lesson(lesson["title"], [Step(**step) for step in lesson["steps"]])
    for name, lesson in tomllib.loads((files(__name__) / "lessons.toml").read_text(encoding="utf-8")).items()
}
ORDER = [(name, number) for name, lesson in LESSONS.items() for number in range(1, len(lesson.steps) + 1)]
"""Every step of every lesson, in turn."""


def step_at(lesson: str, number: int) -> Step | None:
    return LESSONS[lesson].steps[number - 1] if (lesson, number) in ORDER else None
