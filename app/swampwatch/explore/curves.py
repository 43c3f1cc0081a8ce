"""Explore's chart of the error: one tensor's starts, with one in front, and where the chosen rule stops each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cp_engine.problems import Problem
from cp_engine.rules.settled import Settled
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.look_ahead import RankVerdict
from cp_engine.support.notation import percent
from cp_engine.tensors import EXACT, compose
from cp_engine.trace import LOWEST
from swampwatch.common import curves as common
from swampwatch.common.look_ahead import LEGEND, bound_marks, look_ahead_marks
from swampwatch.explore import theory
from swampwatch.explore.endings import Ending, Judge, Moment
from swampwatch.explore.markers import marker, marker_keys
from swampwatch.explore.state import ExploreState
from swampwatch.figure.marks import ANY, Area, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Key, Plot
from swampwatch.shell.frame import Html, Parts
from swampwatch.shell.markup import part

_STILL_AXIS = (9e-5, 1.15)
"""It holds the water at every position of the noise dial, so it never moves while that dial is dragged."""
_LEAST_DEPTH = 3
"""A typed noise that is lower takes the axis down to this many times under the water's surface."""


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
    return Curves(Plot(common.sweep_axis(runs.cap), common.error_axis(*y_range), marks, state.curves_setting))


def curves(
    state: ExploreState,
    judge: Judge,
    ahead: LookAhead | None = None,
    pinned: tuple[ExploreState, ErrorCurves] | None = None,
) -> Curves:
    runs, rule, problem = judge.runs, state.shown_rule, judge.setting.problem(state.tensor - 1)
    endings, others = judge.endings(rule), common.other_rules(state.marks, state.kind, state.window)
    y_range = _error_range(state)
    slopes, slope_key, request = theory.slope(judge, problem)
    marks = [*_water(problem, runs.cap, y_range[0]), *slopes]
    legend = [*marker_keys(endings), *common.others_legend(runs, others), Key("ink", "line", "if left running", True)]
    if len(endings) > 1:
        legend.append(Key("grey", "line", "other starts"))
    if isinstance(rule, Settled):
        marks, legend = marks + theory.settled_marks(runs, y_range), legend + theory.settled_legend(runs)
    marks += [*_faint_lines(runs), *_front_marks(runs, endings, state.front(runs), y_range[0])]
    marks += common.other_marks(runs, others)
    if pinned:
        marks += common.pinned_marks(pinned[1], pinned[0].shown_rule, pinned[0].curves_setting)
        legend.append(Key("ink", "line", f"pinned: {_differences(state, pinned[0])}", hollow=True))
    if ahead:
        marks += bound_marks(ahead.verdict.error_floor)
        marks += look_ahead_marks([_point(ending.stop) for ending in endings], ahead.reached)
        legend += LEGEND
    return Curves(
        Plot(common.sweep_axis(runs.cap), common.error_axis(*y_range), marks, state.curves_setting, request),
        part("shell.legend", legend),
        part("shell.legend", [slope_key]),
        part("shell.look_ahead", ahead and ahead.verdict),
    )


def _error_range(state: ExploreState) -> common.Range:
    if not state.zoom:
        return common.WHOLE_AXIS
    low, high = _STILL_AXIS
    return (min(low, max(state.noise / _LEAST_DEPTH, LOWEST)) if state.noise else low), high


@lru_cache(maxsize=64)
def _water(problem: Problem, cap: int, bottom: float) -> list[Mark]:
    """Its surface is the error that the true terms leave. A fit can sink a little under that, by fitting the noise."""
    data, (first, last) = problem.tensor(), common.sweep_axis(cap).range
    level = float(np.linalg.norm(data - compose(problem.factors())) / np.linalg.norm(data))
    surface = max(level, bottom)  # with no noise it lies at the bottom, so that it can be seen to rise from there
    water = Area([first, last, last, first, first], [bottom, bottom, surface, surface, bottom], "water", tag="water")
    if not problem.noise:
        return [water]
    return [water, Guide(ANY, level, "water", "the noise", tag="water", text="the noise", width="thin")]


@lru_cache(maxsize=64)
def _faint_lines(runs: ErrorCurves) -> list[Mark]:
    return [replace(line, faint=True, sets=[{"run": run}]) for run, line in enumerate(common.whole_lines(runs), 1)]


def _front_marks(runs: ErrorCurves, endings: Sequence[Ending], front: int, bottom: float) -> list[Mark]:
    """The run in front is solid as far as the sweep on show, and dashed beyond. The others have only their markers."""
    name, ending, first = f"start {front + 1}", endings[front], float(runs.curves[front, 0])
    (sweep, error), (last, lowest) = _point(ending.stop), _point(ending.end)
    marks: list[Mark] = [
        Line([1, last], [first, lowest], tag="missed", timed=True, along=name, width="thin", dashed=True),
        Line([1, sweep], [first, error], tag="kept", along=name, cursor=True, width="thick"),
        *(_stop_dot(each, start, is_in_front=start == front) for start, each in enumerate(endings)),
        Dots(sweep, error, tag="cursor", along=name, cursor=True, size="large", hollow=True, at_edge=True),
    ]
    if ending.has_fired:
        marks.append(Label(sweep, error, tag="notes", timed=True, text="the rule stops it here"))
    if first < bottom:
        marks.append(Label(last, bottom, "grey", tag="notes", text="its whole run lies under this axis", side="right"))
    elif lowest < bottom <= error:
        leaves = runs.sweeps[np.argmin(runs.curves[front] >= bottom)]
        goal = "an exact fit" if lowest <= EXACT else percent(lowest)
        marks.append(Label(int(leaves), bottom, "grey", tag="notes", timed=True, text=f"on to {goal}", side="left"))
    return marks


def _stop_dot(ending: Ending, start: int, is_in_front: bool) -> Dots:
    (tone, shape, words, is_hollow), run = marker(ending), f"start {start + 1}"
    assert shape != "line"
    return Dots(
        *_point(ending.stop),
        tone,
        f"{run}: {words}",
        tag="stops",
        timed=True,
        along=run,
        sets=[{"run": start + 1}],
        shape=shape,
        size="normal" if is_in_front else "small",
        hollow=is_hollow,
        counted=True,
        at_edge=True,
    )


def _point(moment: Moment) -> tuple[int, float]:
    return moment.sweep, max(moment.error, LOWEST)


def _differences(state: ExploreState, pinned: ExploreState) -> str:
    ours, theirs = state.texts(), pinned.texts()
    names = dict.fromkeys([*state.data_names, *pinned.data_names, "tensor", "rank"])
    differences = [pinned.described(name) for name in names if name != "ridge" and ours[name] != theirs[name]]
    if pinned.setting.ridge != state.setting.ridge:
        differences.append(pinned.described("ridge") if pinned.setting.ridge else "no ridge")
    if pinned.shown_rule != state.shown_rule:
        differences.append(pinned.shown_rule.label)
    return ", ".join(differences) or "this same setting"
