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

    The starts advance in step, and one that has stopped keeps its last error. A lone start is never stopped by it.

    Parameters
    ----------
    delta : float, default 0.001
        The share of itself by which the error must fall for the run to go on.
    window : int, default 10
        The number of sweeps over which that fall is measured.

    Examples
    --------
    >>> traces = [cp.run(cp.Random(noise=0.01).tensor(), 3, seed=seed).trace for seed in range(3)]
    >>> len(cp.Agreement().stops(traces))
    3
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
