"""What every part of a search shares: its seed, its budget and its count of the work."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from cp_engine.trace import DEFAULT_CAP


@dataclass(eq=False)
class Effort:
    tick: Callable[[], object]
    """Called at every step. It may raise to cancel."""
    seed: int | np.random.SeedSequence = 0
    max_sweeps: int = DEFAULT_CAP
    """No one descent takes more sweeps or steps."""
    steps: int = field(default=0, init=False)
    """The Gauss-Newton steps taken so far."""

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(self.seed)

    def count_step(self) -> None:
        self.steps += 1
        self.tick()

    def again(self) -> "Effort":
        """Return the same seed and budget for a search on the side, which must not use up this one's draws."""
        return replace(self)
