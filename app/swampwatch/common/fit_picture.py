"""The two pictures of a fit: its terms over the truth, and one row of the data with the fit through it."""

import math
from functools import lru_cache

import numpy as np

from cp_engine.store.film import Film
from cp_engine.store.substances import Status, substances_of
from swampwatch.common.peaks import term_curves, true_curves
from swampwatch.figure.reel import Reel, Row

_HARD_TO_SEE = 1 / 6
"""A peak that is lower than this share of the highest one is drawn again, magnified."""
_DARK = 0.05
"""A row with less than this share of the brightest one's size holds little but noise, so there is no fit to see."""
_LEAST_MISS = 1e-3
"""Of a row's height. A film keeps five digits, so a far smaller miss would be its own rounding, magnified."""
_REACH_STEP = 1.25
"""The strip of misses changes its scale only by this factor, so that nearby stops share one picture."""


@lru_cache(maxsize=64)
def reel_of(film: Film) -> Reel:
    problem = film.spec.problem
    substances, truth = substances_of(problem), true_curves(problem)
    heights = np.abs(truth).max(axis=1)
    return Reel(
        sweeps=film.sweeps,
        truth=truth / heights.max(),
        names=substances.names,
        magnified=int(heights.argmin()) if heights.min() < _HARD_TO_SEE * heights.max() else None,
        lines=term_curves(problem, film.sizes, film.factors) / heights.max(),
        owners=substances.owners(film.sizes, film.factors),
        statuses=substances.statuses(film.sizes, film.factors),
        words=[status.word for status in Status],
    )


def missed_row(film: Film, sweep: int) -> Row:
    """Return the row that the fit misses most at this sweep. Finding it takes no knowledge of the truth."""
    data, frame = _unit_data(film), film.frame_at(sweep)
    fit = np.einsum("r,ir,jr,kr->ijk", film.sizes[frame], *film.factors[frame], dtype=float)
    brightness, misses = np.linalg.norm(fit, axis=0), np.linalg.norm(data - fit, axis=0)
    misses[brightness < _DARK * brightness.max()] = -1
    second, third = np.unravel_index(misses.argmax(), misses.shape)
    reach = max(np.abs(data - fit)[:, second, third].max(), _LEAST_MISS * np.abs(data[:, second, third]).max())
    return _row(film, int(second), int(third), float(_REACH_STEP ** np.ceil(math.log(reach, _REACH_STEP))))


@lru_cache(maxsize=64)
def _unit_data(film: Film) -> np.ndarray:
    tensor = film.spec.problem.tensor()
    return tensor / np.linalg.norm(tensor)


@lru_cache(maxsize=64)
def _row(film: Film, second: int, third: int, reach: float) -> Row:
    factors = film.factors.astype(float)
    amounts = film.sizes * factors[:, 1, second] * factors[:, 2, third]
    measured, fitted = _unit_data(film)[:, second, third], np.einsum("fir,fr->fi", factors[:, 0], amounts)
    return Row(place=(second, third), measured=measured, misses=measured - fitted, reach=float(f"{reach:.3g}"))
