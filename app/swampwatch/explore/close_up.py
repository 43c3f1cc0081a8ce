"""The rule as a box, a window wide and δ high. It fires when the curve crosses the whole box without leaving it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cp_engine.rules.rule import Reason, Rule
from cp_engine.rules.window import Window
from cp_engine.store.film import Film
from cp_engine.store.grid import DELTAS, WINDOWS
from cp_engine.support.notation import counted, power
from cp_engine.tensors import EXACT
from cp_engine.trace import LOWEST, Trace
from swampwatch.explore.endings import Ending
from swampwatch.figure.marks import Area, Dots, Label, Line
from swampwatch.figure.plot import BLANK, Axis, Plot
from swampwatch.shell.frame import Html, Parts

_POINTS = 60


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


def close_up(film: Film, ending: Ending, rule: Rule, setting: str) -> CloseUp:
    """Draw the run in front around its stop, from its error at every sweep."""
    if not isinstance(rule, Window):
        return CloseUp(BLANK, "This rule has no δ, and so no box.")
    errors = np.maximum(film.errors, LOWEST)
    stop = min(ending.stop.sweep, len(errors))  # near rounding, a stored run may end some sweeps from this processor's
    (before, after), (below, above) = ACROSS.range(rule.window), UP.range(rule.delta)
    first, reach = max(1, stop - rule.window), np.linspace(stop - before, stop + after, _POINTS)
    sweeps = np.unique(np.clip(np.rint([*reach, first, stop]).astype(int), 1, len(errors)))
    box = [first, stop, stop, first, first], [0, 0, rule.delta, rule.delta, 0]
    heights, name = errors[sweeps - 1] / errors[stop - 1] - 1, f"start {film.spec.start + 1}"
    marks = [
        Area(*box, "grey", tag="box"),
        Line(*box, tag="box", width="thin"),
        Line(sweeps, heights, name=name, tag="curve", width="thick"),
        Dots(stop, 0, tag="stop", hollow=not ending.has_fired),
        Label((first + stop) / 2, 0, tag="sides", text=counted(rule.window, "sweep"), side="below"),
        Label(stop, rule.delta, tag="sides", text=f"δ = {power(rule.delta, 3)}", side="right"),
    ]
    x = Axis("sweep", (stop - before, stop + after), ticks=(), shows="grid")
    y = Axis("error above the stop's, as a share", (-below, above), ticks=(), shows="grid")
    return CloseUp(Plot(x, y, marks, f"{name}, {setting}"), _words(errors, stop, ending.has_fired, rule))


def _words(errors: np.ndarray, stop: int, has_fired: bool, rule: Window) -> str:
    """A rule that asks for more than the box may pass over the first crossing."""
    plain = Window(rule.delta, rule.window).stop(Trace(errors, errors, errors, errors))  # it reads only the first
    if errors[stop - 1] <= EXACT:
        return f"The error is down to rounding at sweep {stop:,}."
    if plain.reason is Reason.UNCHANGED:
        return f"The error stops changing at sweep {stop:,}, which ends any run."
    if plain.reason is Reason.BUDGET:
        return "The error never stays in the box for its whole width."
    crossing = f"The error first stays in the box for its whole width at sweep {plain.sweep:,}"
    if plain.sweep >= stop:
        return f"{crossing}."
    sequel = f"it runs on to sweep {stop:,}" if has_fired else "never stops it"
    return f"{crossing}. This rule asks for more, and {sequel}."
