"""What works: the settled test, adding terms one at a time, and the pencil's start."""

from types import SimpleNamespace

import numpy as np

from cp_engine.store.error_curves import Outcome, outcome
from cp_engine.support.notation import counted, listed, number, percent
from cp_engine.trace import DEFAULT_CAP, log_spaced
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Line, Mark
from swampwatch.figure.plot import Axis, Cube, Plot, face_peak
from swampwatch.figure.scene import Position, Scene
from swampwatch.story import example
from swampwatch.story.computing import StorySpec, measured, mixture, what_works
from swampwatch.story.computing.what_works import SETTING, WAYS
from swampwatch.story.figure import Figure

_NAMES = ("The window test", "The settled test", "One term at a time", "The pencil's start")
_GREY = "The grey lines are the five random starts."
_Way = tuple[list[Mark], str, dict[str, int]]
"""Its marks, its caption and its facts."""


def scene(found: SimpleNamespace, reaction: SimpleNamespace) -> Scene:
    positions, full = [], face_peak(found.residuals[0])
    drawn = (_by_rule(found, found.stops[0]), _by_rule(found, found.stops[1]), _added(found), _from_the_pencil(found))
    links = (
        example.explore_link(SETTING),
        example.explore_link(SETTING, column="settled"),
        "",
        example.explore_link(SETTING, column="settled", start="pencil"),
    )
    for way, (marks, caption, facts) in enumerate(drawn):
        facts |= dict(zip(("high", "fired", "ends_high"), found.counts[way].tolist()))
        cube = {"residual": Cube(found.residuals[way], full, example.TONES[-1])}
        positions.append(
            Position(WAYS[way], _NAMES[way], caption, {"error": marks}, panels=cube, link=links[way], facts=facts)
        )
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
    by_way = {position.value: position.facts for position in positions}
    others = {"many": mixture.MANY, "noise": SETTING.noise, "margin": number(what_works.SETTLED.margin)}
    others["fitted"] = int(found.fitted)
    others |= {"reaction_stop": float(reaction.from_the_pencil), "reaction_best": float(reaction.best_error)}
    setting = example.described(SETTING, "noise", "cosine", "spread")
    return Scene(panels, positions, {"": WAYS.index("pencil")}, setting, by_way | others)


def _by_rule(found: SimpleNamespace, stops: np.ndarray) -> _Way:
    runs = [*zip(found.errors, stops.tolist())]
    marks = [mark for number, run in enumerate(runs, 1) for mark in _run(f"start {number}", *run, found.best)]
    stopped = [(stop, outcome(errors[stop - 1], found.best)) for errors, stop in runs if stop]
    good = [f"{stop:,}" for stop, how in stopped if how is not Outcome.EARLY]
    early, unstopped = len(stopped) - len(good), len(runs) - len(stopped)
    parts = {
        f"stops {early} far too high (▼)": early,
        f"stops {len(good)} on the floor (at sweep {listed(good or [''])})": good,
        f"lets {unstopped} run on, unfinished (□)": unstopped,
    }
    caption = f"Of {counted(len(runs), 'start')}, it {listed([words for words, has in parts.items() if has])}."
    return marks, caption, {"early": early, "stop": int(stops.max())}


def _added(found: SimpleNamespace) -> _Way:
    errors, sweeps = found.added_errors, found.added_at
    marks, caption, facts = _one_run(found, errors)
    marks.append(Dots(sweeps, errors[sweeps - 1], "ink", "a term is added", hollow=True))
    for sweep, which in zip(sweeps, ("2nd", "3rd")):
        marks.append(Label(sweep, errors[sweep - 1], text=f"add a {which} term", side="below"))
    return marks, f"Each time the error goes flat, we add a random term. {caption}", facts


def _from_the_pencil(found: SimpleNamespace) -> _Way:
    marks, caption, facts = _one_run(found, found.pencil_errors)
    return marks, f"From the pencil, the fit begins at {percent(found.pencil_errors[0])}. {caption}", facts


def _one_run(found: SimpleNamespace, errors: np.ndarray) -> _Way:
    """Return a run that ends at its stop, over the five random starts."""
    stop, is_early = len(errors), outcome(errors[-1], found.best) is Outcome.EARLY
    marks = [*map(_onward, found.errors), *_run("the run", errors, stop, found.best)]
    caption = f"It stops at sweep {stop}, {'far too high' if is_early else 'on the floor'}. {_GREY}"
    return marks, caption, {"early": int(is_early), "stop": stop}


def _onward(errors: np.ndarray) -> Line:
    drawn = log_spaced(len(errors), 100)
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


FIGURE = Figure(
    "The cure", (StorySpec(what_works.cures), StorySpec(measured.reaction)), scene, choices=_NAMES, elsewhere="Explore"
)
