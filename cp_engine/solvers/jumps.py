"""The line search's one rule: whether a jump is kept, and how far the next one goes, as a multiple of the last move."""

from collections.abc import Sequence

from cp_engine.support.metering import residual_work, sweep_work

FIRST, SHORTEST, LONGEST = 0.5, 0.1, 3.0
GROWTH, SHRINKAGE = 1.2, 0.7
"""After a jump that was kept, and after one that was not. These five took the fewest sweeps of eight
schedules tried on 19 leaning and random tensors of seed 9, which no test or benchmark uses."""
LEAST_GAIN = 1e-12
"""The share of the squared error that a jump must gain. Less is rounding, and keeping it stirs up a finished fit."""


def judged(jump: float, swept: float, tried: float) -> tuple[bool, float]:
    """From the objective after the sweep and after its jump. A jump of 0 means that there was no move to follow.

    The kernels compile this too.
    """
    if not jump:
        return False, FIRST
    if tried < (1 - LEAST_GAIN) * swept:
        return True, min(LONGEST, jump * GROWTH)
    return False, max(SHORTEST, jump * SHRINKAGE)


def sweep_cost(shape: Sequence[int], rank: int) -> float:
    """A sweep with its trial, in plain sweeps: the trial needs the Gram matrices again, and one more residual."""
    return 1 + (residual_work(shape, rank) + sum(shape) * rank**2) / sweep_work(shape, rank)
