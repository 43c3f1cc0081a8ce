"""The plateau: the terms and the residual through one run."""

from types import SimpleNamespace

import numpy as np

from cp_engine.rules.ratio import WORTHWHILE
from cp_engine.support.notation import number
from cp_engine.tensors import term_cosines
from cp_engine.trace import DEFAULT_CAP, log_spaced
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Line
from swampwatch.figure.plot import Axis, Cube, Plot, face_peak
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture
from swampwatch.story.example import TONES
from swampwatch.story.figure import Figure

_FOUND = 0.95
"""The cosine between a fitted term and a true one, from which the picture shows them as the same."""


def scene(found: SimpleNamespace) -> Scene:
    errors, stop, two_terms = found.errors, int(found.stop), float(found.two_terms)
    last, drawn = len(errors), np.union1d(log_spaced(len(errors), 160), found.sweeps)
    true_terms, norm = example.terms(np.ones(len(TONES)), found.true), np.linalg.norm(found.tensor)
    positions, found_at = [], []
    for sweep, weights, factors in zip(found.sweeps.tolist(), found.weights, found.factors):
        terms, error = example.terms(weights, factors), float(errors[sweep - 1])
        residual = found.tensor - sum(terms)
        cubes = {f"term-{r}": Cube(term, face_peak(term), TONES[r]) for r, term in enumerate(terms)}
        cubes["residual"] = Cube(residual, max(face_peak(true_terms[-1]), face_peak(residual)))
        marks = example.fitted_vectors(factors)
        marks["error"] = [Dots(sweep, error, name="now")]
        marks["flat"] = [
            Line((0, along), (0, lift), tone, f"term {r + 1}", tag="fitted", width="thick", shape="circle")
            for r, (along, lift, tone) in enumerate(zip(*side_on(found.true[0], factors[0]), TONES))
        ]
        notes = {f"term-{r}": f"size {number(weight / norm)}" for r, weight in enumerate(weights)}
        notes |= {"data": "size 1", "residual": f"size {number(error)}"}
        likeness = float(np.abs(term_cosines(list(found.true), list(factors))[-1]).max())
        found_at += [sweep] if likeness > _FOUND else []
        caption, link = _caption(error, two_terms, likeness), example.explore_link(mixture.WEAK)
        positions.append(
            Position(str(sweep), f"sweep {sweep:,}", caption, marks, panels=cubes, notes=notes, head=sweep, link=link)
        )
    lowest = min(example.with_positive_peaks(factors).min() for factors in found.factors[found.sweeps >= stop])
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
        **example.true_vectors(found.true, lowest - 0.03),
        "flat": _flat(found.true[0]),
        "data": Cube(found.tensor, face_peak(found.tensor)),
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


def side_on(true: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each unit vector's place along the plane of the two strong terms, and how far it rises out of that plane."""
    true, vectors = example.with_positive_peaks(np.array([true, vectors]))
    along = (true[:, 0] - true[:, 1]) / np.linalg.norm(true[:, 0] - true[:, 1])
    return np.array([along @ vectors, np.abs(np.linalg.qr(true)[0][:, 2] @ vectors)])


def _flat(true: np.ndarray) -> Plot:
    places = side_on(true, true)
    marks = [
        Guide(ANY, 0, "grey", width="thin"),
        *(
            Dots(x, y, TONES[r], f"true term {r + 1}", tag="true", size="large", hollow=True)
            for r, (x, y) in enumerate(places.T)
        ),
        Label(0, -0.02, "grey", text="the strong terms' plane", side="below"),
    ]
    return Plot(Axis("along", (-1, 1), ticks=(), shows="grid"), Axis("lift", (-0.3, 1), ticks=(), shows="grid"), marks)


def _caption(error: float, two_terms: float, likeness: float) -> str:
    """`likeness` is the cosine between the weak term and the fitted term that is most like it."""
    if error < mixture.ARRIVED:
        return "All three lines lie on their true shapes, and the residual is empty. The fit has really finished."
    if likeness > _FOUND:
        return "The weak term has been found. It is draining out of the residual, and the error is falling fast."
    if error > mixture.NEAR * two_terms:
        return "The fit is still finding the two strong terms."
    if error > WORTHWHILE * two_terms:
        return "This is the plateau. No line lies on the gold shapes, and the weak term is in the residual."
    return "The gold vector is lifting towards the weak term, and the error has begun to fall again."


FIGURE = Figure("A plateau", (StorySpec(mixture.plateau),), scene, dial="Sweep", plays=True, elsewhere="Explore")
