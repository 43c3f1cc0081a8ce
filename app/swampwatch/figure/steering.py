"""A control that is a point in a panel. Each place that it can take has a run, and there are too many for JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cp_engine.trace import LOWEST
from swampwatch.figure.marks import Mark, packed

_STEPS, _LARGEST = 1000, 32_000
"""Runs travel as whole numbers, in thousandths of a unit or of a decade."""


@dataclass(frozen=True)
class Track:
    """A mark that takes its values from two rows of the chosen run."""

    panel: str
    x: int | None
    """None stands for the sweeps."""
    y: int
    mark: Mark
    only_last: bool = False


@dataclass(frozen=True)
class Spots:
    """A mark of a few points that belong to the chosen position itself, and not to its run."""

    panel: str
    points: np.ndarray
    """By position, axis and point."""
    mark: Mark

    @property
    def data(self) -> dict[str, Any]:
        points = packed(self.points * _STEPS)
        return {"panel": self.panel, "points": points, "count": self.points.shape[2], "mark": self.mark.data}


@dataclass(frozen=True)
class Steered:
    """The value of each of its scene's positions begins with the point's x and y."""

    panel: str
    name: str
    """Of the point."""
    sweeps: np.ndarray
    runs: Sequence[np.ndarray]
    """For each position, some rows of values at the first few of `sweeps`."""
    captions: Sequence[str]
    tracks: Sequence[Track]
    logs: Sequence[int] = ()
    """The rows that span decades."""
    spots: Sequence[Spots] = ()

    @property
    def data(self) -> dict[str, Any]:
        distinct = {caption: place for place, caption in enumerate(dict.fromkeys(self.captions))}
        is_log = np.isin(np.arange(len(self.runs[0])), self.logs)[:, None]
        values = [np.where(is_log, np.log10(np.maximum(run, LOWEST)), run).ravel() for run in self.runs]
        return {
            "panel": self.panel,
            "name": self.name,
            "sweeps": self.sweeps.tolist(),
            "lengths": [run.shape[1] for run in self.runs],
            "runs": packed(np.clip(np.nan_to_num(np.concatenate(values)) * _STEPS, -_LARGEST, _LARGEST)),
            "steps": _STEPS,
            "logs": is_log.ravel().tolist(),
            "captions": list(distinct),
            "caption": [distinct[caption] for caption in self.captions],
            "tracks": [vars(track) | {"mark": track.mark.data} for track in self.tracks],
            "spots": [spots.data for spots in self.spots],
        }
