"""The loop behind the agreement rule, in which each start's stop depends on the others'."""

import numpy as np

from cp_engine.support.compiling import kernel
from cp_engine.tensors import Array


@kernel
def agree(errors: Array, falls: Array, ends: np.ndarray, delta: float, fired: np.ndarray) -> None:
    for s in range(errors.shape[1]):
        running = False
        for i in range(len(ends)):
            running |= s < ends[i]
            if s < ends[i] and falls[i, s] < delta:
                for j in range(len(ends)):
                    if j != i and abs(errors[j, min(s, ends[j] - 1)] - errors[i, s]) < delta * errors[i, s]:
                        fired[i] = ends[i] = s + 1
        if not running:
            return
