"""Why a plateau waits: all three terms are caught in the plane of the strong substances."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import percent
from cp_engine.trace import DEFAULT_CAP
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import Area, Dots, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture, waiting
from swampwatch.story.figure import Figure

_NAMES = ("strong", "middle", "faint")
_IN_THE_PLANE, _ON_THE_STAR = 5, 3
"""Degrees within which a ring is drawn touching the band, and on top of a star."""
_ACROSS = Axis("direction within the plane", (-92, 92), ticks=())
_UP = Axis("angle out of the plane", (-24, 95), ticks={angle: f"{angle}°" for angle in (0, 30, 60, 90)})


def scene(found: SimpleNamespace, counts: SimpleNamespace) -> Scene:
    """A position's value is its take, which is 1 with the third term freed, and then its sweep."""
    stop, positions = int(found.stop), []
    for take, rows in enumerate((found.plain, found.freed)):
        before = found.plain[found.plain[:, 0] < rows[0, 0]]
        for place, (sweep, error) in enumerate(rows[:, :2].tolist()):
            so_far = np.concatenate([before, rows[: place + 1]])
            angles = so_far[:, 2:].reshape(len(so_far), -1, 2)
            marks = {
                "directions": _rings(angles[so_far[:, 0] >= min(stop, sweep)], take),
                "error": [
                    Line(so_far[:, 0], so_far[:, 1], name="the run", width="thick"),
                    Dots(sweep, error, name="now"),
                ],
            }
            caption = f"{_caption(angles[-1], found.true, sweep < stop)} The error is {percent(error)}."
            positions.append(Position(f"{take},{sweep:.0f}", f"sweep {sweep:,.0f}", caption, marks))
    left, right = _ACROSS.range
    plane: list[Mark] = [
        Area([left, right, right, left, left], [-2, -2, 2, 2, -2], "grey", tag="plane"),
        Label(left + 30, -2, "grey", tag="plane", text="the plane of the two strong substances", side="below"),
    ]
    for (x, y), name, tone in zip(found.true, _NAMES, example.TONES):
        plane += [Dots(x, y, tone, name, tag="true", shape="star"), Label(x, y + 4, tone, tag="true", text=name)]
    sweeps, errors = found.plain[:, :2].T
    ahead = Line(sweeps, errors, "grey", "left running", tag="ahead", width="thin", faint=True)
    panels = {
        "directions": Plot(_ACROSS, _UP, plane),
        "error": Plot(sweep_axis(found.plain[-1, 0]), error_axis(waiting.SHOWN / 2), [ahead]),
    }
    plain, last = len(found.plain), len(positions) - 1
    at_stop = found.plain[:, 0].tolist().index(stop)
    named = {"": at_stop, "stop": at_stop, "end": plain - 1, "free": plain, "freed": last}
    facts = {name: int(count) for name, count in vars(counts).items()}
    facts |= {"stop": stop, "many": mixture.MANY, "soon": waiting.SOON, "cap": DEFAULT_CAP}
    facts |= {"arrives": int(found.plain[-1, 0]), "freed_arrives": int(found.freed[-1, 0])}
    setting = example.described(mixture.WEAK, "cosine", "spread")
    return Scene(panels, positions, named, setting, facts, {"takes": [[0, plain - 1], [plain, last]]})


def _rings(angles: np.ndarray, is_freed: int) -> list[Mark]:
    """Return a ring for each term, with its trail. Freeing a term puts them in another order, so those have none."""
    marks: list[Mark] = []
    for number, (across, up) in enumerate(angles.transpose(1, 2, 0).round(1), 1):
        if not is_freed:
            marks.append(Dots(across, up, "grey", tag="fitted", size="tiny"))
        if np.isfinite(up[-1]):
            marks.append(Dots(across[-1], up[-1], name=f"term {number}", tag="fitted", size="large", hollow=True))
    return marks


def _caption(angles: np.ndarray, true: np.ndarray, is_early: bool) -> str:
    if np.isnan(angles).any():
        return "The smallest term is taken out, and the other two take over the strong substances."
    if np.linalg.norm(angles[:, None] - true, axis=2).min(axis=0).max() < _ON_THE_STAR:
        return "Each term has found its own substance."
    if angles[:, 1].max() < _IN_THE_PLANE:
        return "All three terms are caught in the plane."
    return "The terms are falling into the plane." if is_early else "One term is out of the plane, and on its way."


FIGURE = Figure(
    "Why a plateau waits",
    (StorySpec(waiting.directions), StorySpec(waiting.ways_out)),
    scene,
    dial="Sweep",
    plays="Play",
    switch="Free the third term",
)
