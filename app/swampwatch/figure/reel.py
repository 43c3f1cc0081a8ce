"""A fit at many sweeps. `fits.js` draws the frame that playback asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cp_engine.support.caching import cached_property
from cp_engine.tensors import TINY
from swampwatch.figure.marks import rounded

_STEPS = 250
"""A line is sent in so many steps of its own height, each of which moves it by about a pixel."""
_HEIGHT_STEPS = 250
"""And its height as a logarithm, in so many steps for each factor of e."""
_MISS_STEPS = 50
"""From the middle of the strip of misses to its edge, which is at most so many pixels."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Reel:
    """Its terms over the truth. All curves are on one scale, on which the highest true one reaches 1."""

    sweeps: np.ndarray
    truth: np.ndarray
    """By substance and point."""
    names: Sequence[str]
    """Of the substances. If there are none, `truth` is the data's one curve."""
    magnified: int | None
    """The substance that is drawn a second time, larger."""
    lines: np.ndarray
    """By frame, term and point."""
    owners: np.ndarray
    """By frame and term: the substance whose colour it takes, or −1."""
    statuses: np.ndarray
    """By frame and substance, as places in `words`."""
    words: Sequence[str]

    @cached_property
    def data(self) -> dict[str, Any]:
        heights = np.abs(self.lines).max(axis=2, keepdims=True) + TINY
        return {
            "sweeps": self.sweeps.tolist(),
            "truth": [rounded(curve.round(5)) for curve in self.truth],
            "names": [*self.names],
            "magnified": self.magnified,
            "lines": _changes(self.lines / heights, 1 / _STEPS),
            "logHeights": _changes(np.log(heights[..., 0]), 1 / _HEIGHT_STEPS),
            "owners": self.owners.T.tolist(),
            "statuses": self.statuses.T.tolist(),
            "words": [*self.words],
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Row:
    """The entries of a cube along its first mode, over the cube's size."""

    place: tuple[int, int]
    """In the other two modes, from 0."""
    measured: np.ndarray
    misses: np.ndarray
    """The data less the fit, by frame of the reel and entry."""
    reach: float
    """The largest miss that their own strip has room for."""

    @cached_property
    def data(self) -> dict[str, Any]:
        misses = _changes(self.misses, self.reach / _MISS_STEPS)
        return {"place": self.place, "measured": rounded(self.measured), "reach": self.reach, "misses": misses}


def _changes(values: np.ndarray, step: float) -> dict[str, Any]:
    """Return each value's change from frame to frame, in whole steps and with the frames last, which packs well."""
    steps = np.moveaxis(np.rint(values / step).astype(np.int64), 0, -1)
    return {"step": step, "changes": np.diff(steps, prepend=0).reshape(-1, len(values)).tolist()}
