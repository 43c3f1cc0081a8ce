"""Error against sweep: solid up to each stop, and beyond it wherever a stop missed a fall."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import cycle
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.store.error_curves import Cut, ErrorCurves, Outcome, outcome
from cp_engine.store.grid import FIXED_DELTAS
from cp_engine.support.notation import number, percent, span
from cp_engine.tensors import EXACT
from cp_engine.trace import DEFAULT_CAP, LOWEST, excess
from swampwatch.figure.marks import SERIES, Dots, Label, Line, Mark, Shape, Tone
from swampwatch.figure.plot import Axis, Key, Plot

Range = Sequence[float]

WHOLE_AXIS = (LOWEST / 2, 1.5)
LOOKS: dict[Outcome, tuple[Tone, Shape]] = {
    Outcome.EARLY: ("bad", "inverted_triangle"),
    Outcome.SHORT: ("bad", "diamond"),
    Outcome.SETTLED: ("good", "circle"),
    Outcome.UNSTOPPED: ("grey", "square"),
}
_OTHER_LOOKS = (*SERIES, *((tone, shape) for (tone, _), (_, shape) in zip(SERIES, SERIES[::-1])))
_SHORT_AXIS, _LONG_AXIS = 100, 1000
_WHOLE: WeakKeyDictionary[ErrorCurves, list[Line]] = WeakKeyDictionary()
"""No stop changes these, and they are most of a frame's work."""


@lru_cache(maxsize=64)
def sweep_axis(cap: float = DEFAULT_CAP) -> Axis:
    """A long one has a tick at each decade only. More would be a third of the time that a paint takes."""
    ticks = [10**power for power in range(math.floor(math.log10(cap)) + 1)]
    return Axis("sweep", (0.9, 1.15 * cap), log=True, ticks=ticks if cap >= _LONG_AXIS else "auto")


@lru_cache(maxsize=64)
def error_axis(low: float, high: float = 1, shows: Literal["label", "ticks"] = "ticks") -> Axis:
    """Return an axis of errors. It has no title unless asked, since most panels name it themselves."""
    return Axis("error", (low, high), log=True, shows=shows, percent=True)


def decades(values: Iterable[float]) -> Range:
    """The whole decades that hold these errors, with a little room. A short axis may also end at a 2 or a 5."""
    drawn = [max(value, LOWEST) for value in values]
    least, most = min(drawn) / 1.2, max(drawn) / 1.001
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    ends = [lead * 10.0**power for power in powers for lead in ((1, 2, 5) if most < 10 * _SHORT_AXIS * least else (1,))]
    low, high = max(end for end in ends if end <= least), min(end for end in ends if end >= most)
    margin = (high / low) ** 0.012
    return [float(f"{low / margin:.3g}"), float(f"{high * margin:.3g}")]


def error_range(runs: ErrorCurves, *others: float) -> Range:
    """An axis that fits the curves, and whatever else is drawn with them."""
    return decades([runs.highest, *(end.error for end in runs.cuts(Usual())), *others])


def curves_plot(runs: ErrorCurves, marks: Sequence[Mark], y_range: Range, setting: str) -> Plot:
    return Plot(sweep_axis(runs.cap), Axis("error", y_range, log=True, percent=runs.are_shares), marks, setting)


def whole_lines(runs: ErrorCurves, until: Rule | None = None) -> list[Line]:
    """With `until`, nothing is drawn or sent of a curve past that rule's stop."""
    if not until and runs in _WHOLE:
        return _WHOLE[runs]
    lines = []
    for start, (curve, cut) in enumerate(zip(runs.curves, runs.cuts(until or Usual())), 1):
        before, (sweep, error) = np.searchsorted(runs.sweeps, cut.sweep), point(cut)
        xs, ys = np.append(runs.sweeps[:before], sweep), np.append(np.maximum(curve[:before], LOWEST), error)
        lines.append(Line(xs, ys, "grey", f"start {start}", tag="whole", timed=True, width="thin"))
    return lines if until else _WHOLE.setdefault(runs, lines)


def _stop_dots(runs: ErrorCurves, rule: Rule, neutral: bool = False) -> list[Dots]:
    """Return a marker for each start's stop. `neutral` ones pass no judgement."""
    dots = []
    for start, cut in enumerate(runs.cuts(rule), 1):
        name, (tone, shape, words) = f"start {start}", _look(cut)
        dot = Dots(*point(cut), tag="stops", timed=True, along=name, counted=True)
        dot = replace(dot, hollow=cut.outcome is Outcome.UNSTOPPED)
        if neutral:
            dots.append(replace(dot, name=name, shape="diamond"))
        else:
            dots.append(replace(dot, name=f"{name}: {words}", tone=tone, shape=shape))
    return dots


def stop_marks(runs: ErrorCurves, rule: Rule, neutral: bool = False) -> list[Mark]:
    """Draw every line solid up to its stop. Unless they are `neutral`, point out the falls that the stops missed."""
    pairs, stops = list(zip(runs.cuts(rule), runs.cuts(Usual()))), _stop_dots(runs, rule, neutral)
    missed, kept = list[Mark](), list[Mark]()
    for (cut, end), first, stop in zip(pairs, runs.curves[:, 0].tolist(), stops):
        sweep, error = point(cut)
        kept.append(
            Line([1, sweep], [first, error], stop.tone, tag="kept", timed=True, along=stop.along, width="thick")
        )
        if not neutral and _misses(cut, end):
            xs, ys = zip(point(cut), point(end))
            missed.append(Line(xs, ys, "bad", tag="missed", timed=True, along=stop.along, dashed=True))
    if not missed:
        return [*kept, *stops]
    cut, end = max(pairs, key=lambda pair: excess(pair[0].error, pair[1].error))
    write = percent if runs.are_shares else number
    reached = write(end.error, 1 if end.error <= EXACT else 2)
    return [
        *missed, *kept, *stops,
        Label(*point(cut), tag="notes", timed=True, text=f"stopped here, at {write(cut.error)}"),
        Label(*point(end), tag="notes", timed=True, text=f"left running: {reached}", side="left"),
    ]  # fmt: skip


def other_rules(marks: str, kind: type[Rule], window: int) -> Sequence[Rule]:
    """The rules that the "Also mark" control adds."""
    if marks == "deltas":
        return list(dict.fromkeys(kind.from_dials(delta, window) for delta in FIXED_DELTAS))
    return TOOL_DEFAULTS if marks == "tools" else ()


def other_marks(runs: ErrorCurves, others: Sequence[Rule]) -> list[Mark]:
    return [
        Dots(*point(cut), tone, f"{other.label}, start {start}", tag="others", timed=True, shape=shape, hollow=True)
        for other, (tone, shape) in zip(others, cycle(_OTHER_LOOKS))
        for start, cut in _marked(runs, other)
    ]


def pinned_marks(runs: ErrorCurves, rule: Rule, setting: str) -> list[Mark]:
    """Earlier curves, kept for comparison."""
    lines = [
        replace(line, tone="ink", name=f"pinned {line.name}", tag="pinned", timed=False, dashed=True, setting=setting)
        for line in whole_lines(runs)
    ]
    stops = zip(*map(point, runs.cuts(rule)))
    return [
        *lines,
        Dots(next(stops), next(stops), "ink", "pinned stop", tag="pinned-stops", hollow=True, setting=setting),
    ]


def _stops_legend(runs: ErrorCurves, rule: Rule) -> list[Key]:
    return sorted({Key(*_look(cut), cut.outcome is Outcome.UNSTOPPED) for cut in runs.cuts(rule)})


def others_legend(runs: ErrorCurves, others: Sequence[Rule]) -> list[Key]:
    legend = []
    for other, look in zip(others, cycle(_OTHER_LOOKS)):
        sweeps = [cut.sweep for _, cut in _marked(runs, other)]
        when = f"sweep {span(min(sweeps), max(sweeps))}" if sweeps else "never"
        legend.append(Key(*look, f"{other.label}: {when}", hollow=True))
    return legend


def curves_legend(runs: ErrorCurves, rule: Rule, others: Sequence[Rule]) -> list[Key]:
    legend = _stops_legend(runs, rule)
    if any(map(_misses, runs.cuts(rule), runs.cuts(Usual()))):
        legend.append(Key("bad", "line", "the fall that a stop missed", hollow=True))
    return [*legend, *others_legend(runs, others), Key("grey", "line", "if left running")]


def point(cut: Cut) -> tuple[int, float]:
    return cut.sweep, max(cut.error, LOWEST)


def _look(cut: Cut) -> tuple[Tone, Shape, str]:
    return *LOOKS[cut.outcome], str(cut.outcome)


def _misses(cut: Cut, end: Cut) -> bool:
    """Whether the run would have gone on to fall by enough to matter."""
    return outcome(cut.error, end.error) is not Outcome.SETTLED


def _marked(runs: ErrorCurves, rule: Rule) -> list[tuple[int, Cut]]:
    """The starts that the rule stops, or that reach its own cap."""
    cuts = enumerate(runs.cuts(rule), 1)
    return [(start, cut) for start, cut in cuts if cut.outcome is not Outcome.UNSTOPPED or cut.sweep == rule.cap]
