"""Two fits whose errors are flat at the same height. One is on a plateau, and the other in a swamp."""

from dataclasses import dataclass

import numpy as np

from cp_engine.store.film import Film
from cp_engine.store.substances import Status
from cp_engine.support.notation import number, percent
from cp_engine.trace import DEFAULT_CAP, log_spaced
from swampwatch.common.curves import error_axis, sweep_axis
from swampwatch.common.fit_picture import missed_row, reel_of
from swampwatch.figure.marks import Line
from swampwatch.figure.plot import Axis, Plot
from swampwatch.shell.frame import Html, Parts, ShownFit, Signal
from swampwatch.shell.markup import part
from swampwatch.swamps.plateaus import COUNTED, PAIRS, PAUSE, Plateaus

_RESTING = log_spaced(DEFAULT_CAP, 60)
_ERRORS = error_axis(1.5e-3)
_TERMS = Axis("largest term ÷ data", (0.4, 50), log=True, ticks={1: "1×", 3: "3×", 10: "10×", 30: "30×"}, shows="ticks")


@dataclass(slots=True)
class Pair(Parts):
    span: Signal
    """The sweep at which playback rests, and that at which it ends."""
    another_pair: Html
    cancelling: Html
    pair_words: list[Html]
    pair_error: list[Plot]
    pair_term: list[Plot]
    pair_fit: list[ShownFit]


def pair(plateaus: Plateaus, number: int, films: list[Film], is_withheld: bool) -> Pair:
    """While a lesson awaits its guess, neither fit is named and no terms are sent."""
    settings = [f"pair {number}, fit {letter}" for letter in "AB"]
    (plateau,) = (film for film in films if not film.spec.setting.is_swamp)
    arrival = _arrival(plateau)
    words, fits = [], []
    for letter, film, setting in zip("AB", films, settings):
        flat = f"At sweep {PAUSE} its error is flat, at {percent(film.errors[PAUSE - 1])}."
        fate = _plateaus_fate(film, arrival, plateaus.cancels[number - 1]) if film is plateau else _swamps_fate(film)
        words.append(part("swamps.fit_words", letter, flat, None if is_withheld else fate, arrival or DEFAULT_CAP))
        fits.append(ShownFit(None) if is_withheld else ShownFit(reel_of(film), missed_row(film, PAUSE), setting))
    return Pair(
        Signal([PAUSE, DEFAULT_CAP]),
        part("swamps.another_pair", number % PAIRS + 1),
        part("swamps.cancelling", int(plateaus.cancels.sum()), COUNTED),
        words,
        [_plot(film, film.errors[film.sweeps - 1], _ERRORS, setting) for film, setting in zip(films, settings)],
        [_plot(film, film.sizes.max(axis=1), _TERMS, setting) for film, setting in zip(films, settings)],
        fits,
    )


def _plot(film: Film, values: np.ndarray, axis: Axis, setting: str) -> Plot:
    """A run that has come to rest stays where it is until the last sweep."""
    sweeps = np.union1d(film.sweeps, _RESTING[film.sweeps[-1] < _RESTING])
    line = Line(sweeps, np.interp(sweeps, film.sweeps, values), name=axis.label, tag="line", timed=True, width="thick")
    return Plot(sweep_axis(), axis, [line], setting)


def _arrival(film: Film) -> int | None:
    """Return the sweep from which the fit has all three substances."""
    is_found = (reel_of(film).statuses == Status.FOUND).all(axis=1)
    return int(film.sweeps[np.flatnonzero(~is_found)[-1] + 1]) if is_found[-1] else None


def _plateaus_fate(film: Film, arrival: int | None, cancels: bool) -> tuple[str, str]:
    largest = number(film.sizes[film.frame_at(PAUSE) :].max())
    cancelling = ""
    if cancels:
        cancelling = f" On the way, two of its terms cancel, and one reaches {largest} times the data's size."
    if arrival:
        return "was on a plateau", f"It has found all three substances by sweep {arrival:,}.{cancelling}"
    stuck = f"A fit with all three substances exists, but {DEFAULT_CAP:,} sweeps are too few to reach it."
    return "is on a very long plateau", f"{stuck}{cancelling}"


def _swamps_fate(film: Film) -> tuple[str, str]:
    largest = f"by sweep {DEFAULT_CAP:,}, one is {number(film.sizes[-1].max())} times the data's size"
    return "is in a swamp", f"No best fit of two terms exists. They grow and cancel for ever: {largest}."
