"""What works: the settled test, the pencil test, and the pencil's start."""

from types import SimpleNamespace

import numpy as np

from cp_engine.store.error_curves import Outcome, outcome
from cp_engine.support.notation import counted, listed, number
from cp_engine.trace import DEFAULT_CAP, log_spaced
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Cube, Plot, face_peak
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, mixture, what_works
from swampwatch.story.computing.what_works import SETTING
from swampwatch.story.figure import Figure

_WAYS = {"window": "The window test", "settled": "The settled test", "pencil": "A better start"}


def scene(found: SimpleNamespace) -> Scene:
    positions = []
    full = face_peak(found.residuals[0])
    for (value, name), stops, (high, fired, ends_high), residual in zip(
        _WAYS.items(), found.stops.tolist(), found.counts.tolist(), found.residuals
    ):
        runs = [*zip(found.errors[-1:] if value == "pencil" else found.errors, stops)]
        marks = [mark for number, run in enumerate(runs, 1) for mark in _run(f"start {number}", *run, found.best)]
        stopped = [(stop, outcome(errors[stop - 1], found.best)) for errors, stop in runs if stop]
        good = [f"{stop:,}" for stop, how in stopped if how is not Outcome.EARLY]
        early = len(stopped) - len(good)
        parts = {
            f"stops {early} far too high (▼)": early,
            f"stops {len(good)} on the floor (at sweep {listed(good or [''])})": good,
            f"lets {stops.count(0)} run on, unfinished (□)": stops.count(0),
        }
        caption = f"Of {counted(len(runs), 'start')}, it {listed([words for words, has in parts.items() if has])}."
        if value == "settled" and stops[0]:
            caption += " The residual is that of a start which got there."
        if value == "pencil":
            caption = f"From the better start the fit begins near the floor, and stops at sweep {stops[0]}. "
            caption += "Its residual is only speckle. The grey lines are the five random starts."
            marks = [*(_onward(errors) for errors in found.errors[:-1]), *marks]
        own = {"column": "settled"} if value != "window" else {}
        link = example.explore_link(SETTING, **own, **({"start": "pencil"} if value == "pencil" else {}))
        facts = {"early": early, "stop": max(stops), "high": high, "fired": fired, "ends_high": ends_high}
        cube = {"residual": Cube(residual, full, example.TONES[-1])}
        positions.append(Position(value, name, caption, {"error": marks}, panels=cube, link=link, facts=facts))
    floor = Guide(ANY, float(found.floor), "theory", "the expected floor", text="the expected floor", dashed=True)
    real, imaginary = found.complex.T
    eigenvalues = [
        Guide(ANY, 0, "grey", width="thin"),
        Dots(found.real, 0 * found.real, "good", "our mixture"),
        Label(found.real[0], 0, "good", text="our mixture", side="below"),
        Dots(real, imaginary, "swamp", "a swamp", shape="diamond"),
        Label(real[-1], imaginary.max(), "swamp", text="a swamp"),
    ]
    panels = {
        "error": Plot(sweep_axis(), error_axis(float(found.floor) / 3), [floor]),
        "pencil": Plot(Axis("real part", (-2, 2)), Axis("imaginary part", (-1, 1), ticks=(-1, 0, 1)), eigenvalues),
    }
    facts = {value: position.facts for value, position in zip(_WAYS, positions)}
    others = {"many": mixture.MANY, "noise": SETTING.noise, "margin": number(what_works.SETTLED.margin)}
    others["fitted"] = int(found.fitted)
    return Scene(panels, positions, {"": 2}, example.described(SETTING, "noise", "cosine", "spread"), facts | others)


def _onward(errors: np.ndarray) -> Line:
    drawn = log_spaced(DEFAULT_CAP, 100)
    return Line(drawn, errors[drawn - 1], "grey", "left running", tag="ahead", width="thin", faint=True)


def _run(name: str, errors: np.ndarray, stop: int, best: float) -> list[Mark]:
    drawn = np.union1d(log_spaced(DEFAULT_CAP, 100), [stop or 1])
    taken = drawn[drawn <= (stop or DEFAULT_CAP)]
    line, end = Line(taken, errors[taken - 1], name=name, width="thick"), (taken[-1], errors[taken[-1] - 1])
    if not stop:
        return [line, Dots(*end, "grey", "unfinished", tag="stops", shape="square", hollow=True, counted=True)]
    if outcome(end[1], best) is Outcome.EARLY:
        return [
            _onward(errors),
            line,
            Dots(*end, "bad", "too high", tag="stops", shape="inverted_triangle", counted=True),
        ]
    return [line, Dots(*end, "good", "on the floor", tag="stops")]


FIGURE = Figure("The cure", (StorySpec(what_works.three_ways),), scene, choices=(*_WAYS.values(),), elsewhere="Explore")
