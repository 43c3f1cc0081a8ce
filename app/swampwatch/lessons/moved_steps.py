"""Opens version 1 links to lesson steps that show one of the story's figures.

Such a link can hold dials of Explore or Swamps that its reader had turned. The figure has no such dials, so the link
opens the picture that it was made from.
"""

from collections.abc import Mapping
from urllib.parse import parse_qsl

from swampwatch.lessons import are_ours

_NOISY, _SWAMPS = "noise=0.01&cosine=random&tensor=1&", "page=swamps"
_PICTURES = {
    ("overfit", "1"): (f"{_NOISY}sweep=3", "sweep=0"),
    ("overfit", "2"): (f"{_NOISY}rank=4&column=usual&sweep=300", "sweep=0"),
    ("overfit", "3"): (f"{_NOISY}rank=4&sweep=11", "sweep=0"),
    ("plateau", "1"): ("sweep=150", "sweep=0"),
    ("rank", "1"): (_NOISY, ""),
    ("rank", "2"): ("", "rank=5"),
    ("swamp", "1"): (f"{_SWAMPS}&sweep=60", "sweep=0"),
    ("swamp", "2"): (_SWAMPS, ""),
    ("swamp", "3"): (_SWAMPS, ""),
    ("ahead", "1"): ("", "opinion=1"),
}
"""Each step's dials in version 1, and those that its reveal changed."""
_DIALS = frozenset(
    "noise cosine spread size rule ridge cap tensor rank column opinion zoom pin delta window marks seed sweep "  # noqa: SIM905
    "threshold deadline overfit conditioning".split()
)


def migrated(query: Mapping[str, str]) -> Mapping[str, str]:
    picture = _PICTURES.get((query.get("lesson", "").lower(), query.get("step", "1")))
    if not picture or not are_ours() or not _DIALS & query.keys():
        return query
    before, then = (dict(parse_qsl(text)) for text in picture)
    turned = {name: text for name, text in query.items() if name not in ("lesson", "step", "guess")}
    implied = {"column": "yours"} if "delta" in query and "column" not in before else {}
    return before | (then if query.get("guess", "0") != "0" else {}) | implied | turned
