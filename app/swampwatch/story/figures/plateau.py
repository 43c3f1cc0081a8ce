"""The plateau: the curves and the residual through one run."""

from types import SimpleNamespace

import numpy as np

from cp_engine.rules.ratio import WORTHWHILE
from cp_engine.store.substances import NOBODY, substances_of
from cp_engine.tensors import term_cosines
from cp_engine.trace import DEFAULT_CAP, log_spaced
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.common.peaks import term_curves, true_curves
from swampwatch.figure.marks import ANY, Area, Dots, Guide, Label, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Cube, Plot, face_peak
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.example import TONES
from swampwatch.story.figure import Figure

_FOUND = 0.95
"""The cosine between a fitted term and a true one, from which the picture shows them as the same."""
_PROBLEM = mixture.WEAK.problem(mixture.TENSOR)


def scene(found: SimpleNamespace) -> Scene:
    errors, stop, two_terms = found.errors, int(found.stop), float(found.two_terms)
    last, drawn = len(errors), np.union1d(log_spaced(len(errors), 160), found.sweeps)
    true_terms = example.terms(np.ones(len(TONES)), found.true)
    positions, found_at, scale = [], [], np.linalg.norm(found.tensor)
    for sweep, weights, factors in zip(found.sweeps.tolist(), found.weights, found.factors):
        terms, error = example.terms(weights, factors), float(errors[sweep - 1])
        residual = found.tensor - sum(terms)
        cubes = {"residual": Cube(residual, max(face_peak(true_terms[-1]), face_peak(residual)), TONES[-1])}
        marks: dict[str, list[Mark]] = {
            "a": _lines(weights / scale, factors),
            "error": [Dots(sweep, error, name="now")],
        }
        likeness = float(np.abs(term_cosines(list(found.true), list(factors))[-1]).max())
        found_at += [sweep] if likeness > _FOUND else []
        caption, link = _caption(error, two_terms, likeness), example.explore_link(mixture.WEAK)
        positions.append(Position(str(sweep), f"sweep {sweep:,}", caption, marks, panels=cubes, head=sweep, link=link))
    is_on_show = found.sweeps >= stop
    lines = term_curves(_PROBLEM, found.weights[is_on_show] / scale, found.factors[is_on_show])
    curves = [
        Guide(
            ANY,
            two_terms,
            "theory",
            "two terms",
            tag="two-terms",
            text="the best two-term fit",
            width="thin",
            dashed=True,
        ),
        Line(drawn, errors[drawn - 1], "grey", "left running", tag="ahead", faint=True),
        Line(drawn, errors[drawn - 1], name="the run", timed=True, width="thick"),
        Dots(stop, errors[stop - 1], "bad", "the stop", shape="inverted_triangle"),
        Label(stop, errors[stop - 1], text="the window test stops here"),
    ]
    panels: dict[str, Plot | Cube] = {
        "a": _truth(lines.min(), lines.max()),
        "error": Plot(sweep_axis(1.1 * last), error_axis(mixture.ARRIVED / 2), curves),
    }
    facts = {
        "stop": stop, "stop_error": errors[stop - 1], "fall": errors[stop - 1] / errors[-1],
        "leaves": min(found_at), "spread": mixture.WEAK.spread, "cap": DEFAULT_CAP,
        "many": mixture.MANY, "early": int(found.early), "level": int(found.level), "stuck": int(found.stuck),
        "near": mixture.NEAR - 1,
    }  # fmt: skip
    at_stop = found.sweeps.tolist().index(stop)
    named = {"": at_stop, "stop": at_stop, "end": len(positions) - 1}
    return Scene(panels, positions, named, example.described(mixture.WEAK, "cosine", "spread"), facts)


def _truth(low: float, high: float) -> Plot:
    """Return the true terms to scale, on an axis that also holds these values."""
    curves, places = true_curves(_PROBLEM), np.arange(1, _PROBLEM.size + 1)
    shapes = [
        Area(places, curve, tone, f"true term {number}", tag="true", smooth=True)
        for number, (curve, tone) in enumerate(zip(curves, TONES), 1)
    ]
    y = Axis("value", (1.1 * min(low, 0), 1.05 * max(high, curves.max())), ticks=(), shows="grid")
    return Plot(Axis("entry", (1, places[-1]), ticks=(), shows="grid"), y, shapes)


def _lines(sizes: np.ndarray, factors: np.ndarray) -> list[Mark]:
    """A line takes a substance's colour only while it is like that substance."""
    places, lines = np.arange(1, _PROBLEM.size + 1), list[Mark]()
    owners = substances_of(_PROBLEM).owners(sizes, factors)
    for number, (curve, owner) in enumerate(zip(term_curves(_PROBLEM, sizes, factors), owners), 1):
        tone: Tone = "grey" if owner == NOBODY else TONES[owner]
        lines.append(Line(places, curve.round(3), tone, f"term {number}", tag="fitted", smooth=True))
    return lines


def _caption(error: float, two_terms: float, likeness: float) -> str:
    """`likeness` is the cosine between the weak term and the fitted term that is most like it."""
    if error < mixture.ARRIVED:
        return "All three lines lie on their true shapes, and the residual is empty. The fit has really finished."
    if likeness > _FOUND:
        return "The faint substance has been found. It is draining out of the residual, and the error is falling fast."
    if error > mixture.NEAR * two_terms:
        return "The fit is still finding the two strong substances."
    if error > WORTHWHILE * two_terms:
        return "This is the plateau. No line lies on the gold shape, and the faint substance is in the residual."
    return "One term is turning towards the faint substance, and the error has begun to fall again."


FIGURE = Figure(
    "A plateau",
    (StorySpec(mixture.plateau),),
    scene,
    dial="Sweep",
    plays="Play",
    elsewhere="Explore",
    former_parts=("data", "term-0", "term-1", "term-2", "flat", "b", "c"),
)
