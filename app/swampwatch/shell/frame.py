"""What a page shows, as typed values, and the pieces in which that goes to a browser."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from cp_engine.support.plain_text import csv_text
from swampwatch.figure.plot import Cube, Plot
from swampwatch.figure.reel import Reel, Row
from swampwatch.figure.scene import Scene

Pieces = dict[str, Any]
"""JSON values, of which only those that change are sent. A piece that is left out stays as it was."""
Html = str


class Changes:
    """What one browser has been sent."""

    def __init__(self) -> None:
        self._sent: Pieces = {}

    def of(self, frame: Pieces) -> Pieces:
        """Return the pieces that it lacks, which then count as sent."""
        changed = {key: value for key, value in frame.items() if key not in self._sent or self._sent[key] != value}
        self._sent |= changed
        return changed


def as_message(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


@dataclass(frozen=True)
class Table:
    html: Html
    rows: Sequence[Sequence[object]]
    """Its plain numbers, for a saved file."""
    setting: str


@dataclass(frozen=True)
class Placed:
    scene: Scene
    place: int
    """The position of its control."""


@dataclass(frozen=True)
class ShownFit:
    reel: Reel | None
    """None empties the picture."""
    row: Row | None = None
    setting: str = ""


@dataclass(slots=True)
class Parts:
    """Each field fills the element of its name, with hyphens for underscores, and None leaves that as it was.

    A list fills `name-0`, `name-1`…, and a dict fills `key-name`. A field that holds more parts has no element.
    """

    def pieces(self) -> Pieces:
        own = (field.name for field in fields(self) if field.name not in _OF_EVERY_FRAME)
        return dict(piece for name in own for piece in _pieces(name.replace("_", "-"), getattr(self, name)))


@dataclass(slots=True, kw_only=True)
class Frame(Parts):
    """Each page adds its own parts."""

    stale: Sequence[str] = ()
    """The cards that await a result."""
    optional: Sequence[str] | None = None
    """Which of the optional elements are in view."""
    last_sweep: int | None = None
    """Where playback ends."""

    def pieces(self) -> Pieces:
        given = {"mark:stale": list(self.stale), "shown": self.optional, "last_sweep": self.last_sweep}
        return Parts.pieces(self) | {key: piece for key, piece in given.items() if piece is not None}


_OF_EVERY_FRAME = {field.name for field in fields(Frame)}


@dataclass(frozen=True)
class Signal:
    """A value for the page's script, which fills no element."""

    value: object


def _pieces(name: str, value: object) -> Iterator[tuple[str, Any]]:
    match value:
        case str():
            yield f"html:{name}", value
        case Plot():
            yield f"plot:{name}", value.outline
            yield from ((f"marks:{name}:{tag}", marks) for tag, marks in value.layers.items())
        case Table():
            yield f"html:{name}", value.html
            yield f"table:{name}", {"csv": csv_text(value.rows), "setting": value.setting}
        case Placed():
            yield f"figure:{name.removesuffix('-figure')}", value.scene.text
            yield f"place:{name.removesuffix('-figure')}", value.place
        case ShownFit():
            yield f"reel:{name}", value.reel and value.reel.data
            yield f"row:{name}", value.row and value.row.data
            yield f"stamp:{name}", value.setting
        case Cube():
            yield f"cube:{name}", value.data
        case Signal():
            yield name, value.value
        case Parts():
            yield from value.pieces().items()
        case Mapping():
            yield from (piece for key, item in value.items() for piece in _pieces(f"{key}-{name}", item))
        case list():
            yield from (piece for place, item in enumerate(value) for piece in _pieces(f"{name}-{place}", item))
