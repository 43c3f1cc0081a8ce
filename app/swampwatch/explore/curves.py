"""Explore's chart of the error: one tensor's starts, with one in front, and where the chosen rule stops each."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.store.error_curves import ErrorCurves, Outcome
from cp_engine.store.look_ahead import RankVerdict
from cp_engine.tensors import EXACT
from swampwatch.common import curves as common
from swampwatch.common.look_ahead import LEGEND, bound_marks, look_ahead_marks
from swampwatch.explore import theory
from swampwatch.explore.state import ExploreState
from swampwatch.figure.marks import Dots, Label, Line, Mark
from swampwatch.figure.plot import Key, Plot
from swampwatch.shell.frame import Html, Parts
from swampwatch.shell.markup import part

_FIRST_ERROR = 0.2
"""About where random starts begin. The axis keeps it in view for a better start, so that the two can be compared."""


@dataclass(slots=True)
class Curves(Parts):
    curves: Plot
    legend: Html = ""
    slope_legend: Html = ""
    opinion: Html = ""


class LookAhead(NamedTuple):
    verdict: RankVerdict
    reached: list[float]
    """Where it takes each start from its stop."""


def veiled_curves(state: ExploreState, runs: ErrorCurves) -> Curves:
    """Return a chart that ends at the stops, as its axis does."""
    rule = state.shown_rule
    y_range = common.decades([runs.highest, *(cut.error for cut in runs.cuts(rule))])
    marks: list[Mark] = [*common.whole_lines(runs, rule), *common.stop_marks(runs, rule, neutral=True)]
    return Curves(Plot(common.sweep_axis(runs.cap), common.shares_axis(y_range), marks, state.curves_setting))


def curves(
    state: ExploreState,
    runs: ErrorCurves,
    ahead: LookAhead | None = None,
    pinned: tuple[ExploreState, ErrorCurves] | None = None,
) -> Curves:
    rule, others = state.shown_rule, common.other_rules(state.marks, state.kind, state.window)
    slopes, slope_key, request = theory.slope(runs, state.setting.problem(state.tensor - 1), state.rank)
    marks = [*slopes, *_faint_lines(runs), *_front_marks(runs, rule, state.front(runs))]
    marks += common.other_marks(runs, others)
    legend, levels = [*common.stops_legend(runs, rule), *common.others_legend(runs, others)], list[float]()
    is_settled_test, has_floor = isinstance(rule, Settled), (floor := runs.expected_floor or 0) > EXACT
    if has_floor and (is_settled_test or state.rank >= PLANTED_RANK):
        levels.append(floor)
    if pinned:
        marks += common.pinned_marks(pinned[1], pinned[0].shown_rule, pinned[0].curves_setting)
        legend.append(Key("ink", "line", f"pinned: {_differences(state, pinned[0])}", hollow=True))
        levels.append(common.error_range(pinned[1])[0])
    if ahead:
        marks += bound_marks(ahead.verdict.error_floor)
        marks += look_ahead_marks([*map(common.point, runs.cuts(rule))], ahead.reached)
        legend, levels = legend + LEGEND, levels + ahead.reached
    if state.start != "random":
        levels.append(_FIRST_ERROR)
    y_range = common.error_range(runs, *levels) if state.zoom else common.WHOLE_AXIS
    if is_settled_test:
        marks, legend = theory.settled_marks(runs, y_range) + marks, legend + theory.settled_legend(runs)
    elif has_floor and state.rank >= PLANTED_RANK:
        marks.insert(0, theory.floor_guide(floor, "only noise is left here"))
    return Curves(
        Plot(common.sweep_axis(runs.cap), common.shares_axis(y_range), marks, state.curves_setting, request),
        part("shell.legend", legend),
        part("shell.legend", [slope_key]),
        part("shell.look_ahead", ahead and ahead.verdict),
    )


@lru_cache(maxsize=64)
def _faint_lines(runs: ErrorCurves) -> list[Mark]:
    return [replace(line, faint=True, sets=[{"run": run}]) for run, line in enumerate(common.whole_lines(runs), 1)]


def _front_marks(runs: ErrorCurves, rule: Rule, front: int) -> list[Mark]:
    """The run in front is solid as far as the sweep on show, and dashed beyond. The others have only their markers."""
    name, cut = f"start {front + 1}", runs.cuts(rule)[front]
    first, (sweep, error) = float(runs.curves[front, 0]), common.point(cut)
    last, lowest = common.point(runs.cuts(Usual())[front])
    marks: list[Mark] = [
        Line([1, last], [first, lowest], tag="missed", timed=True, along=name, width="thin", dashed=True),
        Line([1, sweep], [first, error], tag="kept", along=name, cursor=True, width="thick"),
    ]
    for start, stop in enumerate(common.stop_dots(runs, rule)):
        marks.append(replace(stop, size="normal" if start == front else "small", sets=[{"run": start + 1}]))
    marks.append(Dots(sweep, error, tag="cursor", along=name, cursor=True, size="large", hollow=True))
    if cut.outcome is not Outcome.UNSTOPPED:
        marks.append(Label(sweep, error, tag="notes", timed=True, text="the rule stops it here"))
    return marks


def _differences(state: ExploreState, pinned: ExploreState) -> str:
    ours, theirs = state.texts(), pinned.texts()
    names = dict.fromkeys([*state.data_names, *pinned.data_names, "tensor", "rank"])
    differences = [pinned.described(name) for name in names if name != "ridge" and ours[name] != theirs[name]]
    if pinned.setting.ridge != state.setting.ridge:
        differences.append(pinned.described("ridge") if pinned.setting.ridge else "no ridge")
    if pinned.shown_rule != state.shown_rule:
        differences.append(pinned.shown_rule.label)
    return ", ".join(differences) or "this same setting"
