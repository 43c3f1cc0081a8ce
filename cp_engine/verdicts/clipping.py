"""Noise that was clipped at a limit, as when negative values are set to zero, no longer averages to nothing.

What is left of it is a low, even offset, which takes a term. Leaving the clipped entries out does not help, since the
others near the limit are just those that noise pushed away from it. So each is given its expected value instead.
"""

import numpy as np
from scipy.special import log_ndtr

from cp_engine.fitting import fits
from cp_engine.rules.rule import Budget
from cp_engine.solvers.als import Als
from cp_engine.tensors import TINY, Array, compose
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.suspects import pile

_ROUNDS, _SWEEPS = 8, 3
"""Of filling in and fitting again. Where half of the entries are clipped, a round leaves a third of the offset."""
_NEAR = 2
"""An entry that a fit puts within so many standard deviations of the limit may have been clipped by noise alone."""


def unclipped(scan: Scan, rank: int) -> Array | None:
    """Return the values with those at a limit replaced by what a fit of this rank expects beyond it.

    None unless most of them lie where that fit is within the noise of the limit.
    """
    for sign in (-1, 1):
        if (found := pile(scan.values, sign)) and (filled := _filled(scan, rank, found[0], sign)) is not None:
            return filled
    return None


def _filled(scan: Scan, rank: int, is_clipped: np.ndarray, sign: int) -> Array | None:
    """Expectation-maximisation for Gaussian noise that is censored above with a `sign` of 1, and below with −1."""
    values, factors = scan.values / scan.form.scale, scan.form.restored(scan.search.best[rank].factors)
    limit, solver = values[is_clipped][0], scan.form.given_constraint.solver(Als())
    fitted, noise = compose(factors), scan.error(rank) / np.sqrt(scan.space.observed) + TINY
    if np.median(np.abs(fitted[is_clipped] - limit)) > _NEAR * noise:
        return None
    for _ in range(_ROUNDS):
        gap = sign * (limit - fitted[is_clipped]) / noise
        beyond = np.exp(-(gap**2) / 2 - log_ndtr(-gap)) / np.sqrt(2 * np.pi)  # the mean of a normal's tail past `gap`
        values[is_clipped] = fitted[is_clipped] + sign * noise * beyond
        unseen_squares = noise**2 * np.sum(1 + gap * beyond - beyond**2)  # and its variance
        (fit,) = fits(
            values, [[f + TINY for f in factors]], _SWEEPS, Budget(), lambda _: scan.search.effort.tick(), solver
        )
        factors, fitted = fit.factors, compose(fit.factors, fit.weights)
        noise = np.sqrt((np.nansum((values - fitted) ** 2) + unseen_squares) / scan.space.observed)
    return values * scan.form.scale
