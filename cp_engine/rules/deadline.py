"""The deadline test: terms that grow as the error falls, and do so early, are read as a boundary."""

from dataclasses import dataclass

import numpy as np

from cp_engine.rules.rule import fall, first_true
from cp_engine.tensors import TINY, Array, checked_count
from cp_engine.trace import Trace

VANISHED = 1e-4
"""An error that falls by less than this share over the window gives no denominator."""


def elasticity(trace: Trace, window: int = 20) -> Array:
    """Measure how much the largest term grew for the error's fall, both as logarithms.

    Near 0 the terms are still. Near ½, a fit is paying for its error with ever larger terms.

    Parameters
    ----------
    trace : Trace
        One run.
    window : int, default 20
        The number of sweeps over which both are measured.

    Returns
    -------
    ndarray
        One value a sweep. It is NaN in the first window, and wherever the error has not fallen.

    Examples
    --------
    >>> swamp = cp.run(cp.BorderRank().tensor(), 2, max_sweeps=3000).trace
    >>> round(float(cp.elasticity(swamp)[-1]), 1)
    0.5
    """
    gain, growth = (fall(np.log(column + TINY), window) for column in (trace.error, trace.largest_term))
    return np.divide(-growth, gain, out=np.full(len(trace), np.nan), where=np.isfinite(gain) & (gain > VANISHED))


@dataclass(frozen=True)
class Deadline:
    """The deadline test, which calls a run a swamp if its terms start to grow early. It stops no run.

    Parameters
    ----------
    threshold : float, default 0.25
        It fires once `elasticity` is above this.
    window : int, default 20
        The sweeps over which the elasticity is measured.
    deadline : int, default 50
        Firing by this sweep says that no best fit exists.

    Examples
    --------
    >>> fired = cp.Deadline().fires(cp.run(cp.BorderRank().tensor(), 2, max_sweeps=200).trace)
    >>> bool(cp.Deadline().says_boundary(fired))
    True
    """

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
