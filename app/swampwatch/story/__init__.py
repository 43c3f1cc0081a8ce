"""The story's figures. The article and the lessons both show these, and take their numbers from them."""

from importlib import import_module

from swampwatch.story.figure import Figure

_ORDER = (
    "stakes", "sum", "solves", "floor", "plateau", "wait", "ranks", "valley", "slow", "limit", "laws", "apart", "wall",
    "roots", "cure", "amino", "reaction", "cells", "works",
)  # fmt: skip

FIGURES: dict[str, Figure] = {name: import_module(f"{__name__}.figures.{name}").FIGURE for name in _ORDER}
