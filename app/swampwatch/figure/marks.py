"""What is drawn. A mark holds true values, so a saved file is right by construction. Offsets are the painter's."""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np

from cp_engine.support.caching import cached_property

Value = float | str
"""A number, or a category."""
Values = Value | Sequence[Value] | np.ndarray
Tone = Literal["ink", "grey", "good", "bad", "swamp", "theory", "water", "one", "two", "three", "four", "five", "six"]
"""A colour has one meaning: a run; its context; a right stop; a wrong one; no best fit; what is predicted or proved;
noise. The numbered ones only tell terms or series apart. `base.css` gives the colours."""
Shape = Literal["circle", "square", "triangle", "diamond", "inverted_triangle", "star", "x"]
Side = Literal["above", "below", "left", "right"]

SERIES: tuple[tuple[Tone, Shape], ...] = (
    ("one", "circle"), ("two", "square"), ("three", "triangle"), ("four", "diamond"), ("five", "inverted_triangle"),
    ("six", "star"),
)  # fmt: skip
_DIGITS = 5
"""All that a chart can show."""


@dataclass(frozen=True, eq=False)
class Mark:
    x: Values
    y: Values
    """NaN breaks a line."""
    tone: Tone = "ink"
    name: str = ""
    """What it is. A mark without one only guides the eye, and is neither read out nor saved."""
    _: KW_ONLY
    tag: str = ""
    """Its group, which a lesson can hold back and a saved file calls its layer."""
    timed: bool = False
    """Whether playback cuts it at the sweep on show."""
    dodge: tuple[int, int] | None = None
    """Its place, and how many marks stand side by side at one value."""
    along: str = ""
    """The name of a line that its points lie on. A line follows that one from its first point to its last."""
    cursor: bool = False
    """Whether playback moves its last point along that line. It then cuts no mark of the plot, except in a lesson."""
    texts: Sequence[str] = ()
    """What to read out at each point, in place of its values."""
    sets: Sequence[Mapping[str, Value]] = ()
    """The settings that a click on each point makes. If there is only one, it is for all the points."""
    setting: str = ""
    """What produced it, if that is not what produced its plot."""

    @cached_property
    def data(self) -> dict[str, Any]:
        """Return the mark as JSON values, without the defaults."""
        return {
            "kind": type(self).__name__.lower(),
            **unlike_defaults(self),
            "x": rounded(self.x),
            "y": rounded(self.y),
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    width: Literal["thin", "normal", "thick", "band"] = "normal"
    """A band is broad and pale, so that a prediction still shows under the line that it predicts."""
    dashed: bool = False
    faint: bool = False
    shape: Shape | None = None
    """Of a dot at each point."""
    smooth: bool = False
    """Whether the painter bends it through its points, which must be evenly spaced."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Guide(Line):
    """A line across the whole plot at y, or up it at x. The other value is `ANY`."""

    text: str = ""
    side: Side = "below"


@dataclass(frozen=True, eq=False, kw_only=True)
class Dots(Mark):
    shape: Shape = "circle"
    size: Literal["tiny", "small", "normal", "large"] = "normal"
    hollow: bool = False
    counted: bool = False
    """Whether dots that hide each other get their number, so that a picture shows as many as its caption says."""
    at_edge: bool = False
    """Whether one that lies under the axis's end is drawn at that end."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Mark):
    """What a line encloses if it ends where it began, or else what lies between it and zero."""

    faint: bool = False
    smooth: bool = False
    """As for a line."""


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """Bars that rise from zero. They lie down if the y axis has the categories."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Label(Mark):
    """The painter puts it as near to its point as it can without touching anything, on `side` if there is room."""

    text: str
    side: Side = "above"


@dataclass(frozen=True, eq=False, kw_only=True)
class Image(Mark):
    """Fills the box from the first x and y to the second. `values` has a row for each y."""

    values: Sequence[Sequence[float | None]]
    limit: float
    """The magnitude that gets the fullest colour."""
    names: Sequence[Sequence[str] | None] = ()
    """Of the columns and the rows, for the read-out."""


ANY = math.nan


def unlike_defaults(value: Any) -> dict[str, Any]:
    """The fields of a dataclass that were given, other than x and y."""
    own = vars(value)
    return {name: own[name] for name, default in _defaults(type(value)) if own[name] != default}  # type: ignore[arg-type]


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    return [(field.name, field.default) for field in fields(kind) if field.name not in ("x", "y")]


def rounded(values: Values) -> list[Any]:
    """Return JSON values. Whole numbers and categories stay as they are, and what is not finite becomes None."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.ndim:
        with np.errstate(all="ignore"):
            powers = _DIGITS - 1 - np.floor(np.log10(np.abs(np.where(values == 0, 1.0, values)), dtype=float))
            up, down = 10 ** np.maximum(powers, 0), 10 ** np.maximum(-powers, 0)
            short = np.rint(values * up / down) * down / up
        return [None if math.isnan(value) else value for value in short.tolist()]
    if isinstance(values, np.ndarray | np.generic):
        values = values.tolist()
    return [_rounded(values)] if isinstance(values, (float, int, str)) else [*map(_rounded, values)]


@lru_cache(maxsize=4096, typed=True)
def _rounded(value: Value) -> Value | None:
    """The same few ends and stops come again in mark after mark."""
    return value if isinstance(value, str | int) else float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else None


def packed(values: np.ndarray) -> str:
    """Whole numbers within ±32,767, where there are too many for JSON."""
    return base64.b64encode(values.round().astype("<i2").tobytes()).decode()
