"""A repair of the window test that watches the terms as well as the error."""

from dataclasses import dataclass

import numpy as np

from cp_engine.rules.rule import fall
from cp_engine.rules.window import Window
from cp_engine.tensors import Array
from cp_engine.trace import Trace


@dataclass(frozen=True)
class CollinearityWindow(Window):
    """The window test, which also waits until the two most aligned terms stop turning.

    Parameters
    ----------
    delta : float, default 0.001
        The share of itself by which the error must fall for the run to go on.
    window : int, default 10
        The number of sweeps over which that fall is measured.
    strictness : float, default 1
        Their cosine's magnitude must move by less than δ over this.

    Examples
    --------
    >>> trace = cp.run(cp.Leaning().tensor(), 3).trace
    >>> cp.CollinearityWindow(0.01).stop(trace).sweep >= cp.Window(0.01).stop(trace).sweep
    True
    """

    strictness: float = 1.0

    reads_only_errors = False

    def measure(self, trace: Trace) -> Array:
        turning = np.abs(fall(np.abs(trace.cosine), self.window))
        return np.maximum(super().measure(trace), self.strictness * turning)
