"""A measured plateau: a stopped fit of three amino acids has two of them confused."""

from types import SimpleNamespace

import numpy as np

from cp_engine.matching import SAME_TERM
from cp_engine.support.notation import listed, percent
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Area, Dots, Guide, Label, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.story.computing import StorySpec, measured
from swampwatch.story.example import TONES
from swampwatch.story.figure import Figure

_FINISHED = 1.01
_ROOM = 30
"""Nanometres left empty, for the first peak's label."""


def scene(found: SimpleNamespace) -> Scene:
    stop, best, positions = found.sweeps.tolist().index(int(found.stop)), float(found.best_error), []
    for sweep, error, curves, cosines in zip(found.sweeps.tolist(), found.errors.tolist(), found.curves, found.cosines):
        terms = enumerate(zip(curves, cosines.T), 1)
        lines: list[Mark] = [_line(found.wavelengths, curve, likeness, number) for number, (curve, likeness) in terms]
        marks: dict[str, list[Mark]] = {"spectra": lines, "error": [Dots(sweep, error, name="now")]}
        lacking = [name for name, row in zip(measured.AMINO_ACIDS, cosines) if row.max() < SAME_TERM]
        words = f"No term is {listed(lacking, 'or')}." if lacking else "Each term is one amino acid."
        caption = f"The error is {percent(error)}. {words}{' It has finished.' * (error < _FINISHED * best)}"
        positions.append(Position(str(sweep), f"sweep {sweep:,}", caption, marks, head=sweep))
    shapes: list[Mark] = [Guide(ANY, 0, "grey", width="thin", faint=True)]
    for curve, name, tone in zip(found.best_curves, measured.AMINO_ACIDS, TONES):
        shapes.append(Area(found.wavelengths, curve, tone, name, tag="best"))
        shapes.append(Label(found.wavelengths[curve.argmax()], curve.max(), tone, tag="best", text=name))
    errors = [
        Guide(ANY, best, "theory", "the best fit", tag="best", text="the best fit", width="thin", dashed=True),
        Line(found.sweeps, found.errors, name="the run", timed=True, width="thick"),
        Dots(found.sweeps[stop], found.errors[stop], "bad", "the stop", shape="inverted_triangle"),
        Label(found.sweeps[stop], found.errors[stop], text="the window test stops here"),
    ]
    later = found.curves[stop:]
    glow = Axis("glow", (1.05 * float(later.min()), 1.05 * float(later.max())), ticks=(), shows="grid")
    panels = {
        "error": Plot(sweep_axis(found.sweeps[-1]), error_axis(best / 2, 0.6), errors),
        "spectra": Plot(
            Axis("colour of the glow, in nm", (found.wavelengths[0] - _ROOM, found.wavelengths[-1])), glow, shapes
        ),
    }
    confused = len(found.arrivals)
    facts = {
        "samples": int(found.samples), "stop": int(found.stop), "stop_error": float(found.errors[stop]), "best": best,
        "starts": measured.AMINO_STARTS, "confused": confused, "one_in": round(measured.AMINO_STARTS / confused),
        "arriving": int((found.arrivals > 0).sum()), "latest": int(found.arrivals.max()),
    }  # fmt: skip
    named = {"": stop, "stop": stop, "end": len(positions) - 1}
    return Scene(panels, positions, named, f"our fit of the amino acid data of Bro (1997), seed {found.seed}", facts)


def _line(wavelengths: np.ndarray, curve: np.ndarray, cosines: np.ndarray, number: int) -> Line:
    """A line takes an amino acid's colour only once it is that amino acid."""
    tone: Tone = TONES[cosines.argmax()] if cosines.max() >= SAME_TERM else "grey"
    return Line(wavelengths, curve.round(3), tone, f"term {number}", tag="fitted", width="thick")


FIGURE = Figure("A plateau in real data", (StorySpec(measured.amino),), scene, dial="Sweep", plays="Keep going")
