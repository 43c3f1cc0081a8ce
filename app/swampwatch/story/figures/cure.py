"""A race between solvers, on a plateau, in a swamp and after a runaway."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import number, percent, power
from swampwatch.common.curves import error_axis
from swampwatch.figure.marks import Label, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture, race
from swampwatch.story.figure import Figure

_DRAWN = (0, 2, 3)
"""ALS, Gauss-Newton and the ridge. A lesson can also quote the other racers."""
_TONES: tuple[Tone, ...] = ("ink", "four", "five")


def scene(found: SimpleNamespace, astray: SimpleNamespace) -> Scene:
    names = [f"{solver.label} with a ridge" if ridge else solver.label for solver, ridge in race.RACERS]
    on_plateau, in_swamp, strays = (
        [run[:, np.isfinite(run[0])] for run in runs] for runs in (*found.runs, astray.runs)
    )
    costs = [round(float(run[0, -1])) for run in on_plateau]
    plateau = Position(
        "plateau",
        "on the plateau",
        f"Reaching an error of {power(mixture.ARRIVED)} costs {costs[0]:,} under ALS, "
        f"and {costs[2]:,} under Gauss-Newton. The ridge holds its error at {percent(on_plateau[3][1, -1])}.",
        panels=_race({names[at]: on_plateau[at] for at in _DRAWN}, mixture.ARRIVED, (0.1, 10)),
        link=example.explore_link(mixture.WEAK, opinion=1),
        facts={"costs": costs, "newton_share": costs[2] / costs[0]},
    )
    sizes, errors = ([float(run[column, -1]) for run in in_swamp] for column in (2, 1))
    swamp = Position(
        "swamp",
        "in a swamp",
        f"No solver gets the error under {percent(min(errors), 3)}. The largest term ends at "
        f"{number(sizes[0])} times the data under ALS, and {number(sizes[2])} times under Gauss-Newton. With the ridge "
        f"it rests at {number(sizes[3])}.",
        panels=_race({names[at]: in_swamp[at] for at in _DRAWN}, 0.01, (0.3, 3 * max(sizes))),
        link=f"?page=story&wall={race.SWAMP[0]},{race.SWAMP[1]}#wall",
        facts={"newton_growth": sizes[2] / sizes[0], "sizes": sizes, "errors": errors},
    )
    plain, pushed, fresh = strays
    runaway = Position(
        "runaway",
        "after a runaway",
        f"ALS leaves a term {number(plain[2, -1])} times the data. Gauss-Newton drives it to {number(pushed[2, -1])}, "
        f"with the error stuck at {percent(pushed[1, -1])}. The luckiest start arrives in {fresh[0, -1]:,.0f} sweeps.",
        panels=_race(
            dict(zip(("ALS", "then Gauss-Newton", "a new start"), strays)), mixture.ARRIVED, (0.3, 3 * pushed[2, -1])
        ),
        link=example.explore_link(mixture.WEAK),
        facts={
            "term": plain[2, -1],
            "pushed": pushed[2, -1],
            "fresh_error": fresh[1, -1],
            "fresh": round(fresh[0, -1]),
        },
    )
    facts = {"arrived": found.arrived.tolist(), "many": mixture.MANY, "budget": race.BUDGET, "ridge": race.RIDGE}
    return Scene({}, [plateau, swamp, runaway], {"": 0}, "a race", facts, {"race": float(pushed[0, -1])})


def _race(runs: dict[str, np.ndarray], lowest: float, sizes: tuple[float, float]) -> dict[str, Plot]:
    """Each racer is named in the panel where the racers end furthest apart."""
    named_in = max((1, 2), key=lambda column: np.ptp([np.log(run[column, -1]) for run in runs.values()]))
    marks: dict[int, list[Mark]] = {1: [], 2: []}
    for (name, run), tone in zip(runs.items(), _TONES):
        tag, at = "plain" if tone == "ink" else "rivals", np.flatnonzero(run[1] > 10 * mixture.ARRIVED)[-1]
        for column, drawn in marks.items():
            drawn.append(
                Line(
                    run[0],
                    run[column],
                    tone,
                    name,
                    tag=tag,
                    timed=True,
                    width="thick" if column == named_in else "normal",
                )
            )
        marks[named_in].append(
            Label(
                run[0, at],
                run[named_in, at],
                tone,
                tag=tag,
                timed=True,
                text=name,
                side="left" if run[1, -1] < mixture.ARRIVED else "above",
            )
        )
    cost = Axis("cost, in sweeps of ALS", (0.9, 1.25 * max(run[0, -1] for run in runs.values())), log=True)
    term = Axis("largest term ÷ data", sizes, True, shows="ticks")
    return {"error": Plot(cost, error_axis(lowest), marks[1]), "term": Plot(cost, term, marks[2])}


FIGURE = Figure(
    "Would a stronger solver help?",
    (StorySpec(race.races), StorySpec(race.runaway)),
    scene,
    choices=("On the plateau", "In a swamp", "After a runaway"),
    folded=True,
)
