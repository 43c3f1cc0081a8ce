"""The wall: a plane of 2×2×2 targets, each with the two-term fit that it gets."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import number, percent
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Area, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.figure.steering import Spots, Steered, Track
from swampwatch.shell.state import as_text
from swampwatch.story.computing import StorySpec, boundary
from swampwatch.story.computing.boundary import PRODUCTS, SUMS, WALL_CAP
from swampwatch.story.computing.mixture import ARRIVED
from swampwatch.story.figure import Figure

_BANDS = (30, 100, 300, 1000)
"""The plane gets darker past each of these numbers of sweeps."""
_S = Axis("s", (SUMS[0] - 0.08, SUMS[-1] + 0.08), ticks=range(-2, 3))
_P = Axis("p", (PRODUCTS[0] - 0.05, PRODUCTS[1] + 0.05), ticks=(-1, 0, 1))
_REAL = Axis("real part", (-2.6, 2.6), ticks=(), shows="grid")
_IMAGINARY = Axis("imaginary part", (-1.4, 1.4), ticks=(), shows="grid")
_NAMED = {"": "0.3,-0.6", "far": "0.3,-0.6", "near": "0.3,-0.0175", "inside": "0.3,0.1225"}


def scene(found: SimpleNamespace, cubes: SimpleNamespace) -> Scene:
    targets, arrivals = found.targets, found.arrivals
    positions = [Position(f"{as_text(s)},{as_text(p)}", "", "") for s, p, _ in targets.tolist()]
    lengths = np.where(arrivals, np.searchsorted(found.sweeps, arrivals) + 1, len(found.sweeps))
    steered = Steered(
        "plane",
        "target",
        found.sweeps,
        [run[:, :length] for run, length in zip(found.runs, lengths)],
        [
            _caption(depth, int(arrival), run) + ("" if _is_in_view(*run[:2, -1]) else " It ends off this map.")
            for (*_, depth), arrival, run in zip(targets, arrivals, found.runs)
        ],
        [
            Track("plane", 0, 1, Dots((), (), "ink", "the fit", size="small")),
            Track("plane", 0, 1, Dots((), (), "ink", "its end"), only_last=True),
            Track("error", None, 2, Line((), (), "ink", "the run", width="thick")),
            Track("term", None, 3, Line((), (), "ink", "the run", width="thick")),
        ],
        logs=(2, 3),
        spots=[Spots("eigenvalues", _eigenvalues(targets), Dots((), (), "ink", "an eigenvalue"))],
    )
    panels = {
        "plane": _plane(targets, arrivals),
        "eigenvalues": Plot(_REAL, _IMAGINARY, [Guide(ANY, 0, "grey", text="the real line", width="thin")]),
        "error": Plot(sweep_axis(WALL_CAP), error_axis(ARRIVED)),
        "term": Plot(sweep_axis(WALL_CAP), Axis("largest term ÷ data", (0.3, 150), True, shows="ticks")),
    }
    named = {name: Scene({}, positions, {}, "").place(value) for name, value in _NAMED.items()}
    inside = found.runs[named["inside"]]
    facts = {
        "far": int(arrivals[named["far"]]), "near": int(arrivals[named["near"]]), "cap": WALL_CAP, "arrived": ARRIVED,
        "inside_error": inside[2, -1], "inside_term": inside[3, -1],
        "cubes": boundary.CUBES, "outside": int(cubes.outside),
        "growth": inside[3, -1] / np.interp(WALL_CAP / 10, found.sweeps, inside[3]),
    }  # fmt: skip
    return Scene(panels, positions, named, "two terms on a 2×2×2 target", facts, {"steered": steered.data})


def _eigenvalues(targets: np.ndarray) -> np.ndarray:
    """Return those of each target's second slice, by target, real or imaginary part, and eigenvalue."""
    values = np.linalg.eigvals([boundary.wall_tensor(s, p)[:, :, 1] for s, p, _ in targets])
    return np.stack([values.real, values.imag], axis=1)


def _plane(targets: np.ndarray, arrivals: np.ndarray) -> Plot:
    sums, top = np.array(SUMS), PRODUCTS[1]
    curve = np.linspace(sums[0], sums[-1], 81)
    marks: list[Mark] = [
        Area([*curve, curve[-1], curve[0], curve[0]], [*curve**2 / 4, top, top, curve[0] ** 2 / 4], "swamp")
    ]
    for band in _BANDS:
        edge = [_edge(targets, arrivals, s, band) for s in SUMS]
        marks.append(
            Area([*sums, *sums[::-1], sums[0]], [*sums**2 / 4, *edge[::-1], sums[0] ** 2 / 4], "good", faint=True)
        )
    marks += [
        Line(curve, curve**2 / 4, "swamp", "the wall", width="thick"),
        Label(0, 1.2, "swamp", text="two terms cannot make these"),
        Label(-1.55, 0.6, "swamp", text="the wall", side="right"),
        Label(-1.1, -0.85, "good", text="two terms fit exactly"),
    ]
    return Plot(_S, _P, marks)


def _is_in_view(s: float, p: float) -> bool:
    return _S.range[0] <= s <= _S.range[1] and _P.range[0] <= p <= _P.range[1]


def _edge(targets: np.ndarray, arrivals: np.ndarray, s: float, sweeps: int) -> float:
    """Going down from the wall at this s, the first p whose fit takes no more than so many sweeps."""
    quick = (targets[:, 0] == s) & (targets[:, 2] < 0) & (arrivals > 0) & (arrivals <= sweeps)
    return float(targets[quick, 1].max(initial=PRODUCTS[0] - 1))


def _caption(depth: float, arrival: int, run: np.ndarray) -> str:
    error, term = percent(run[2, -1]), number(run[3, -1])
    if arrival:
        return f"Below the wall, the fit reaches its target. The error passes {percent(ARRIVED)} at sweep {arrival:,}."
    if depth < 0:
        return f"Below the wall an exact fit exists, but this close to it the error is still {error} at the end."
    where = "On the wall, the fit comes ever closer" if depth == 0 else "Beyond the wall, the fit is stuck at the edge"
    return f"{where}. Its error ends at {error}, and its largest term has grown to {term} times the data."


FIGURE = Figure(
    "The wall: swamps are not rare",
    (StorySpec(boundary.wall), StorySpec(boundary.random_cubes)),
    scene,
    dragged="target",
)
