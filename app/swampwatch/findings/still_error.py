"""The five figures of "A still error is not a settled one". The numbers that are typed here are the essay's."""

from types import SimpleNamespace

import numpy as np

from cp_engine.problems import PLANTED_RANK
from cp_engine.store.error_curves import has_fired
from cp_engine.store.grid import FIXED_DELTAS, RANKS
from cp_engine.support.notation import percent, power, thousands
from cp_engine.trace import DEFAULT_CAP, FAR, LOWEST, excess
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, SERIES, Bars, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.findings.essay_runs import RUNS
from swampwatch.findings.redrawing import EssayFigure, Redrawn

_DELTAS = [f"δ = {power(delta)}" for delta in FIXED_DELTAS]
_RULES = ["usual test", *_DELTAS]
_NEVER = f"never, in {DEFAULT_CAP:,}"
_NO_SPREAD = "These tensors have random terms, so the spread dial leaves them alone."


def overfit(found: SimpleNamespace) -> Redrawn:
    theirs = zip(_DELTAS, (19, 21, 22, 25), found.stops[0].tolist())
    numbers = [
        (f"{name} stops at sweep", str(sweep), f"{ours:,}" if has_fired(ours) else _NEVER)
        for name, sweep, ours in theirs
    ]
    numbers.append(("error at the end", percent(0.008485, 4), percent(found.ends[0, 1], 4)))
    caption = f"Of {RUNS**2} four-term fits under 1% noise, this one has the median stop. {_NO_SPREAD}"
    return Redrawn(caption, numbers, {"error": _stopped_curve(found, 0, 0.003)})


def cost(found: SimpleNamespace) -> Redrawn:
    theirs, ours = (311_458, 30_250, 36_475, 69_261, 150_591), found.noisy_sweeps.tolist()
    marks: list[Mark] = [
        Bars(theirs, _RULES, "grey", "the essay", dodge=(1, 2)),
        Bars(ours, _RULES, "one", "ours", dodge=(0, 2)),
        Label(theirs[1], _RULES[1], "grey", text="the essay", side="right", dodge=(1, 2)),
        Label(ours[1], _RULES[1], "one", text="ours", side="right", dodge=(0, 2)),
    ]
    x = Axis("sweeps", (0, 1.08 * max(*theirs, *ours)), ticks={at: thousands(at) for at in range(0, 300_001, 100_000)})
    y = Axis.of("rule", {name: name for name in reversed(_RULES)}, "ticks")
    rows = zip(_RULES, theirs, ours, found.noisy_right.tolist())
    numbers = [(name, f"{their:,}; 24 right", f"{our:,}; {right} right") for name, their, our, right in rows]
    return Redrawn(
        f"These are the sweeps spent in naming the rank of 24 tensors. {_NO_SPREAD}",
        numbers,
        {"cost": Plot(x, y, marks)},
    )


def plateau(found: SimpleNamespace) -> Redrawn:
    def at(sweep: float, error: float) -> str:
        return f"{sweep:,.0f}, at {percent(error)}"

    run = int(found.plateau)
    theirs = zip(_DELTAS, ((25, 9.9e-3), (41, 9.8e-3), (3444, 2.6e-13)), zip(found.stops[run], found.stop_errors[run]))
    numbers = [
        (f"{name} stops at sweep", at(*their), at(*our) if has_fired(our[0]) else _NEVER) for name, their, our in theirs
    ]
    numbers.append(("the run ends at sweep", at(3456, 2.8e-13), at(*found.ends[run])))
    return Redrawn(
        f"This is start {run} of the six at cosine 0.9 in Figure 4: the first that is stopped on a plateau, if any is.",
        numbers,
        {"error": _stopped_curve(found, run, 1e-14)},
    )


def twelve_stops(found: SimpleNamespace) -> Redrawn:
    ratios = np.array(
        [[excess(error, end) for error in errors] for errors, (_, end) in zip(found.stop_errors[1:], found.ends[1:])]
    )
    ratios[~has_fired(found.stops[1:])] = np.nan
    marks: list[Mark] = [Guide(ANY, FAR, "grey", width="thin", dashed=True)]
    for run, row in enumerate(ratios):
        (tone, shape), name = SERIES[run // RUNS], f"start {run % RUNS + 1} at cosine {(0.9, 0.99)[run // RUNS]}"
        marks.append(Dots(FIXED_DELTAS, row, tone, name, shape=shape, dodge=(run, len(ratios))))
    counts = (ratios > FAR).reshape(2, RUNS, -1).sum(axis=1).tolist()
    rows = zip(_DELTAS, (5, 2, 0, 0), (3, 3, 1, 0), *counts)
    numbers = [(f"{name}: stops over the line", f"{a} and {b}", f"{c} and {d}") for name, a, b, c, d in rows]
    x = Axis.of("δ", {delta: power(delta) for delta in FIXED_DELTAS})
    caption = (
        "There are six starts at cosine 0.9 (●) and six at 0.99 (■), counted in that order. The line marks ten times. "
        "A run that δ never stops has no mark."
    )
    return Redrawn(
        caption, numbers, {"stops": Plot(x, Axis("times too high", (0.3, 1e13), True, shows="ticks"), marks)}
    )


def rank_cells(found: SimpleNamespace) -> Redrawn:
    theirs = ("333353", "443455", "333353", "333353", "333353")
    their_sweeps = (586_347, 72_402, 290_226, 479_432, 524_630)

    def cells(ranks: list[int]) -> str:
        return " ".join(f"{rank or RANKS[-1]}{'✓' if rank == PLANTED_RANK else '✗'}" for rank in ranks)

    rows = zip(_RULES, theirs, their_sweeps, found.named.tolist(), found.spent.sum(axis=1).tolist())
    numbers = [(name, cells([*map(int, a)]), thousands(b), cells(c), thousands(d)) for name, a, b, c, d in rows]
    caption = "Each rule names a rank for six tensors of rank 3 at cosine 0.9. A 5 stands for five or more."
    return Redrawn(caption, numbers, heading=("", "the essay's ranks", "sweeps", "our ranks", "sweeps"))


def _stopped_curve(found: SimpleNamespace, run: int, lowest: float) -> Plot:
    """Stops that nearly coincide share a label."""
    fired = has_fired(found.stops[run])
    stops, errors = found.stops[run][fired], np.maximum(found.stop_errors[run][fired], LOWEST)
    marks: list[Mark] = [
        Line(found.sweeps, np.maximum(found.errors[run], LOWEST), "ink", "the run", width="thick"),
        Dots(stops, errors, "ink", "a stop", tag="stops"),
    ]
    for group in filter(len, np.split(np.arange(len(stops)), 1 + np.flatnonzero(stops[1:] > 2 * stops[:-1]))):
        names = _DELTAS[group[0]] + (f" to {power(FIXED_DELTAS[group[-1]])}" if len(group) > 1 else "")
        marks.append(Label(stops[group[0]], errors[group[0]], text=names))
    return Plot(sweep_axis(), error_axis(lowest), marks)


FIGURES = {
    "still-1": EssayFigure("The noisy overfit", {"error": "The error"}, overfit),
    "still-2": EssayFigure("What each rule costs", {"cost": "Sweeps spent"}, cost),
    "still-3": EssayFigure("The plateau", {"error": "The error"}, plateau),
    "still-4": EssayFigure("Twelve stops", {"stops": "The stopped error, over the run's last"}, twelve_stops),
    "still-5": EssayFigure("The ranks named", {}, rank_cells),
}
