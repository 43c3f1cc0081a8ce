"""The rule as a box, a window wide and δ high. It fires when the curve crosses the whole box without leaving it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.window import Window
from cp_engine.store.error_curves import ErrorCurves, Outcome
from cp_engine.store.grid import DELTAS, WINDOWS
from cp_engine.support.notation import counted, percent
from cp_engine.tensors import EXACT
from swampwatch.common.curves import point
from swampwatch.figure.marks import Area, Dots, Label, Line, Mark
from swampwatch.figure.plot import BLANK, Axis, Plot
from swampwatch.shell.frame import Html, Parts

_POINTS = 24


class Grip(NamedTuple):
    """The box takes more of the plot as its dial grows, so that an edge follows the pointer that drags it."""

    dial: str
    ends: tuple[float, float]
    shares: tuple[float, float]
    """Of the plot, at those ends of the dial."""
    base: float
    """Where the stop is, as a share of the axis."""

    def range(self, value: float) -> tuple[float, float]:
        """What the axis spans below the stop, and above it."""
        along = min(1.0, max(0.0, math.log(value / self.ends[0]) / math.log(self.ends[1] / self.ends[0])))
        whole = value / (self.shares[0] + along * (self.shares[1] - self.shares[0]))
        return self.base * whole, (1 - self.base) * whole


ACROSS = Grip("window", (min(WINDOWS), max(WINDOWS)), (0.2, 0.72), 0.8)
UP = Grip("delta", (min(DELTAS), max(DELTAS)), (0.1, 0.64), 0.26)


@dataclass(slots=True)
class CloseUp(Parts):
    close_up: Plot
    close_up_says: Html


def box_marks(runs: ErrorCurves, rule: Rule) -> list[Mark]:
    """On the whole curve, where it is too flat to show as more than a bar."""
    if not isinstance(rule, Window):
        return []
    sweep, error = point(runs.cuts(rule)[runs.best_start])
    first, top = max(1, sweep - rule.window), error * (1 + rule.delta)
    return [
        Line(
            [first, sweep, sweep, first, first], [error, error, top, top, error], tag="box", timed=True, width="thick"
        ),
        Dots(math.sqrt(first * sweep), error, tag="box", timed=True, shape="square", size="large", hollow=True),
    ]


def close_up(runs: ErrorCurves, rule: Rule, setting: str) -> CloseUp:
    if not isinstance(rule, Window):
        return CloseUp(BLANK, "This rule has no δ, and so no box.")
    cut, name = runs.cuts(rule)[runs.best_start], f"start {runs.best_start + 1}"
    (before, after), (below, above) = ACROSS.range(rule.window), UP.range(rule.delta)
    first, reach = cut.sweep - rule.window, np.linspace(cut.sweep - before, cut.sweep + after, _POINTS)
    sweeps = np.unique(np.clip(np.rint([*reach, first, cut.sweep]).astype(int), 1, runs.cap))
    heights = runs.around(cut.sweep, sweeps)
    box = [first, cut.sweep, cut.sweep, first, first], [0, 0, rule.delta, rule.delta, 0]
    marks = [
        Area(*box, "grey", tag="box"),
        Line(*box, tag="box", width="thin"),
        Line(sweeps, heights, name=name, tag="curve", width="thick"),
        Dots(cut.sweep, 0, tag="stop", hollow=cut.outcome is Outcome.UNSTOPPED),
        Label(first + rule.window / 2, 0, tag="sides", text=counted(rule.window, "sweep"), side="below"),
        Label(cut.sweep, rule.delta, tag="sides", text=f"δ = {percent(rule.delta, 3)}", side="right"),
    ]
    x = Axis("sweep", (cut.sweep - before, cut.sweep + after), ticks=(), shows="grid")
    y = Axis("error above the stop's, as a share", (-below, above), ticks=(), shows="grid")
    is_inside = first >= 1 and heights[sweeps == first][0] < rule.delta
    if cut.outcome is Outcome.UNSTOPPED:
        says = "stays in the box, but this rule asks for more" if is_inside else "never crosses the whole box"
    elif cut.error <= EXACT:
        says = f"is down to rounding at sweep {cut.sweep:,}"
    elif cut.sweep == runs.cuts(Usual())[runs.best_start].sweep:
        says = f"stops changing at sweep {cut.sweep:,}, which ends any run"
    else:
        says = f"first crosses the whole box at sweep {cut.sweep:,}"
    return CloseUp(Plot(x, y, marks, f"{name}, {setting}"), f"Start {runs.best_start + 1} {says}.")
