"""A measured swamp: two terms of a fit to cells' responses become mirror images, and grow."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import number, percent
from swampwatch.common.curves import sweep_axis
from swampwatch.figure.marks import ANY, SERIES, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story.computing import StorySpec, measured
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    stop, kinds, positions = found.sweeps.tolist().index(int(found.stop)), np.arange(1, len(found.names) + 1), []
    for sweep, error, largest, means in zip(found.sweeps.tolist(), found.errors.tolist(), found.largest, found.means):
        lines: list[Mark] = [
            Line(kinds, mean, SERIES[term][0], f"term {term + 1}", shape="circle") for term, mean in enumerate(means.T)
        ]
        caption = f"The error is {percent(error, 4)}, and the largest term is {number(largest)} times the data's size."
        marks: dict[str, list[Mark]] = {"means": lines, "error": [Dots(sweep, error, name="now")]}
        positions.append(Position(str(sweep), f"sweep {sweep:,}", caption, marks, head=sweep))
    errors = [
        Line(found.sweeps, found.errors, "swamp", "the run", timed=True, width="thick"),
        Dots(found.sweeps[stop], found.errors[stop], "bad", "the stop", shape="inverted_triangle"),
        Label(found.sweeps[stop], found.errors[stop], text="the window test stops here"),
    ]
    shares = Axis("error", (0, 0.5), ticks={share: percent(share) for share in (0, 0.25, 0.5)}, shows="ticks")
    reach = 1.1 * float(np.abs(found.means).max())
    top = Guide(ANY, 1, "grey", text="the largest measured response", side="above", width="thin", dashed=True)
    panels = {
        "error": Plot(sweep_axis(measured.CELLS_CAP), shares, errors),
        "means": Plot(
            Axis("kind of cell", (0.5, len(kinds) + 0.5), ticks=kinds.tolist()),
            Axis("mean response", (-reach, reach), shows="ticks"),
            [top],
        ),
    }
    facts = {
        "kinds": len(kinds), "drugs": int(found.shape[0]), "rank": measured.CELLS_RANK, "stop": int(found.stop),
        "starts": measured.STARTS, "growing": int((found.growth > 2).sum()), "regime": str(found.regime),
        "sound": [int(rank) for rank in found.ranks[found.regimes != "boundary"]],
        "diverging": [int(rank) for rank in found.ranks[found.regimes == "boundary"]],
        "is_cured_nonnegative": bool(found.nonnegative_regime != "boundary"),
        "growth": float(found.largest[-1] / found.largest[stop]),
    }  # fmt: skip
    named = {"": stop, "stop": stop, "end": len(positions) - 1}
    return Scene(panels, positions, named, "our fit of the IL-2 data of Orcutt-Jahns et al. (2021)", facts)


FIGURE = Figure("A swamp in real data", (StorySpec(measured.cells),), scene, dial="Sweep", plays="Keep going")
