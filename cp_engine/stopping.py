"""Stopping rules: pure functions of traces, which never read ahead.

A live run and a replay of a longer one therefore stop at the same sweep. The usual test stands
behind every rule but `Budget`, since nothing follows an error that has stopped changing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from itertools import groupby

import numpy as np

from cp_engine.tensors import Array, checked_count
from cp_engine.trace import Trace

_TINY = 1e-300


class Reason(StrEnum):
    """Why a run ended. None of these says that the best fit was reached."""

    RULE = "rule fired"
    UNCHANGED = "error stopped changing"
    BUDGET = "budget ran out"


@dataclass(frozen=True)
class Stop:
    sweep: int
    reason: Reason
    value: float
    """What the deciding rule measured at that sweep."""
    threshold: float


class Rule:
    """Fires at the first sweep where `measure` is below `threshold`."""

    @property
    def threshold(self) -> float:
        raise NotImplementedError

    @property
    def cap(self) -> int | None:
        """The rule's own sweep budget, if it has one."""
        return None

    def measure(self, trace: Trace) -> Array:
        """One value a sweep; infinite while there is too little history."""
        raise NotImplementedError

    def fires(self, traces: Sequence[Trace], ends: Sequence[int], thresholds: Array) -> np.ndarray:
        """The firing sweep for each threshold and start; 0 if it has not fired by that start's end."""
        below = (self.measure(trace.until(end)) < thresholds[:, None] for trace, end in zip(traces, ends))
        return np.array([(flags.argmax(axis=1) + 1) * flags.any(axis=1) for flags in below]).T

    def stops(self, traces: Sequence[Trace]) -> list[Stop]:
        """Replay the rule on all starts of one rank."""
        backstops = [self._backstop(trace.until(self.cap or len(trace))) for trace in traces]
        (fired,) = self.fires(traces, [stop.sweep for stop in backstops], np.array([self.threshold])).tolist()
        stops = []
        for sweep, trace, stop in zip(fired, traces, backstops):
            if sweep or stop.reason is Reason.BUDGET:
                reason, sweep = Reason.RULE if sweep else Reason.BUDGET, sweep or stop.sweep
                stop = Stop(sweep, reason, float(self.measure(trace.until(sweep))[-1]), self.threshold)
            stops.append(stop)
        return stops

    def stop(self, trace: Trace) -> Stop:
        """Replay the rule on a single run."""
        return self.stops([trace])[0]

    def _backstop(self, trace: Trace) -> Stop:
        return Usual().stop(trace)


@dataclass(frozen=True)
class Usual(Rule):
    """The error changes by at most 10⁻¹⁶ over one sweep."""

    threshold = 1e-16

    def measure(self, trace: Trace) -> Array:
        return np.abs(fall(trace.error, 1))

    def stops(self, traces: Sequence[Trace]) -> list[Stop]:
        stops = []
        for change in map(self.measure, traces):
            fired = first_true(change <= self.threshold)
            reason, sweep = (Reason.UNCHANGED, fired) if fired else (Reason.BUDGET, len(change))
            stops.append(Stop(sweep, reason, float(change[sweep - 1]), self.threshold))
        return stops


@dataclass(frozen=True)
class Budget(Rule):
    """Never fires: the run takes all of its sweeps."""

    threshold = 0.0

    def measure(self, trace: Trace) -> Array:
        return Usual().measure(trace)

    def _backstop(self, trace: Trace) -> Stop:
        return Stop(len(trace), Reason.BUDGET, np.nan, self.threshold)


@dataclass(frozen=True)
class Window(Rule):
    """The error has fallen by less than `delta` of itself over the last `window` sweeps."""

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
        return fall(trace.error, self.window) / (trace.error + _TINY)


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

    def measure(self, trace: Trace) -> Array:
        values = trace.error**2 if self.squared else trace.error
        change = fall(values, 1) / (values + _TINY if self.relative else 1)
        return change if self.signed else np.abs(change)


TOOL_DEFAULTS = (
    ToolDefault("TensorLy", 1e-8, 100),
    ToolDefault("pyttb", 1e-4, 1000),
    ToolDefault("Tensor Toolbox", 1e-4, 50),
    ToolDefault("tensortools", 1e-5, 500, signed=True),
    ToolDefault("N-way", 1e-6, 2500, squared=True, relative=True),
    ToolDefault("multiway", 1e-4, 500, squared=True, signed=True),
)


def stop_sweeps(rules: Sequence[Rule], traces: Sequence[Trace]) -> np.ndarray:
    """The sweeps of `rule.stops(traces)` for many rules, indexed by rule and start.

    Neighbouring window tests that differ only in δ are replayed together.
    """
    ends = [stop.sweep for stop in Usual().stops(traces)]
    blocks = []
    for family, members in _families(tuple(rules)):
        if isinstance(family, Window):
            fired = family.fires(traces, ends, np.array([rule.threshold for rule in members]))
            blocks.append(np.where(fired, fired, ends))
        else:
            blocks.append(np.array([[stop.sweep for stop in rule.stops(traces)] for rule in members]))
    return np.concatenate(blocks).astype(np.int32)


@lru_cache(maxsize=8)
def _families(rules: tuple[Rule, ...]) -> list[tuple[Rule, list[Rule]]]:
    groups = groupby(rules, lambda rule: replace(rule, delta=0) if isinstance(rule, Window) else rule)
    return [(family, list(members)) for family, members in groups]


def fall(values: Array, window: int) -> Array:
    """values[s − window] − values[s]; infinite for the first `window` sweeps."""
    out = np.empty(len(values))
    out[:window] = np.inf
    np.subtract(values[:-window], values[window:], out=out[window:])
    return out


def first_true(flags: np.ndarray) -> int:
    """The first sweep, counted from 1, whose flag is set; 0 if there is none."""
    index = int(flags.argmax())
    return index + 1 if flags[index] else 0
