"""Opens version 1 links to lesson steps that are gone, or that have no place for the dials which the link holds.

Such a link opens the picture that it was made from.
"""

from collections.abc import Mapping
from urllib.parse import parse_qsl

from swampwatch.lessons import are_ours, step_at

_NOISY, _SWAMPS = "noise=0.01&cosine=random&tensor=1&", "page=swamps"
_PICTURES = {
    ("overfit", "1"): (f"{_NOISY}sweep=3", "sweep=0"),
    ("overfit", "2"): (f"{_NOISY}rank=4&column=usual&sweep=300", "sweep=0"),
    ("overfit", "3"): (f"{_NOISY}rank=4&sweep=11", "sweep=0"),
    ("plateau", "1"): ("sweep=150", "sweep=0"),
    ("plateau", "3"): ("column=usual", "marks=tools"),
    ("rank", "1"): (_NOISY, ""),
    ("rank", "2"): ("", "rank=5"),
    ("rank", "3"): ("", "column=usual"),
    ("swamp", "1"): (f"{_SWAMPS}&sweep=60", "sweep=0"),
    ("swamp", "2"): (_SWAMPS, ""),
    ("swamp", "3"): (_SWAMPS, ""),
    ("real", "1"): ("page=story&reaction=stop", "reaction=end"),
    ("ahead", "1"): ("", "opinion=1"),
    ("ahead", "2"): (f"{_NOISY}rank=4", "opinion=1"),
    ("ahead", "3"): ("", "column=opinion"),
    ("ahead", "4"): ("page=story&cure=swamp", ""),
}
"""Each step's dials in version 1, and those that its reveal changed."""
_DIALS = frozenset(
    "noise cosine spread size rule ridge cap tensor rank column opinion zoom pin delta window marks seed sweep "  # noqa: SIM905
    "threshold deadline overfit conditioning".split()
)
_FIGURES = frozenset(("floor", "apart", "cure", "wall", "laws", "reaction"))
"""Those that once stood at a step where another does now."""


def migrated(query: Mapping[str, str]) -> Mapping[str, str]:
    lesson, number = query.get("lesson", "").lower(), query.get("step", "1")
    if not (picture := _PICTURES.get((lesson, number))) or not are_ours():
        return query
    step, turned = (
        step_at(lesson, int(number)),
        {k: v for k, v in query.items() if k not in ("lesson", "step", "guess")},
    )
    if (_FIGURES & query.keys()) - {step and step.figure}:
        return turned | {"page": "story"}
    if step and not _DIALS & query.keys():
        return query
    before, then = (dict(parse_qsl(text)) for text in picture)
    implied = {"column": "yours"} if "delta" in query and "column" not in before else {}
    return {"page": "explore"} | before | (then if query.get("guess", "0") != "0" else {}) | implied | turned
