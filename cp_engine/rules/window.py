"""The window test, which the other rules with a δ build on."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from cp_engine.rules.rule import Rule, fall
from cp_engine.support.notation import counted, power
from cp_engine.tensors import TINY, Array, checked_count
from cp_engine.trace import Trace


@dataclass(frozen=True)
class Window(Rule):
    """The error has fallen by less than δ of itself over the window.

    Parameters
    ----------
    delta : float, default 0.001
        The share of itself by which the error must fall for the run to go on.
    window : int, default 10
        The number of sweeps over which that fall is measured.

    Examples
    --------
    >>> print(cp.run(cp.Leaning().tensor(), 3, stop=cp.Window(delta=0.01)).stop.reason)
    rule fired
    """

    delta: float = 1e-3
    window: int = 10

    def __post_init__(self) -> None:
        checked_count("window", self.window)
        if not 0 <= self.delta < np.inf:
            raise ValueError(f"delta is {self.delta!r}. Give a share of the error, such as 1e-3.")

    @property
    def threshold(self) -> float:
        return self.delta

    def measure(self, trace: Trace) -> Array:
        return fall(trace.error, self.window) / (trace.error + TINY)

    @property
    def label(self) -> str:
        """ "δ = 10⁻³", followed by whatever else differs from the plain test with its default window."""
        words = [f"δ = {power(self.delta, 12)}"]
        if self.window != Window.window:
            words.append(f"over {counted(self.window, 'sweep')}")
        if type(self) is not Window:
            words.append(f"with the {self.title()}")
        for field in fields(self)[len(fields(Window)) :]:
            if getattr(self, field.name) != field.default:
                words.append(f"({field.name} = {getattr(self, field.name)})")
        return " ".join(words)

    @classmethod
    def title(cls) -> str:
        return "window test" if cls is Window else super().title()

    @classmethod
    def from_dials(cls, delta: float, window: int) -> Self:
        return cls(delta, window)
