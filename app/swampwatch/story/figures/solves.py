"""ALS, one solve at a time."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import percent
from swampwatch.common.curves import error_axis
from swampwatch.figure.marks import Dots, Line
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.example import MODES
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    solves, errors, positions = np.arange(len(found.errors)), found.errors, []
    for solve, factors in enumerate(found.factors):
        sweep, mode = divmod(solve - 1, len(MODES))
        reading, caption = "the start", f"The curves start as random numbers, and the error is {percent(errors[0], 3)}."
        notes = dict.fromkeys(MODES, "random")
        if solve:
            held = " and ".join(name for name in MODES if name != MODES[mode])
            reading = f"sweep {sweep + 1}, solving for {MODES[mode]}"
            caption = (
                f"With {held} held still, least squares gives the best {MODES[mode]}. "
                f"The error falls from {percent(errors[solve - 1], 3)} to {percent(errors[solve], 3)}."
            )
            notes = dict.fromkeys(MODES, "held") | {MODES[mode]: "just solved"}
        marks = example.fitted_vectors(factors, [name for name, note in notes.items() if note == "held"])
        marks["error"], link = [Dots(solve, errors[solve])], example.explore_link(mixture.MILD)
        positions.append(Position(str(solve), reading, caption, marks, notes=notes, head=solve, link=link))
    x = Axis("solves", (-0.4, solves[-1] + 0.4), ticks=range(0, len(solves), 2 * len(MODES)))
    curves = [
        Line(solves, errors, "grey", tag="ahead", width="thin", faint=True),
        Line(solves, errors, name="the run", timed=True),
    ]
    panels = example.true_vectors(found.true, -0.7)
    panels["error"] = Plot(x, error_axis(10 ** np.floor(np.log10(errors[-1])), 1.3), curves)
    return Scene(
        panels, positions, {"": 0, "end": len(positions) - 1}, example.described(mixture.MILD, "cosine", "spread")
    )


FIGURE = Figure(
    "One solve at a time",
    (StorySpec(mixture.single_solves),),
    scene,
    dial="Step",
    plays="Play",
    elsewhere="Explore",
)
