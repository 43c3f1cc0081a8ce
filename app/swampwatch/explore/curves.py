"""Explore's main picture: one tensor's starts at one rank, and what the chosen rule does to them."""

from dataclasses import dataclass
from typing import NamedTuple

from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.look_ahead import RankVerdict
from cp_engine.tensors import EXACT
from swampwatch.common import curves as common
from swampwatch.common.captions import stop_caption
from swampwatch.common.look_ahead import LEGEND, bound_marks, look_ahead_marks
from swampwatch.explore import theory
from swampwatch.explore.close_up import box_marks
from swampwatch.explore.state import ExploreState
from swampwatch.figure.marks import Mark
from swampwatch.figure.plot import Key, Plot
from swampwatch.shell.frame import Html, Parts
from swampwatch.shell.markup import part


@dataclass(slots=True)
class Curves(Parts):
    curves: Plot
    caption: Html = ""
    legend: Html = ""
    slope_legend: Html = ""
    opinion: Html = ""


class LookAhead(NamedTuple):
    verdict: RankVerdict
    reached: list[float]
    """Where it takes each start from its stop."""


def curves(
    state: ExploreState,
    runs: ErrorCurves,
    ahead: LookAhead | None = None,
    pinned: tuple[ExploreState, ErrorCurves] | None = None,
    is_veiled: bool = False,
) -> Curves:
    """A veiled picture ends at the stops, and so does its axis."""
    rule, others = state.shown_rule, common.other_rules(state.marks, state.kind, state.window)
    if is_veiled:
        y_range = common.decades([runs.highest, *(cut.error for cut in runs.cuts(rule))])
        marks: list[Mark] = [*common.whole_lines(runs, rule), *common.stop_marks(runs, rule, neutral=True)]
        return Curves(common.curves_plot(runs, marks, y_range, state.curves_setting))
    slopes, slope_key, request = theory.slope(runs, state.setting.problem(state.tensor - 1), state.rank)
    marks, legend = [*common.whole_lines(runs)], common.curves_legend(runs, rule, others) + theory.floor_legend(runs)
    levels = [floor] if (floor := runs.expected_floor or 0) > EXACT else []
    if pinned:
        marks += common.pinned_marks(pinned[1], pinned[0].shown_rule, pinned[0].curves_setting)
        legend.append(Key("ink", "line", f"pinned: {_differences(state, pinned[0])}", hollow=True))
        levels.append(common.error_range(pinned[1])[0])
    marks += [*common.stop_marks(runs, rule), *common.other_marks(runs, others), *box_marks(runs, rule), *slopes]
    if ahead:
        marks += bound_marks(ahead.verdict.error_floor)
        marks += look_ahead_marks([*map(common.point, runs.cuts(rule))], ahead.reached)
        legend, levels = legend + LEGEND, levels + ahead.reached
    y_range = common.error_range(runs, *levels) if state.zoom else common.WHOLE_AXIS
    headline, detail = stop_caption(runs, rule)
    return Curves(
        common.curves_plot(runs, theory.floor_marks(runs, y_range) + marks, y_range, state.curves_setting, request),
        part("shell.caption", headline, f"This is tensor {state.tensor}, fitted at rank {state.rank}. {detail}"),
        part("shell.legend", legend),
        part("shell.legend", [slope_key]),
        part("shell.look_ahead", ahead and ahead.verdict),
    )


def _differences(state: ExploreState, pinned: ExploreState) -> str:
    ours, theirs = state.texts(), pinned.texts()
    names = dict.fromkeys([*state.data_names, *pinned.data_names, "tensor", "rank"])
    differences = [pinned.described(name) for name in names if name != "ridge" and ours[name] != theirs[name]]
    if pinned.setting.ridge != state.setting.ridge:
        differences.append(pinned.described("ridge") if pinned.setting.ridge else "no ridge")
    if pinned.shown_rule != state.shown_rule:
        differences.append(pinned.shown_rule.label)
    return ", ".join(differences) or "this same setting"
