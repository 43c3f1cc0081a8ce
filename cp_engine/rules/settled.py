"""The settled test, which refuses to stop on a deep plateau."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cp_engine.floors import Floor
from cp_engine.rules.rule import Stop
from cp_engine.rules.window import Window
from cp_engine.tensors import EXACT, Array
from cp_engine.trace import Trace


@dataclass(frozen=True)
class Settled(Window):
    """The window test, which also waits until the error is near the floor that the singular values lead us to expect.

    Where it fires, the fit is exact or within `guarantee` times the best fit's error. It refuses a deep plateau and
    does not leave it, so a run that the budget or a frozen error ends may be any height.

    Parameters
    ----------
    delta : float, default 0.001
        The share of itself by which the error must fall for the run to go on.
    window : int, default 10
        The number of sweeps over which that fall is measured.
    margin : float, default 1.5
        How many times the expected floor counts as near. The best fits of real tensors lie up to 1.4 times above
        it.

    Examples
    --------
    >>> fit = cp.run(cp.Leaning(noise=1e-4).tensor(), 3, init="pencil", stop=cp.Settled())
    >>> fit.error < 1.5 * fit.trace.floor.expected
    True
    """

    margin: float = 1.5

    reads_only_errors = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.margin < np.inf:
            raise ValueError(f"margin is {self.margin!r}. Give a multiple of the expected floor, such as 1.5.")

    @classmethod
    def title(cls) -> str:
        return "settled test"

    def ceiling(self, floor: Floor) -> float:
        """The highest error at which it can fire."""
        return max(self.margin * (floor.expected or 0), EXACT)

    def guarantee(self, floor: Floor) -> float:
        return self.margin * floor.factor

    def measure(self, trace: Trace) -> Array:
        return np.where(trace.error <= self.ceiling(trace.floor), super().measure(trace), np.inf)

    def stops(self, traces: Sequence[Trace]) -> list[Stop]:
        note = "The settled test has no floor to expect, since {}, so it stops only an exact fit."
        pairs = zip(super().stops(traces), (trace.floor.lack for trace in traces))
        return [replace(stop, note=note.format(lack)) if lack else stop for stop, lack in pairs]
