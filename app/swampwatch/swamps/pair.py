"""A plateau beside a swamp: each one's error, and its terms over the truth."""

from dataclasses import dataclass

import numpy as np

from cp_engine.store.film import Film, FilmSpec
from cp_engine.store.grid import STARTS, Setting
from cp_engine.store.substances import Status
from cp_engine.support.notation import number, percent
from cp_engine.tensors import EXACT
from cp_engine.trace import LOWEST
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.common.endings import Ending
from swampwatch.common.fit_picture import missed_row, reel_of
from swampwatch.common.gallery import Gallery
from swampwatch.figure.marks import Line, Tone
from swampwatch.figure.plot import Plot
from swampwatch.shell.frame import Html, Parts, ShownFit
from swampwatch.shell.markup import part

_ERRORS = error_axis(1e-6)
"""One axis for both, deep enough to show that one run leaves it and the other does not."""


@dataclass(slots=True)
class Pair(Parts):
    pair_words: list[Html]
    pair_error: list[Plot]
    pair_fit: list[ShownFit]


def film_spec(gallery: Gallery) -> FilmSpec:
    """Return the run that is drawn of a gallery of plateaus or of swamps."""
    spec, (tensor, start) = gallery.spec, divmod(int(gallery.shown), STARTS)
    family = "swamp" if spec.ending is Ending.SWAMP else "leaning"
    setting = Setting(family=family, cosine=spec.cosine, spread=spec.spread, seed=spec.seed, ridge=spec.ridge)
    return FilmSpec(setting, tensor, spec.rank, start)


def pair(films: list[Film], stops: list[int], settings: list[str], is_withheld: bool) -> Pair:
    """The plateau comes first. While a lesson awaits its guess, neither is named and no terms are sent."""
    words = [part("shell.caption", *_words(film, stop)) for film, stop in zip(films, stops)]
    errors = [_error_plot(film, setting, is_withheld) for film, setting in zip(films, settings)]
    if is_withheld:
        return Pair([part("shell.caption", f"Fit {name}", "") for name in "AB"], errors, [ShownFit(None)] * 2)
    fits = [ShownFit(reel_of(film), missed_row(film, stop), text) for film, stop, text in zip(films, stops, settings)]
    return Pair(words, errors, fits)


def _error_plot(film: Film, setting: str, is_withheld: bool) -> Plot:
    tone: Tone = "swamp" if film.spec.setting.family == "swamp" and not is_withheld else "ink"
    errors = np.maximum(film.errors[film.sweeps - 1], LOWEST)
    line = Line(film.sweeps, errors, tone, "error", tag="line", timed=True, width="thick")
    return Plot(sweep_axis(), _ERRORS, [line], setting)


def _words(film: Film, stop: int) -> tuple[str, str]:
    """`stop` is where the window test would end the run."""
    sweeps, error = len(film.errors), film.errors[-1]
    if film.spec.setting.family == "swamp":
        largest = f"After {sweeps:,} sweeps the larger is {number(np.abs(film.sizes[-1]).max())} times the data's size."
        if film.spec.setting.ridge:
            return (
                "A swamp, held back by a ridge",
                f"The ridge is a penalty that stops the terms from growing. {largest}",
            )
        return "A swamp has no answer", f"Two terms close in on each other, and grow as they cancel. {largest}"
    is_found = (reel_of(film).statuses == Status.FOUND).all(axis=1)
    first = film.sweeps[is_found.argmax()]
    if is_found[-1] and first <= stop:
        return "At this setting there is no plateau", f"This fit has all three substances by sweep {first:,}."
    if is_found[-1]:
        ending = "an exact fit" if error <= EXACT else f"an error of {percent(error)}"
        fate = f"This fit has all three substances by sweep {first:,}, and ends at {ending}."
    else:
        fate = f"After {sweeps:,} sweeps this fit has still not found all three substances, but an exact fit exists."
    return "A plateau has an answer far below it", fate
