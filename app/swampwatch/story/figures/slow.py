"""A slow fit: the cosine sets the slope, and the spread sets the wait."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import number
from swampwatch.common.curves import error_axis
from swampwatch.figure.marks import Label, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.computing.mixture import ARRIVED, COSINES, SLOW_SPREADS, SLOW_SWEEPS
from swampwatch.story.figure import Figure

_AXIS = 1500
"""Sweeps. Most cosines share this axis, so that their slopes can be compared."""
_CASES: tuple[tuple[str, Tone], ...] = (("equal substances", "ink"), ("one faint substance", "four"))


def scene(found: SimpleNamespace) -> Scene:
    positions = []
    for place, (cosine, predicted) in enumerate(zip(COSINES, found.predicted.tolist())):
        runs = zip(_CASES, found.errors[place], found.ends[place])
        marks = [mark for case, errors, end in runs for mark in _run(*case, errors, end, predicted)]
        equal, weak = found.tenfold[place, :, 0].tolist()
        caption = (
            f"At a cosine of {cosine:g}, theory gives {number(predicted, 3)} sweeps for each tenfold fall. The last "
            f"fall takes {number(equal, 3)} with equal substances, and {number(weak, 3)} with a faint one."
        )
        x = Axis("sweep", (0, longest := max(_AXIS, 1.15 * found.ends[place, :, 0].max())))
        caption += " The axis is longer here, to hold both." * bool(longest > _AXIS)
        panels = {"a": example.true_vectors(found.true[place], 0)["a"], "error": Plot(x, error_axis(ARRIVED), marks)}
        facts = {"equal": f"{found.ends[place, 0, 0]:,.0f}", "cosine": cosine, "predicted": predicted}
        facts |= {"tenfold": [equal, weak], "slope_ratio": weak / equal}
        link = example.explore_link(mixture.WEAK, cosine=cosine, spread=SLOW_SPREADS[1], slope=1)
        positions.append(Position(as_text(cosine), as_text(cosine), caption, panels=panels, link=link, facts=facts))
    ends = {"lowest": COSINES[0], "highest": COSINES[-1], "spread": SLOW_SPREADS[1]}
    sweeps = {"quickest": positions[0].facts["equal"], "slowest": positions[-1].facts["equal"]}
    return Scene({}, positions, {"": COSINES.index(0.7)}, example.described(mixture.WEAK), {**ends, **sweeps})


def _run(name: str, tone: Tone, errors: np.ndarray, end: np.ndarray, tenfold: float) -> list[Mark]:
    """Theory gives the slope, and the run's arrival the place."""
    kept = errors[end[0] > SLOW_SWEEPS]
    tag, at = "equal" if tone == "ink" else "weak", np.flatnonzero(kept > 30 * ARRIVED)[-1]
    law = np.array([max(0, end[0] + tenfold * np.log10(end[1])), end[0]])
    return [
        Line(law, end[1] * 10 ** ((end[0] - law) / tenfold), "theory", f"theory, {name}", tag="theory", width="band"),
        Line([*SLOW_SWEEPS[: len(kept)], end[0]], [*kept, end[1]], tone, name, tag=tag),
        Label(SLOW_SWEEPS[at], errors[at], tone, tag=tag, text=name, side="right"),
    ]


FIGURE = Figure("How slow?", (StorySpec(mixture.alike_terms),), scene, dial="Cosine", elsewhere="Explore")
