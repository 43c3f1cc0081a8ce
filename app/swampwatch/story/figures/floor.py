"""A floor: four terms on three, under noise."""

from types import SimpleNamespace

import numpy as np

from cp_engine.problems import PLANTED_RANK
from cp_engine.support.notation import counted, percent, power
from cp_engine.trace import DEFAULT_CAP, log_spaced
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Area, Bars, Dots, Guide, Label, Line
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.figure import Figure

_PAUSE = 300
"""A lesson can hold back the floor's curve past this sweep."""


def scene(found: SimpleNamespace, sizes: SimpleNamespace) -> Scene:
    rule, positions = mixture.RULE, []
    for place, (noise, errors, stop) in enumerate(zip(mixture.FLOOR_NOISES, found.errors, found.stops.tolist())):
        last = int(np.isfinite(errors).sum())
        pause, at_stop = min(_PAUSE, last), errors[stop - 1]
        drawn = np.union1d(log_spaced(last, 120), [stop, pause])
        early, late = drawn[drawn <= pause], drawn[drawn >= pause]
        marks = [
            Guide(ANY, noise, "grey", "noise level", text="noise", width="thin", dashed=True),
            Line(early, errors[early - 1], name="the run", width="thick"),
            Line(late, errors[late - 1], name="the run", tag="ahead", width="thick"),
            Dots(stop, at_stop, "good", "the stop", tag="window"),
            Label(stop, at_stop, "good", tag="window", text="the window test stops here"),
            Label(last, errors[last - 1], tag="ahead", text="still creeping down" if last == DEFAULT_CAP else "frozen"),
        ]
        gain = 1 - errors[last - 1] / at_stop
        caption = (
            f"The window test stops this fit at sweep {stop}, with an error of {percent(at_stop, 3)}. "
            f"Another {counted(last - stop, 'sweep')} lower that by only {percent(gain)}."
        )
        facts = {
            "noise": noise, "stop": stop, "last": last, "gain": gain, "endless": int(found.endless[place]),
            "level": int(found.level[place]), "last_change": abs(errors[last - 2] - errors[last - 1]),
            "sizes": sizes.fitted[place].tolist(), "true_sizes": sizes.true[place].tolist(),
            "smallest": float(sizes.fitted[place, -1]),
        }  # fmt: skip
        link = example.explore_link(mixture.MILD, noise=noise, rank=PLANTED_RANK + 1)
        panels = {"error": Plot(sweep_axis(), error_axis(3e-4), marks), "window": _close_up(errors, stop)}
        panels["sizes"] = _sizes(sizes.fitted[place], sizes.true[place], 1.15 * sizes.fitted.max())
        positions.append(Position(as_text(noise), percent(noise), caption, panels=panels, link=link, facts=facts))
    opening = mixture.FLOOR_NOISES.index(0.01)
    facts = {**positions[opening].facts, "many": mixture.MANY, "near": mixture.NEAR - 1, "pause": _PAUSE}
    facts |= {"delta": rule.delta, "window": rule.window, "cap": DEFAULT_CAP}
    return Scene(
        {}, positions, {"": opening}, f"four terms on {example.described(mixture.MILD, 'cosine', 'spread')}", facts
    )


def _sizes(fitted: np.ndarray, true: np.ndarray, top: float) -> Plot:
    terms = np.arange(1, len(fitted) + 1)
    marks = [
        Bars(terms, fitted, "ink", "fitted", dodge=(0, 2)),
        Bars(terms[:-1], true, "grey", "true", dodge=(1, 2)),
        Label(terms[-1] - 0.2, fitted[-1], text="fitted"),
        Label(terms[0] + 0.4, true[0], "grey", text="true", side="right"),
    ]
    return Plot(
        Axis("term", (0.5, 4.5), ticks=terms.tolist(), shows="ticks"), Axis("size", (0, top), shows="ticks"), marks
    )


def _close_up(errors: np.ndarray, stop: int) -> Plot:
    """The test as a box: it fires when the curve stays inside from its left edge to its right."""
    rule, low = mixture.RULE, errors[stop - 1]
    first, height = stop - rule.window, rule.delta * low
    sweeps = np.arange(max(1, first - 4), stop + 7)
    ticks = {level: percent(level, 3) for level in (low, low + height)}
    box = [first, stop, stop, first, first], [low, low, low + height, low + height, low]
    marks = [
        Area(*box, "good"),
        Line(*box, "good", width="thin"),
        Line(sweeps, errors[sweeps - 1], name="the run", width="thick"),
        Dots(stop, low, "good", "the stop"),
        Label(first + rule.window / 2, low, "good", text=counted(rule.window, "sweep"), side="below"),
        Label(stop, low + 0.6 * height, "good", text=f"δ = {power(rule.delta)}", side="right"),
    ]
    y = Axis("error", (low - 1.2 * height, low + 3 * height), ticks=ticks, shows="ticks")
    return Plot(Axis("sweep", (sweeps[0], sweeps[-1]), ticks=(first, stop)), y, marks)


FIGURE = Figure(
    "A floor", (StorySpec(mixture.spare_term), StorySpec(mixture.spare_sizes)), scene, dial="Noise", elsewhere="Explore"
)
