"""A fit at many sweeps, as lines over the true shapes. `fits.js` draws the frame that playback asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cp_engine.support.caching import cached_property
from swampwatch.figure.marks import packed
from swampwatch.figure.plot import Cube

NOBODY = -1
"""The owner of a term that stands for no substance."""
_STEPS = 400
"""Coordinates are sent in so many steps from 0 to 1, each of which moves a line by under a pixel."""
_DEPTH = 0.8
"""Shapes that are nearly level are cut off, so many times their rise under their lowest point."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Reel:
    sweeps: np.ndarray
    curves: np.ndarray
    """By point and coordinate. Every line and shape is a sum of these."""
    shapes: np.ndarray
    """The true ones, by coordinate and substance."""
    loadings: np.ndarray
    """By frame, mode, coordinate and term. The first mode is drawn large."""
    sizes: np.ndarray
    owners: np.ndarray
    """These two are by frame and term."""
    names: Sequence[str]
    true_sizes: np.ndarray
    statuses: np.ndarray
    """By frame and substance, as places in `words`."""
    words: Sequence[str]
    notes: np.ndarray
    """Likewise, as places in `note_words`."""
    note_words: Sequence[str]
    cube: Cube

    @cached_property
    def data(self) -> dict[str, Any]:
        shapes = (self.curves @ self.shapes).T
        return {
            "sweeps": self.sweeps.tolist(),
            "curves": self.curves.round(4).tolist(),
            "shapes": shapes.round(4).tolist(),
            "base": round(max(0.0, float(shapes.min() - _DEPTH * np.ptp(shapes))), 4),
            "loadings": packed(_STEPS * self.loadings.transpose(1, 3, 2, 0)),  # frames last, which compresses best
            "steps": _STEPS,
            "sizes": self.sizes.T.astype(float).round(3).tolist(),
            "owners": self.owners.T.tolist(),
            "names": [*self.names],
            "trueSizes": self.true_sizes.round(3).tolist(),
            "statuses": self.statuses.T.tolist(),
            "words": [*self.words],
            "notes": self.notes.T.tolist(),
            "noteWords": [*self.note_words],
            "cube": self.cube.data,
        }
