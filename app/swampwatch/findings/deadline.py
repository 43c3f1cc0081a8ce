"""The four figures of "The test that is a deadline". The numbers that are typed here are the essay's."""

from types import SimpleNamespace

import numpy as np

from cp_engine.rules.deadline import Deadline
from cp_engine.support.notation import number, percent
from cp_engine.tensors import EXACT
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Line, Mark, Shape, Tone
from swampwatch.figure.plot import Axis, Plot
from swampwatch.findings.essay_runs import RUNS, THRESHOLDS
from swampwatch.findings.redrawing import EssayFigure, Redrawn
from swampwatch.findings.studies.essays import DEADLINE_CAP

_RUNS: list[tuple[str, Tone]] = [("swamp", "swamp"), ("slow", "one"), ("ordinary", "three"), ("stall", "ink")]
_SWAMP, _SLOW, _ORDINARY, _STALL = range(4)
_SHAPES: tuple[Shape, ...] = ("circle", "square")


def three_kinds(found: SimpleNamespace) -> Redrawn:
    numbers = [
        ("the swamp's last elasticity", "0.49", number(_last(found.columns[_SWAMP, 2]))),
        ("the slow fit ends at sweep", "3,388", f"{found.lengths[_SLOW, 0]:,}"),
        ("with an error of", percent(4.02e-12), percent(found.last_errors[_SLOW, 0])),
        ("the ordinary fit ends at sweep", "50 or so", f"{found.lengths[_ORDINARY, 0]:,}"),
    ]
    caption = (
        "Each line is the first start of its kind. The slow fit is at cosine 0.9, and the dashed line is the threshold."
    )
    return Redrawn(caption, numbers, _curves(found, range(_STALL), 1e-14))


def firing_sweeps(found: SimpleNamespace) -> Redrawn:
    marks: list[Mark] = [
        Guide(Deadline.deadline, ANY, "grey", text="deadline", side="right", width="thin", dashed=True)
    ]
    for (name, tone), firings, lengths in zip(_RUNS[:_STALL], found.firings, found.lengths):
        for run, (fired, length) in enumerate(zip(firings, lengths)):
            what = f"start {run + 1} {'fires' if fired else 'ends'}"
            marks.append(Dots(fired or length, name, tone, what, dodge=(run, RUNS), hollow=not fired))
    theirs = (f"{RUNS}, at sweep 21", f"{RUNS}, at sweep 758", "none")
    numbers = [
        (f"{name} runs that fire", their, _fired(sweeps))
        for (name, _), their, sweeps in zip(_RUNS, theirs, found.firings)
    ]
    y = Axis.of("kind of run", {name: name for name, _ in reversed(_RUNS[:_STALL])}, "ticks")
    panel = Plot(Axis("sweep", (15, 1.3 * DEADLINE_CAP), log=True), y, marks)
    caption = "Each kind has six starts, and the table gives medians. A hollow dot marks the end of a silent run."
    return Redrawn(caption, numbers, {"firings": panel})


def thresholds(found: SimpleNamespace) -> Redrawn:
    marks: list[Mark] = [
        Dots(
            THRESHOLDS,
            np.where(sweeps, sweeps, np.nan),
            tone,
            f"{name}, start {run + 1}",
            dodge=(run, RUNS),
            shape=shape,
        )
        for (name, tone), firings, shape in zip(_RUNS, found.by_threshold, _SHAPES)
        for run, sweeps in enumerate(firings.T)
    ]
    ends = [("0.1", 0, "21"), ("0.4", -1, "35")]
    numbers = [
        (f"swamp runs that fire at {at}", f"{RUNS}, at sweep {their}", _fired(found.by_threshold[_SWAMP, row]))
        for at, row, their in ends
    ]
    numbers += [
        (f"slow runs that fire at {at}", f"{RUNS}, at sweep 758", _fired(found.by_threshold[_SLOW, row]))
        for at, row, _ in ends
    ]
    x = Axis.of("threshold", {threshold: number(threshold) for threshold in THRESHOLDS})
    panel = Plot(x, Axis("sweep", (10, 1.3 * DEADLINE_CAP), True, shows="ticks"), marks)
    return Redrawn(
        "Each mark is a swamp (●) or a slow fit (■) that fires. The table gives medians.",
        numbers,
        {"firings": panel},
    )


def stall(found: SimpleNamespace) -> Redrawn:
    numbers = [
        (
            f"runs that finish in {DEADLINE_CAP:,} sweeps",
            "none",
            str(int(np.sum(found.last_errors[_STALL] <= EXACT)) or "none"),
        ),
        ("the late elasticity", "negative", number(_last(found.columns[_STALL, 2]))),
    ]
    caption = "This is the first start at cosine 0.99. The elasticity is left blank where the error does not move."
    return Redrawn(caption, numbers, _curves(found, range(_STALL, _STALL + 1), 1e-5))


def _curves(found: SimpleNamespace, runs: range, lowest: float) -> dict[str, Plot]:
    falls, rises = list[Mark](), list[Mark]([Guide(ANY, Deadline.threshold, "grey", width="thin", dashed=True)])
    for run in runs:
        (name, tone), (errors, _, elasticities) = _RUNS[run], found.columns[run]
        at = np.flatnonzero(errors > 1e-9)[-1]
        falls.append(Line(found.sweeps, errors, tone, name, width="thick"))
        falls.append(
            Label(found.sweeps[at], errors[at], tone, text=name, side="above" if errors[at] > 1e-6 else "left")
        )
        rises.append(Line(found.sweeps, elasticities, tone, name))
    x, y = sweep_axis(DEADLINE_CAP), Axis("elasticity", (-1.5, 2), ticks=(-1, 0, 1, 2), shows="ticks")
    return {"error": Plot(x, error_axis(lowest), falls), "elasticity": Plot(x, y, rises)}


def _fired(sweeps: np.ndarray) -> str:
    return f"{np.count_nonzero(sweeps)}, at sweep {np.median(sweeps[sweeps > 0]):,.0f}" if sweeps.any() else "none"


def _last(values: np.ndarray) -> float:
    return float(next(iter(values[np.isfinite(values)][::-1]), np.nan))


_CURVES = {"error": "The error", "elasticity": "The elasticity"}
FIGURES = {
    "deadline-1": EssayFigure("Three kinds of run", _CURVES, three_kinds),
    "deadline-2": EssayFigure("When the test fires", {"firings": "The firing sweep"}, firing_sweeps),
    "deadline-3": EssayFigure("Four thresholds", {"firings": "The firing sweep"}, thresholds),
    "deadline-4": EssayFigure("The stall", _CURVES, stall),
}
