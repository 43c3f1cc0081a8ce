"""A swamp's two power laws, and where they put the window test's stop."""

from types import SimpleNamespace

import numpy as np

from cp_engine.rules.window import Window
from cp_engine.support.notation import power
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story.computing import StorySpec, valley
from swampwatch.story.figure import Figure


def scene(found: SimpleNamespace) -> Scene:
    sweeps, (errors, terms, elasticities), positions = found.sweeps, found.columns, []
    for delta, stop in zip(valley.DELTAS, found.stops.tolist()):
        predicted, error = round(Window.window / (2 * delta)), errors[np.searchsorted(sweeps, stop)]
        marks = [
            Guide(predicted, ANY, "theory", "the predicted stop", tag="stop", width="thin", dashed=True),
            Dots(stop, error, "bad", "the stop", tag="stop", shape="inverted_triangle"),
            Label(stop, error, "bad", tag="stop", text="the window test stops here"),
        ]
        caption = f"With δ at {power(delta)}, theory puts the stop at sweep {predicted:,}. It comes at {stop:,}."
        facts = {"delta": delta, "stop": stop, "predicted": predicted}
        positions.append(Position(as_text(delta), power(delta), caption, {"error": marks}, facts=facts))
    x, half = sweep_axis(valley.LONG_CAP), Guide(ANY, 0.5, "theory", "theory", tag="theory", text="½", width="band")
    panels = {
        "error": Plot(x, error_axis(1e-3), _beside_law(sweeps, errors, -1 / 2, "slope −½")),
        "term": Plot(
            x, Axis("largest term ÷ data", (0.5, 10), True, shows="ticks"), _beside_law(sweeps, terms, 1 / 4, "slope ¼")
        ),
        "elasticity": Plot(
            x,
            Axis("elasticity", (0, 0.75), ticks=(0, 0.25, 0.5), shows="ticks"),
            [half, Line(sweeps, elasticities, "swamp", "the run", width="thick")],
        ),
    }
    facts = {"window": Window.window, "elasticity": elasticities[-1]}
    return Scene(panels, positions, {"": valley.DELTAS.index(0.01)}, "the valley at d = 0", facts)


def _beside_law(sweeps: np.ndarray, values: np.ndarray, power: float, words: str) -> list[Mark]:
    """Theory gives the slope, and the run's last point the height."""
    law, early = values[-1] * (sweeps / sweeps[-1]) ** power, np.searchsorted(sweeps, 8)
    return [
        Line(sweeps, law, "theory", "theory", tag="theory", width="band"),
        Line(sweeps, values, "swamp", "the run"),
        Label(sweeps[early], law[early], "theory", tag="theory", text=words, side="above" if power < 0 else "right"),
    ]


FIGURE = Figure("How fast a swamp sinks", (StorySpec(valley.power_laws),), scene, dial="δ", folded=True)
