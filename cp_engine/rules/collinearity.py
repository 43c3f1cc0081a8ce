"""A repair of the window test that watches the terms as well as the error."""

from dataclasses import dataclass

import numpy as np

from cp_engine.rules.rule import fall
from cp_engine.rules.window import Window
from cp_engine.tensors import Array
from cp_engine.trace import Trace


@dataclass(frozen=True)
class CollinearityWindow(Window):
    """The window test, which also waits until the two most aligned terms stop turning."""

    strictness: float = 1.0
    """Their cosine's magnitude must move by less than δ over this."""

    reads_only_errors = False

    def measure(self, trace: Trace) -> Array:
        turning = np.abs(fall(np.abs(trace.cosine), self.window))
        return np.maximum(super().measure(trace), self.strictness * turning)
