"""What every stopping rule is, and the usual test that stands behind them all.

Nothing follows an error that has stopped changing, so the usual test also ends a run under any rule but `Budget`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from cp_engine.support.labels import class_words, spelled_out
from cp_engine.tensors import Array
from cp_engine.trace import Trace


class Reason(StrEnum):
    """Why a run ended. None of these says that the best fit was reached.

    Attributes
    ----------
    RULE
        The stopping rule fired.
    UNCHANGED
        The error stopped changing.
    BUDGET
        The sweeps ran out.

    Examples
    --------
    >>> cp.run(cp.Leaning().tensor(), 3, max_sweeps=5).stop.reason is cp.Reason.BUDGET
    True
    """

    RULE = "rule fired"
    UNCHANGED = "error stopped changing"
    BUDGET = "budget ran out"


@dataclass(frozen=True)
class Stop:
    """Where a run ended, and why.

    Attributes
    ----------
    sweep : int
        Counted from 1.
    reason : Reason
        What ended it.
    value : float
        What the deciding rule measured at that sweep.
    threshold : float
        What that was compared with.
    note : str
        What the rule lacked, if it could not do its whole job.

    Examples
    --------
    >>> stop = cp.run(cp.Leaning().tensor(), 3, stop=cp.Window(0.01)).stop
    >>> stop.value < stop.threshold
    True
    """

    sweep: int
    reason: Reason
    value: float
    threshold: float
    note: str = ""


class Rule:
    """Fires at the first sweep where `measure` is below `threshold`. A subclass needs only those two.

    Results are looked up by rule, so make it a frozen dataclass.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class GoodEnough(cp.Rule):
    ...     threshold: float = 0.02
    ...
    ...     def measure(self, trace):
    ...         return trace.error
    >>> cp.run(cp.Leaning().tensor(), 3, stop=GoodEnough()).error < 0.02
    True
    """

    reads_only_errors: ClassVar[bool] = True
    """Whether one run's errors are enough for it, as in another tool's log."""

    if TYPE_CHECKING:  # a subclass may make it a field, an attribute or a property

        @property
        def threshold(self) -> float: ...

    def measure(self, trace: Trace) -> Array:
        """One value a sweep; infinite while there is too little history."""
        raise NotImplementedError

    @property
    def cap(self) -> int | None:
        """The rule's own sweep budget, if it has one."""
        return None

    @property
    def label(self) -> str:
        """This rule with its settings, as the subject of a sentence. No two rules share one."""
        return spelled_out(self)

    @classmethod
    def title(cls) -> str:
        """This kind of rule, as a menu lists it."""
        return class_words(cls)

    @classmethod
    def summary(cls) -> str:
        """The first line of the class's docstring."""
        return (cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def from_dials(cls, delta: float, window: int) -> Self:
        """The rule that a page's δ and window dials make. One with no use for them ignores them."""
        return cls()

    def fires(self, traces: Sequence[Trace], ends: Sequence[int], thresholds: Array) -> np.ndarray:
        """The firing sweep for each threshold and start; 0 if it has not fired by that start's end."""
        below = (self._checked_measure(trace.until(end)) < thresholds[:, None] for trace, end in zip(traces, ends))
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
        if not isinstance(trace, Trace):
            raise ValueError(f"This is a {type(trace).__name__}, and a rule reads a trace. Give a fit's `trace`.")
        return self.stops([trace])[0]

    def _checked_measure(self, trace: Trace) -> Array:
        if len(values := np.asarray(self.measure(trace))) != len(trace):
            raise ValueError(
                f"{self.label} measured {len(values)} values for {len(trace)} sweeps. Give one value a sweep, with "
                "infinity where there is too little history."
            )
        return values

    def _backstop(self, trace: Trace) -> Stop:
        return Usual().stop(trace)


@dataclass(frozen=True)
class Usual(Rule):
    """The error changes by at most 10⁻¹⁶ over one sweep.

    Examples
    --------
    >>> print(cp.run(cp.Random(noise=0.01).tensor(), 3, stop=cp.Usual()).stop.reason)
    error stopped changing
    """

    threshold = 1e-16
    label = "The usual test"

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
    """Never fires: the run takes all of its sweeps.

    Examples
    --------
    >>> cp.run(cp.Random().tensor(), 3, stop=cp.Budget(), max_sweeps=500).stop.sweep
    500
    """

    threshold = 0.0
    label = "The budget alone"

    def measure(self, trace: Trace) -> Array:
        return Usual().measure(trace)

    def stops(self, traces: Sequence[Trace]) -> list[Stop]:
        last_changes = (abs(t.error[-2] - t.error[-1]) if len(t) > 1 else np.inf for t in traces)
        return [Stop(len(t), Reason.BUDGET, float(change), self.threshold) for t, change in zip(traces, last_changes)]


def checked_rule(rule: object) -> Rule:
    if not isinstance(rule, Rule):
        raise ValueError(f"stop is {rule!r}. Give a rule, such as Window(delta=1e-3, window=10).")
    return rule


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
