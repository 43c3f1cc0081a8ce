"""The stops that other CP programs use unless told otherwise."""

from dataclasses import dataclass

import numpy as np

from cp_engine.rules.rule import Rule, fall
from cp_engine.tensors import TINY, Array
from cp_engine.trace import Trace


@dataclass(frozen=True)
class ToolDefault(Rule):
    """Another program's default stop, which compares one sweep with the one before."""

    name: str
    tolerance: float
    max_sweeps: int
    squared: bool = False
    relative: bool = False
    signed: bool = False
    """Whether a rise of any size counts as a small fall."""

    @property
    def threshold(self) -> float:
        return self.tolerance

    @property
    def cap(self) -> int:
        return self.max_sweeps

    @property
    def label(self) -> str:
        return self.name

    def measure(self, trace: Trace) -> Array:
        values = trace.error**2 if self.squared else trace.error
        change = fall(values, 1) / (values + TINY if self.relative else 1)
        return change if self.signed else np.abs(change)


TOOL_DEFAULTS = (
    ToolDefault("TensorLy", 1e-8, 100),
    ToolDefault("pyttb", 1e-4, 1000),
    ToolDefault("Tensor Toolbox", 1e-4, 50),
    ToolDefault("tensortools", 1e-5, 500, signed=True),
    ToolDefault("N-way", 1e-6, 2500, squared=True, relative=True),
    ToolDefault("multiway", 1e-4, 500, squared=True, signed=True),
)
