"""A stopped fit of a measured reaction has a jump in time, which comes from the way that ALS fills holes."""

from types import SimpleNamespace

import numpy as np

from cp_engine.support.notation import percent
from swampwatch.common.curves import sweep_axis
from swampwatch.figure.marks import ANY, SERIES, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story.computing import StorySpec, measured
from swampwatch.story.figure import Figure

_JUMP = 5
"""A kink that is so many times as sharp as any in the best fit shows as a jump."""
_SAME_CURVES = 0.02
"""Curves of length 1 that are nearer than this lie on top of each other in the chart."""


def scene(found: SimpleNamespace) -> Scene:
    stop, allowed = found.sweeps.tolist().index(int(found.stop)), _JUMP * _kinks(found.best_curves).max()
    jump_at, positions = float(found.minutes[1:-1][_kinks(found.curves[stop]).max(axis=0).argmax()]), []
    for sweep, error, curves in zip(found.sweeps.tolist(), found.errors.tolist(), found.curves):
        marks: dict[str, list[Mark]] = {
            "curves": _lines(found.minutes, curves),
            "error": [Dots(sweep, error, name="now")],
        }
        if _kinks(curves).max() > allowed:
            words = "and the curves have a sudden jump"
        elif np.linalg.norm(curves - found.best_curves, axis=1).max() < _SAME_CURVES:
            words = "and the curves are the best fit's. It has finished"
        else:
            words = "and the curves have no jump, but are not yet the best fit's"
        caption = f"The error is {percent(error, 3)}, {words}."
        positions.append(Position(str(sweep), f"sweep {sweep:,}", caption, marks, head=sweep))
    later = found.curves[stop:]
    time = Axis("minutes", (0, float(found.minutes[-1])))
    glow = Axis("loading", (1.05 * float(later.min()), 1.05 * float(later.max())), ticks=(0,), shows="ticks")
    errors = [
        Guide(ANY, float(found.best_error), "theory", "the best fit", text="the best fit", width="thin", dashed=True),
        Line(found.sweeps, found.errors, name="the run", timed=True, width="thick"),
        Dots(found.sweeps[stop], found.errors[stop], "bad", "the stop", shape="inverted_triangle"),
        Label(found.sweeps[stop], found.errors[stop], text="the window test stops here"),
    ]
    shares = Axis("error", (0.02, 0.06), ticks={share: percent(share) for share in (0.02, 0.04, 0.06)}, shows="ticks")
    panels = {
        "error": Plot(sweep_axis(measured.REACTION_CAP), shares, errors),
        "curves": Plot(time, glow),
        "best": Plot(time, glow, _lines(found.minutes, found.best_curves)),
    }
    facts = {
        "samples": int(found.shape[0]), "minutes": float(found.minutes[-1]), "rank": measured.REACTION_RANK,
        "stop": int(found.stop), "jump_at": jump_at, "excess": float(found.errors[stop] / found.best_error),
        "starts": measured.STARTS, "jumping": int((_kinks(found.stop_curves).max(axis=(1, 2)) > allowed).sum()),
        "breaks_at": float(found.breaks_at),
        "jumping_without": int((_kinks(found.unbroken_curves).max(axis=(1, 2)) > allowed).sum()),
        "jumping_observed": int((_kinks(found.observed_curves).max(axis=(1, 2)) > allowed).sum()),
        "unlike_observed": int(found.is_unlike_observed.sum()),
        "unlike": int(found.is_unlike.sum()), "times": _JUMP,
        "last_kink": float(_kinks(found.curves[-1]).max() / _kinks(found.curves[stop]).max()),
    }  # fmt: skip
    named = {"": stop, "stop": stop, "end": len(positions) - 1}
    return Scene(panels, positions, named, "our fit of the reaction data of Nikolajsen et al. (2003), seed 0", facts)


def _kinks(curves: np.ndarray) -> np.ndarray:
    """Return how sharply each curve bends at each moment but its first and last."""
    return np.abs(np.diff(curves, 2))


def _lines(minutes: np.ndarray, curves: np.ndarray) -> list[Mark]:
    return [Line(minutes, curve, SERIES[term][0], f"term {term + 1}") for term, curve in enumerate(curves)]


FIGURE = Figure(
    "A trap in data with holes", (StorySpec(measured.reaction),), scene, dial="Sweep", plays="Keep going", folded=True
)
