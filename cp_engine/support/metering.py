"""Counts the arithmetic of a piece of work, whichever solvers do it, in one unit: sweeps of plain ALS."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


def residual_work(shape: Sequence[int], rank: int) -> int:
    """The multiplications that form a fit's residual, or one product of the tensor with a factor."""
    return math.prod(shape) * rank


def sweep_work(shape: Sequence[int], rank: int) -> float:
    """The multiplications of an ALS sweep: two such products and a residual, then each mode's Gram matrix and solve."""
    return 3 * residual_work(shape, rank) + sum(2 * size * rank**2 + rank**3 / 6 for size in shape)


@dataclass
class Meter:
    shape: Sequence[int]
    sweeps: float = 0.0
    """On a tensor of that shape, each at the rank that the work was for."""


_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(shape: Sequence[int]) -> Iterator[Meter]:
    token = _METER.set(meter := Meter(shape))
    try:
        yield meter
    finally:
        _METER.reset(token)


def spend(multiplications: float, rank: int = 1) -> None:
    spender(multiplications, rank)()


def spender(multiplications: float, rank: int) -> Callable[[], None]:
    """Return a function that charges this much at each call, for work that is done over and over."""
    meter = _METER.get() or Meter((1,))
    sweeps = multiplications / sweep_work(meter.shape, rank)

    def add() -> None:
        meter.sweeps += sweeps

    return add
