"""The format of a lessons file, which `docs/lessons.md` describes. Every refusal names its place."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl

VERSION = 1
MOST_STEPS, MOST_OPTIONS, MOST_BYTES = 50, 8, 1_000_000
PAGES = ("story", "explore", "swamps", "findings", "data")
"""Those that a step can stand on. The quiz asks its own questions."""

_STEP_KEYS = {
    **dict.fromkeys(["text", "equation", "question", "fact", "reveal", "figure", "page", "dials", "then"], str),
    **dict.fromkeys(["options", "hide", "omit"], list),
}
_OPTION_KEYS: dict[str, Any] = {"text": str, "is": str | int | float, "below": int | float, "right": bool}
_BACKSLASHES = "To keep a backslash, put the text in single quotes."
_KINDS = {str: "text in quotes", list: "a list in brackets", bool: "true or false"}


@dataclass(frozen=True)
class LessonStep:
    place: str
    """Where it stands in its file."""
    text: str
    page: str
    figure: str = ""
    """One of the story's, by name."""
    equation: str = ""
    """In TeX."""
    dials: str = ""
    """As in a link."""
    question: str = ""
    options: tuple[Mapping[str, Any], ...] = ()
    fact: str = ""
    """What the question asks about."""
    reveal: str = ""
    """Without one, the step is only shown, and nothing is held back."""
    then: str = ""
    """The dials that the reveal changes."""
    hide: tuple[str, ...] = ()
    """What would give the answer away."""
    omit: tuple[str, ...] = ()
    """What the step has no use for."""

    def settings(self, revealed: bool) -> dict[str, str]:
        texts = (self.dials, self.then if revealed else "")
        return {name: text for part in texts for name, text in _link(part).items() if name != "page"}

    def answer(self, facts: Mapping[str, Any]) -> int:
        """The right option, counted from 1; 0 if none is."""
        return next((number for number, option in enumerate(self.options, 1) if self._is_right(option, facts)), 0)

    def check_fact(self, facts: Mapping[str, Any]) -> None:
        """An `is` that the fact can never be would quietly mark its option wrong."""
        if self.fact not in facts:
            raise ValueError(not_among("fact", self.fact, facts))
        fact = facts[self.fact]
        for value in (option["is"] for option in self.options if "is" in option):
            if isinstance(value, str) != isinstance(fact, str):
                raise ValueError(f"The fact “{self.fact}” is {fact}, which `is = {value!r}` cannot compare.")
            if isinstance(fact, StrEnum) and value not in [*type(fact)]:
                raise ValueError(not_among(self.fact, value, type(fact)))

    def _is_right(self, option: Mapping[str, Any], facts: Mapping[str, Any]) -> bool:
        if not self.fact:
            return bool(option.get("right"))
        if "is" in option:
            return bool(facts[self.fact] == option["is"])
        return "below" not in option or bool(facts[self.fact] < option["below"])


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: list[LessonStep]


def parsed(text: str, file: str) -> dict[str, Lesson]:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as problem:
        advice = f" {_BACKSLASHES}" if "Unescaped" in str(problem) else ""
        raise ValueError(f"{file} is not valid TOML: {problem}.{advice}") from None
    if (version := tables.pop("version", None)) != VERSION:
        found = "has no version" if version is None else f"has version {version}"
        raise ValueError(f"{file} {found}. This release reads lessons whose first line is `version = {VERSION}`.")
    if not tables:
        raise ValueError(f"{file} holds no lesson. `swampwatch lessons` prints ours, as a start.")
    return {name: _lesson(name, table, text, file) for name, table in tables.items()}


def not_among(what: str, name: object, known: Iterable[str]) -> str:
    """A sentence that names a stranger, and what could stand in its place."""
    nearest = get_close_matches(str(name).lower(), choices := list(known), 1)
    advice = f"Did you mean “{nearest[0]}”?" if nearest else f"Choose from {', '.join(choices) or 'none here'}."
    return f"There is no {what} “{name}”. {advice}"


def _link(dials: str) -> dict[str, str]:
    return dict(parse_qsl(dials.lstrip("?"), keep_blank_values=True))


def _lesson(name: str, table: Any, text: str, file: str) -> Lesson:
    place = f"{file}, lesson “{name}”"
    if not re.fullmatch(r"[a-z0-9_-]{1,40}", name) or name == "none":
        raise ValueError(f"{place}: A lesson's name goes in links, so use lower-case letters, digits and hyphens.")
    _check_keys(table, {"title": str, "steps": list}, place, needed=("title", "steps"))
    if not 1 <= len(table["steps"]) <= MOST_STEPS:
        raise ValueError(f"{place}: Give from 1 to {MOST_STEPS} steps, each under [[{name}.steps]].")
    lines = [number for number, line in enumerate(text.splitlines(), 1) if f"[[{name}.steps]]" in line.split("#")[0]]
    places = [f"{place}, step {number}" for number in range(1, len(table["steps"]) + 1)]
    if len(lines) == len(places):
        places = [f"{place} (line {line})" for place, line in zip(places, lines)]
    return Lesson(table["title"], [*map(_step, table["steps"], places)])


def _step(table: Any, place: str) -> LessonStep:
    _check_keys(table, _STEP_KEYS, place, needed=("text",))
    for number, option in enumerate(options := table.get("options", []), 1):
        _check_keys(option, _OPTION_KEYS, f"{place}, option {number}", needed=("text",))
    linked = _link(table.get("dials", "")).get("page")
    page = table.get("page", linked or ("story" if "figure" in table else "explore"))
    marked = sum(option.get("right", 0) for option in options)
    mistakes = {
        not_among("page for a lesson called", page, PAGES): page not in PAGES,
        f"The `dials` are a link to {linked}, but the step is on {page}.": linked not in (None, page),
        "Every option but the last needs `is` or `below`, or it would always be right.": "fact" in table
        and not all({"is", "below"} & {*option} for option in options[:-1]),
        "An option is plain text, so it cannot quote a fact.": any("{{" in option["text"] for option in options),
        "A step on the story needs a `figure`, and no other page takes one.": (page == "story") != ("figure" in table),
        "`question` and `options` go together.": ("question" in table) != bool(options),
        f"Give at most {MOST_OPTIONS} options.": len(options) > MOST_OPTIONS,
        "A `question`, `then` or `hide` needs a `reveal`.": {"question", "then", "hide"} & {*table}
        and not table.get("reveal"),
        "Give either a `fact`, or `right = true` on one option.": options and marked + ("fact" in table) != 1,
        "`is` and `below` need a `fact` to compare.": "fact" not in table
        and any({"is", "below"} & {*o} for o in options),
        "`hide` and `omit` are lists of names.": not all(
            isinstance(n, str) for n in (*table.get("hide", ()), *table.get("omit", ()))
        ),
    }
    for message in (message for message, is_made in mistakes.items() if is_made):
        raise ValueError(f"{place}: {message}")
    lists = {key: tuple(value) for key, value in table.items() if isinstance(value, list)}
    return LessonStep(place, **(table | lists | {"page": page}))


def _check_keys(table: Any, kinds: Mapping[str, Any], place: str, needed: Iterable[str]) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{place}: This must be a table with keys such as {', '.join(needed)}.")
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"{place}: {not_among('key', key, kinds)}")
        if not isinstance(value, kinds[key]):
            raise ValueError(f"{place}: `{key}` must be {_KINDS.get(kinds[key], 'a number')}.")
        if isinstance(value, str) and re.search(r"[\b\f\r]|\t[a-z]", value):
            raise ValueError(f"{place}: `{key}` holds a control character. {_BACKSLASHES}")
    for key in (key for key in needed if key not in table):
        raise ValueError(f"{place}: `{key}` is missing.")
