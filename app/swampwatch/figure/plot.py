"""Axes and marks: all that a painter, a saved file or a notebook knows of a figure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from cp_engine.support.caching import cached_property
from swampwatch.figure.marks import Mark, Shape, Tone, Value, packed, rounded, unlike_defaults

_SYMBOLS: dict[str, str] = {
    "circle": "●○", "square": "■□", "triangle": "▲△", "diamond": "◆◇", "inverted_triangle": "▼▽", "star": "★☆",
    "x": "✕✕", "line": "━╍",
}  # fmt: skip
_LARGEST_PACKED = 32_000


@dataclass(frozen=True)
class Axis:
    label: str
    range: Sequence[float]
    log: bool = False
    ticks: Literal["auto", "whole"] | Sequence[float] | Mapping[float, str] = "auto"
    """The painter leaves out those that it has no room for."""
    categories: Sequence[Value] = ()
    shows: Literal["label", "ticks", "grid"] = "label"
    """The most that is drawn of it, where the page says the rest."""
    names: bool = False
    """Whether its ticks are names, which are turned on their side before any is left out."""
    percent: bool = False
    """Whether its values are shares, which are written as percentages."""

    @classmethod
    def of(cls, label: str, names: Mapping[Any, str], shows: Literal["label", "ticks"] = "label") -> "Axis":
        """These categories, evenly spaced, each with the words for its tick."""
        return cls(label, (-0.5, len(names) - 0.5), False, dict(enumerate(names.values())), [*names], shows)

    @cached_property
    def data(self) -> dict[str, Any]:
        given = unlike_defaults(self)
        if isinstance(self.ticks, Mapping):
            given["ticks"] = [[float(at), text] for at, text in self.ticks.items()]
        elif not isinstance(self.ticks, str):
            given["ticks"] = [[float(at)] for at in self.ticks]
        return given | {"range": rounded(self.range)}


class Request(NamedTuple):
    """The marks with this tag show only while the link's value of the same name is 1, and then on this x axis."""

    name: str
    x: Axis


@dataclass(frozen=True, eq=False)
class Plot:
    x: Axis
    y: Axis
    marks: Sequence[Mark] = ()
    setting: str = ""
    """All that produced it, in words. Its saved files are stamped with this."""
    request: "Request | None" = None

    @cached_property
    def layers(self) -> dict[str, list[dict[str, Any]]]:
        """The marks of each tag, as JSON values. They are painted in this order."""
        layers: dict[str, list[dict[str, Any]]] = {}
        for mark in self.marks:
            layers.setdefault(mark.tag, []).append(mark.data)
        return layers

    @cached_property
    def outline(self) -> dict[str, Any]:
        request = self.request and {"name": self.request.name, "x": self.request.x.data}
        return {"x": self.x.data, "y": self.y.data, "setting": self.setting, "tags": [*self.layers], "request": request}

    @property
    def data(self) -> dict[str, Any]:
        return {"x": self.x.data, "y": self.y.data, "marks": [mark.data for mark in self.marks]}


@dataclass(frozen=True, eq=False)
class Cube:
    """A tensor, whose three faces show its three middle slices."""

    tensor: np.ndarray
    full: float
    """The magnitude that gets the darkest shade."""
    tone: Tone = "ink"
    edges: Iterable[tuple[np.ndarray, np.ndarray]] = ()
    """The vectors to draw along it: for each mode, a true one and a fitted one."""

    @cached_property
    def data(self) -> dict[str, Any]:
        unit = face_peak(self.tensor) / _LARGEST_PACKED or 1.0
        edges = [[vector.round(2).tolist() for vector in pair] for pair in self.edges]
        faces = packed(_faces(self.tensor) / unit)
        return {"faces": faces, "unit": unit, "full": float(self.full), "tone": self.tone, "edges": edges}


def face_peak(tensor: np.ndarray) -> float:
    """The largest magnitude that a `Cube` shows."""
    return float(np.abs(_faces(tensor)).max())


def _faces(tensor: np.ndarray) -> np.ndarray:
    i, j, k = (size // 2 for size in tensor.shape)
    return np.array([tensor[:, :, k], tensor[i], tensor[:, j]])


class Key(NamedTuple):
    """An entry of a legend."""

    tone: Tone
    shape: Shape | Literal["line"]
    text: str
    hollow: bool = False
    """Or dashed."""

    @property
    def symbol(self) -> str:
        return _SYMBOLS[self.shape][self.hollow]


BLANK = Plot(Axis("", (0, 1), ticks=()), Axis("", (0, 1), ticks=()))
