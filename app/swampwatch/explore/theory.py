"""What is predicted before any sweep, to lie over the error curves: the floor, and the slope of the last fall."""

from functools import lru_cache

import numpy as np

from cp_engine.problems import PLANTED_RANK, Problem
from cp_engine.rules.rule import Usual
from cp_engine.rules.settled import Settled
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.support.notation import number, percent
from cp_engine.tensors import EXACT
from cp_engine.theory.rate import als_rate, tenfold_sweeps
from swampwatch.common.curves import Range, sweep_axis
from swampwatch.explore.endings import Judge, Kind
from swampwatch.figure.marks import ANY, Area, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Key, Request

_RESOLVED = 1.001
"""A curve that is this far above its answer still shows how it is falling, in the digits that are stored."""
_POINTS = 30


def settled_marks(runs: ErrorCurves, y_range: Range) -> list[Mark]:
    """Return the band in which the settled test may stop. A log axis has no place for a floor of zero."""
    floor, (first, last) = runs.expected_floor, sweep_axis(runs.cap).range
    if floor is None or floor <= EXACT:
        text = "this rank is too high for an expected floor" if floor is None else "the expected floor is zero"
        return [Label(3, y_range[0], "theory", tag="floor", text=text)]
    near, text = Settled.margin * floor, f"expected floor: {percent(floor)}"
    return [
        Area([first, last, last, first, first], [floor, floor, near, near, floor], "theory", tag="floor", faint=True),
        Guide(ANY, floor, "theory", "expected floor", tag="floor", text=text, side="above", width="thin", dashed=True),
    ]


def settled_legend(runs: ErrorCurves) -> list[Key]:
    has_band = (runs.expected_floor or 0) > EXACT
    return [Key("theory", "square", "near the floor, where the settled test may stop", hollow=True)] * has_band


@lru_cache(maxsize=64)
def slope(judge: Judge, problem: Problem) -> tuple[list[Mark], Key, Request]:
    """Each line is laid through the last point at which its curve is still on its way down. A stuck run gets none."""
    runs, endings = judge.runs, judge.endings(Usual())
    request = Request("slope", Axis("sweep", (0, 1.02 * max(ending.end.sweep for ending in endings))))
    is_unique = judge.rank == PLANTED_RANK and not judge.setting.ridge
    if not is_unique or np.isinf(decade := tenfold_sweeps(als_rate(problem.factors()))):
        return [], Key("theory", "line", "a slope is predicted only for the true terms, if they are unique"), request
    answer, marks = judge.best.error * (judge.best.error > EXACT), list[Mark]()
    for curve, ending in zip(runs.curves, endings):
        if not ending.has_finished and ending.standing.kind is not Kind.SLOW:
            continue
        for at in np.flatnonzero(curve > max(_RESOLVED * answer, EXACT))[-1:]:
            sweep, above = int(runs.sweeps[at]), np.sqrt(float(curve[at]) ** 2 - answer**2)
            decades = np.linspace(np.log10(runs.highest / above), -1 if answer else -4, _POINTS)
            sweeps, errors = sweep - decade * decades, np.hypot(answer, above * 10**decades)
            line = sweeps[sweeps >= 1], errors[sweeps >= 1]
            marks.append(Line(*line, "theory", "predicted fall", tag="slope", width="band", faint=True))
    return (
        marks,
        Key("theory", "line", f"predicted: {number(decade, 3)} sweeps for each tenfold fall"),
        request,
    )
