"""The deadline test: terms that grow as the error falls, and do so early, are read as a boundary."""

from dataclasses import dataclass

import numpy as np

from cp_engine.rules.rule import fall, first_true
from cp_engine.tensors import TINY, Array, checked_count
from cp_engine.trace import Trace

VANISHED = 1e-4
"""An error that falls by less than this share over the window gives no denominator."""


def elasticity(trace: Trace, window: int = 20) -> Array:
    """How much the largest term grew for the error's fall, both as logarithms, over the last `window` sweeps.

    Near 0 the terms are still; near ½ a fit is paying for its error with ever larger terms.
    NaN where it is undefined: in the first window, and wherever the error has not fallen.
    """
    gain, growth = (fall(np.log(column + TINY), window) for column in (trace.error, trace.largest_term))
    return np.divide(-growth, gain, out=np.full(len(trace), np.nan), where=np.isfinite(gain) & (gain > VANISHED))


@dataclass(frozen=True)
class Deadline:
    threshold: float = 0.25
    window: int = 20
    deadline: int = 50

    def __post_init__(self) -> None:
        checked_count("window", self.window)

    @property
    def label(self) -> str:
        if self == Deadline():
            return "The deadline test"
        return f"An elasticity of {self.threshold:g} over {self.window} sweeps, by sweep {self.deadline}"

    def fires(self, trace: Trace) -> int:
        """The first sweep whose elasticity is above the threshold; 0 if there is none."""
        return first_true(elasticity(trace, self.window) > self.threshold)

    def says_boundary(self, fired: np.ndarray | int) -> np.ndarray:
        """Whether firing at these sweeps is in time. Later, the test says "badly conditioned"."""
        return np.logical_and(fired > 0, fired <= self.deadline)
