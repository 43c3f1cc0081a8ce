"""A figure with a control: its panels at every position, so that the browser can answer with no server."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from cp_engine.support.caching import cached_property
from swampwatch.figure.marks import Mark
from swampwatch.figure.plot import Cube, Plot

Panels = Mapping[str, Plot | Cube]


@dataclass(frozen=True)
class Position:
    """One position of a figure's control."""

    value: str
    """As a link gives it."""
    reading: str
    caption: str
    marks: Mapping[str, Sequence[Mark]] = field(default_factory=dict)
    """What it adds to each panel."""
    _: KW_ONLY
    panels: Panels = field(default_factory=dict)
    """Those that are its own."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """A few words under the titles of panels."""
    head: float | None = None
    """Where timed marks are cut."""
    link: str = ""
    """The same setting on Explore or Swamps."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What a lesson may quote of this position."""

    @property
    def data(self) -> dict[str, Any]:
        marks = {panel: [mark.data for mark in marks] for panel, marks in self.marks.items()}
        drawn = {"marks": marks, "panels": _data(self.panels), "facts": None}
        return {name: value for name, value in (vars(self) | drawn).items() if value}


@dataclass(frozen=True, eq=False)
class Scene:
    panels: Panels
    positions: Sequence[Position]
    named: Mapping[str, int]
    """Positions that a link or a lesson can ask for by name. The empty name is where the figure opens."""
    setting: str
    """What produced it, in words. A saved file is stamped with this, and with its position's reading."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What the story's text and a lesson may quote."""
    extras: Mapping[str, Any] = field(default_factory=dict)

    def place(self, value: str) -> int:
        """The position with this name, or else the one whose numbers are nearest. A ValueError if there is none."""
        if value in self.places:
            return self.places[value]
        asked = np.array(value.split(","), dtype=float)
        if self._numbers.shape[1:] != asked.shape or not np.isfinite(asked).all():
            raise ValueError(value)
        return int(np.abs(self._numbers - asked).sum(axis=1).argmin())

    def covers(self, value: str) -> bool:
        """Whether a value that has a place lies within the control's range."""
        if value in self.places:
            return True
        asked = np.array(value.split(","), dtype=float)
        return bool(((self._numbers.min(axis=0) <= asked) & (asked <= self._numbers.max(axis=0))).all())

    @cached_property
    def text(self) -> str:
        """All that the browser needs, as JSON."""
        positions = [position.data for position in self.positions]
        whole = {"panels": _data(self.panels), "positions": positions, "setting": self.setting, **self.extras}
        return json.dumps(whole, separators=(",", ":"), ensure_ascii=False, allow_nan=False)

    @cached_property
    def places(self) -> dict[str, int]:
        return {position.value: place for place, position in enumerate(self.positions)} | dict(self.named)

    @cached_property
    def parts(self) -> set[str]:
        """The names of its panels, and the tags of its marks."""
        panels = [*self.panels.items(), *(item for position in self.positions for item in position.panels.items())]
        marks = [mark for _, panel in panels if isinstance(panel, Plot) for mark in panel.marks]
        marks += [mark for position in self.positions for added in position.marks.values() for mark in added]
        return {name for name, _ in panels} | {mark.tag for mark in marks if mark.tag}

    @cached_property
    def _numbers(self) -> np.ndarray:
        return np.array([position.value.split(",") for position in self.positions], dtype=float)


def _data(panels: Panels) -> dict[str, Any]:
    return {name: panel.data for name, panel in panels.items()}
