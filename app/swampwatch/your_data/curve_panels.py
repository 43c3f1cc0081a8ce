"""Error curves under the page's dials: those of fresh starts on a tensor, or those of a log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cp_engine.readers.error_logs import ErrorLog
from cp_engine.rules.rule import Rule
from cp_engine.rules.window import Window
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.support.notation import power
from cp_engine.tensors import EXACT
from swampwatch.common import curves
from swampwatch.common.captions import stop_caption
from swampwatch.common.look_ahead import bound_marks
from swampwatch.figure.plot import BLANK, Plot
from swampwatch.shell.frame import Html, Parts, Table
from swampwatch.shell.markup import part
from swampwatch.your_data import log_captions as captions
from swampwatch.your_data.state import DataState


@dataclass(slots=True)
class CurvePanel(Parts):
    curves: Plot = BLANK
    legend: Html = ""
    caption: Html = ""
    stops: Table | None = None


def of_starts(runs: ErrorCurves, bound: float, state: DataState, setting: str) -> CurvePanel:
    parts = _curves(runs, state, curves.other_rules(state.marks, Window, state.window), setting, bound)
    parts.caption = part("shell.caption", *stop_caption(runs, state.rule))
    return parts


def of_log(log: ErrorLog, runs: ErrorCurves, state: DataState, setting: str) -> CurvePanel:
    best, rules = captions.best_trace(log), captions.trace_rules(state.rule)
    parts = _curves(replace(runs, are_shares=False), state, rules[1:], setting)
    html = part("your_data.stops", captions.stop_rows(best, rules))
    parts.stops = Table(html, captions.stop_numbers(best, rules), parts.curves.setting)
    return parts


def _curves(runs: ErrorCurves, state: DataState, others: Sequence[Rule], setting: str, bound: float = 0) -> CurvePanel:
    y_range = curves.error_range(runs, *([bound] if bound > EXACT else [])) if state.zoom else curves.WHOLE_AXIS
    marks = [*curves.whole_lines(runs), *bound_marks(bound), *curves.stop_marks(runs, state.rule)]
    setting += f"; δ = {power(state.delta, 3)}, window {state.window}"
    plot = curves.curves_plot(runs, marks + curves.other_marks(runs, others), y_range, setting)
    return CurvePanel(plot, part("shell.legend", curves.curves_legend(runs, state.rule, others)))
