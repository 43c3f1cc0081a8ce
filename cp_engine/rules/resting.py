"""The rule that ends the last run of `fit`, unless the caller names another."""

from dataclasses import dataclass

import numpy as np

from cp_engine.rules.rule import Rule, fall
from cp_engine.tensors import Array
from cp_engine.trace import Trace

_LEAST_ERROR = 1e-5
"""A lower error counts as this one, since rounding alone moves a nearly exact fit by more than 10⁻⁸ of its error."""


@dataclass(frozen=True)
class Resting(Rule):
    """The error changes by under 10⁻⁸ of itself in a sweep, in either direction, since a ridge can raise it."""

    threshold = 1e-8
    label = "The test for rest"

    def measure(self, trace: Trace) -> Array:
        return np.abs(fall(trace.error, 1)) / np.maximum(trace.error, _LEAST_ERROR)
