"""What a run recorded, sweep by sweep."""

from dataclasses import dataclass, field

import numpy as np

from cp_engine.floors import OF_A_LOG, Floor, FloorOf
from cp_engine.support.notation import counted, number
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import EXACT, Array

COLUMNS = ("error", "largest_term", "cosine", "condition")
DEFAULT_CAP = 6000
"""The sweeps that a fit may take unless told otherwise, as in the first essay."""
LOWEST = 1e-16
"""Rounding level. Ratios of errors and log axes go no lower."""
FAR = 10
"""An error this many times the answer is on a plateau."""


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Summarised):
    """The course of one run, as columns of one length. Index 0 holds the value after sweep 1.

    Attributes
    ----------
    error : ndarray
        ‖X − fit‖ / ‖X‖ over the observed entries.
    largest_term : ndarray
        The norm of the largest rank-one term over ‖X‖. Far above 1, terms are cancelling.
    cosine : ndarray
        The signed cosine of the two most aligned terms. Near −1 they cancel. It is 0 at rank 1.
    condition : ndarray
        The 1-norm condition number of the sweep's last r×r subproblem.
    cost : ndarray
        The multiplications spent so far, over those of one plain ALS sweep. Left out, it counts the sweeps.

    Examples
    --------
    >>> trace = cp.run(cp.Leaning().tensor(), 3, max_sweeps=50).trace
    >>> len(trace), bool(trace.error[-1] < trace.error[0])
    (50, True)
    """

    error: Array
    largest_term: Array
    cosine: Array
    condition: Array
    cost: Array = field(default_factory=lambda: np.empty(0))
    floor_of: FloorOf | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not len(self.cost):
            object.__setattr__(self, "cost", np.arange(1.0, len(self) + 1))

    def __len__(self) -> int:
        return len(self.error)

    @property
    def floor(self) -> Floor:
        """What the tensor's singular values say of its best fit at this run's rank."""
        return self.floor_of.floor if self.floor_of else OF_A_LOG

    def summary(self) -> tuple[str, Rows]:
        sweeps = log_spaced(len(self), 4).tolist() if len(self) else []
        rows = [
            [f"{sweep:,}", *(number(getattr(self, column)[sweep - 1], 3) for column in COLUMNS)] for sweep in sweeps
        ]
        return f"A trace of {counted(len(self), 'sweep')}.", [["sweep", *COLUMNS], *rows]

    def excess(self, sweep: int) -> float:
        """The error at a sweep over the error at the end."""
        return excess(self.error[sweep - 1], self.error[-1])

    def errors_at(self, sweeps: np.ndarray) -> Array:
        """NaN past the run's end."""
        return np.where(sweeps <= len(self), self.error[np.minimum(sweeps, len(self)) - 1], np.nan)

    def until(self, sweep: int) -> "Trace":
        if sweep >= len(self):
            return self
        return Trace(*(getattr(self, column)[:sweep] for column in (*COLUMNS, "cost")), floor_of=self.floor_of)


def excess(error: float, answer: float) -> float:
    """How many times too high an error is. Errors at rounding level count as equal."""
    return 1.0 if error <= EXACT else float(error / max(answer, LOWEST))


def log_spaced(last: int, points: int = 200) -> np.ndarray:
    """Sweeps from 1 to `last`, evenly spaced on a log axis: enough to draw a curve."""
    return np.unique(np.geomspace(1, last, points).round().astype(np.int32))
