"""A repair of the window test that compares starts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cp_engine.rules.window import Window
from cp_engine.tensors import EXACT, Array
from cp_engine.trace import Trace


@dataclass(frozen=True)
class Agreement(Window):
    """The window test, which also waits until another start's error is within δ of this one's.

    The starts advance in step, and one that has stopped keeps its last error. A lone start is
    never stopped by this rule.
    """

    reads_only_errors = False

    @classmethod
    def title(cls) -> str:
        return "agreement test"

    def fires(self, traces: Sequence[Trace], ends: Sequence[int], thresholds: Array) -> np.ndarray:
        from cp_engine.rules.agreement_kernel import agree  # Numba is loaded only when a kernel is needed

        errors, falls = np.empty((2, len(traces), max(ends)))
        for row, (trace, end) in enumerate(zip(traces, ends)):
            errors[row, :end], falls[row, :end] = np.maximum(trace.error[:end], EXACT), self.measure(trace)[:end]
        fired = np.zeros((len(thresholds), len(traces)), dtype=np.int64)
        for sweeps, delta in zip(fired, thresholds):
            agree(errors, falls, np.array(ends), delta, sweeps)
        return fired
