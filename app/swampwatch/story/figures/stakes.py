"""The opening: a fit that has stopped improving, over the truth."""

from types import SimpleNamespace

import numpy as np

from cp_engine.problems import PLANTED_RANK
from cp_engine.store.film import FilmSpec
from cp_engine.store.substances import Status
from cp_engine.support.notation import percent
from swampwatch.common.curves import decades, error_axis, sweep_axis
from swampwatch.common.fit_picture import reel_of
from swampwatch.figure.marks import Dots, Line
from swampwatch.figure.plot import Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, what_works
from swampwatch.story.computing.mixture import NEAR, TENSOR
from swampwatch.story.computing.what_works import SETTING
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    arrays = {name: getattr(found, name) for name in ("errors", "sweeps", "sizes", "factors")}
    film = FilmSpec(SETTING, TENSOR, PLANTED_RANK, int(found.start)).result(arrays)
    reel, errors, pause = reel_of(film), film.errors[film.sweeps - 1], film.frame_at(int(found.pause))
    link, positions = example.explore_link(SETTING, run=int(found.start) + 1), []
    for sweep, error, statuses in zip(film.sweeps.tolist(), errors.tolist(), reel.statuses):
        caption = _caption(error, statuses, errors[pause], errors[-1])
        marks = {"error": [Dots(sweep, error, name="now")]}
        positions.append(Position(str(sweep), f"sweep {sweep:,}", caption, marks, head=sweep, link=link))
    line = Line(film.sweeps, errors, name="the run", timed=True, width="thick")
    panels = {"error": Plot(sweep_axis(film.sweeps[-1]), error_axis(*decades(errors)), [line])}
    facts = {"pause": int(film.sweeps[pause]), "error": errors[pause], "fall": errors[pause] / errors[-1]}
    named = {"": pause, "pause": pause, "end": len(positions) - 1}
    setting = example.described(SETTING, "noise", "cosine", "spread")
    return Scene(panels, positions, named, setting, facts, {"reel": reel.data})


def _caption(error: float, statuses: np.ndarray, level: float, lowest: float) -> str:
    if error > NEAR * level:
        return "The fit began from a random guess, and its error is falling."
    if statuses.max() == Status.FOUND and error < NEAR * lowest:
        return f"Now it has finished. All three lines lie on their shapes, and only noise is left: {percent(error)}."
    if error < level / NEAR:
        return "It had not finished. A line is moving onto the faint substance, and the error is falling again."
    return f"It has stopped improving, at an error of {percent(error)}. Is it finished?"


FIGURE = Figure(
    "Is it finished?", (StorySpec(what_works.opening),), scene, dial="Sweep", plays="Keep going", elsewhere="Explore"
)
