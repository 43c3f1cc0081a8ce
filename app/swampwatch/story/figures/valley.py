"""The valley: a true error landscape. The browser runs ALS on it from wherever the reader puts the start."""

from types import SimpleNamespace

import numpy as np
from contourpy import contour_generator

from cp_engine.support.notation import number, percent
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import Area, Dots, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story.computing import StorySpec, valley
from swampwatch.story.computing.mixture import ARRIVED
from swampwatch.story.figure import Figure

LEVELS = (0.7, 0.55, 0.4, 0.28, 0.19, 0.125, 0.08, 0.05, 0.03, 0.018)
"""The map gets darker below each of these errors."""
_DEEP = 0.1
"""Below this error the shades are stronger, so that the lowest ground stands out."""


def scene(found: SimpleNamespace) -> Scene:
    positions = []
    for d, heights, pit, tenfold, lowest in zip(
        valley.CORNERS, found.heights, found.pits.tolist(), found.tenfold.tolist(), found.lowest.tolist()
    ):
        marks: list[Mark] = [*_bands(found.angles, heights)]
        if pit:
            marks += [
                Dots((pit, -pit), (-pit, pit), "ink", "an exact fit", tag="pits", shape="star", hollow=True),
                Label(-pit, pit, tag="pits", text="an exact fit"),
            ]
            caption = (
                f"The two stars are the same exact fit, with its terms swapped. Near them, each tenfold fall of the "
                f"error takes {number(tenfold)} sweeps."
            )
        else:
            limit = "zero" if d == 0 else percent(lowest)
            caption = f"There is no best fit. The error creeps towards {limit} only as the terms grow and become alike."
        facts = {"d": d, "tenfold": tenfold, "lowest": lowest}
        positions.append(Position(as_text(d), number(d), caption, {"ground": marks}, facts=facts))
    positions.reverse()  # so that d rises to the right
    diagonal = [
        Line((-1, 1), (-1, 1), "swamp", width="thin", dashed=True),
        Label(-0.62, -0.62, "swamp", text="the terms are the same", side="right"),
    ]
    first, second = (Axis(f"angle of term {term}, in radians", (-1, 1), ticks=(-1, 0, 1)) for term in (1, 2))
    panels = {
        "ground": Plot(first, second, diagonal),
        "error": Plot(sweep_axis(valley.CAP), error_axis(ARRIVED)),
        "term": Plot(sweep_axis(valley.CAP), Axis("largest term ÷ data", (0.3, 30), True, shows="ticks")),
    }
    named = {name: valley.CORNERS[::-1].index(d) for name, d in (("", 0.09), ("narrow", 0.02), ("swamp", 0))}
    run = {"start": valley.START, "cap": valley.CAP, "arrived": ARRIVED}
    return Scene(panels, positions, named, "two terms on a 2×2×2 target", {}, {"valley": run})


def _bands(angles: np.ndarray, heights: np.ndarray) -> list[Area]:
    """Each covers all that lies below its level, so that they darken as they pile up."""
    contours = contour_generator(angles[0], angles[1], heights, fill_type="OuterOffset")
    gap, bands = [[np.nan, np.nan]], []
    for level in LEVELS:
        rings = [ring for points, ends in zip(*contours.filled(-1, level)) for ring in np.split(points, ends[1:-1])]
        if rings:
            outline = np.vstack([*(part for ring in rings for part in (ring, gap)), rings[0][0]]).round(3)
            bands.append(Area(outline[:, 0], outline[:, 1], "four", faint=level > _DEEP))
    return bands


FIGURE = Figure("Why a fit is slow", (StorySpec(valley.landscapes),), scene, dial="d")
