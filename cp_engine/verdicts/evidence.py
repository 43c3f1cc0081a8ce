"""What can be read off the best fit at one rank."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from cp_engine.compression import core_in
from cp_engine.models.model import Model
from cp_engine.preparing.steps import Step
from cp_engine.search.candidates import Candidate
from cp_engine.search.search import Search
from cp_engine.search.spaces import Space
from cp_engine.support.notation import explained_share, number, percent
from cp_engine.support.summaries import Rows
from cp_engine.tensors import composed_blocks, parameters, unit_columns
from cp_engine.verdicts.standard_form import StandardForm

NOISE_GAIN, CLEAR_GAIN = 1.8, 3.5
"""A term's gain over noise: white noise hardly ever passes the first, and never the second."""
_SMALL_SAMPLE = 15
"""A residual with few spare entries gives a rough noise level. With this many, the margin doubles the share."""
_FEWEST_SPARE = 8
"""Entries beyond a fit's parameters, below which its residual says nothing of the noise."""


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Model):
    """The best fit that was found at one rank, with what can be read off it.

    Attributes
    ----------
    weights, factors, modes, labels, nonnegative, steps
        As for any `Model`, with the largest term first.
    rank : int
        The number of terms.
    error : float
        The norm of the residual over that of the data.
    error_floor : float
        No fit of this rank can go below it.
    gain : float or None
        What the last term took from the squared error, over what a term takes from white noise. Near 1, it fits noise.
        None where the fit is exact, or too few entries are left to tell.
    core_consistency : float or None
        Near 100 if each term's loadings go only with each other, and far below if they mix. None above a mode's size.
    agreement : float
        The share of starts that found these same terms.
    strain : float
        How many times larger the terms are than what they add up to. Past 10 or so, they cancel.
    set_aside : tuple of Step
        Steps that mark the entries that were taken for faults, such as clipped values. The fit leaves those out.

    Examples
    --------
    The third term is far above the noise, and a fourth is not.

    >>> evidence = cp.choose_rank(cp.Random(noise=0.01).tensor()).evidence
    >>> evidence[3].gain > 100, evidence[4].gain < 2
    (True, True)
    """

    rank: int
    error: float
    error_floor: float
    gain: float | None
    core_consistency: float | None
    agreement: float
    strain: float
    set_aside: tuple[Step, ...] = field(default=(), kw_only=True)

    @property
    def explained(self) -> float:
        """The share of the sum of squares."""
        return 1 - self.error**2

    def summary(self) -> tuple[str, Rows]:
        return f"The best fit found at rank {self.rank}.", evidence_rows([self])

    def cells(self) -> dict[str, str]:
        """Return the evidence as a row of a table, by heading."""
        consistency = self.core_consistency
        return {
            "rank": str(self.rank),
            "error": percent(self.error, 3),
            "explains": explained_share(self.error),
            "lower bound": percent(self.error_floor),
            "gain": "–" if self.gain is None else number(self.gain),
            "core consistency": "–" if consistency is None else "below 0" if consistency < 0 else f"{consistency:.1f}",
            "agreement": percent(self.agreement),
        }


def evidence_rows(evidence: Iterable[Evidence]) -> Rows:
    cells = [each.cells() for each in evidence]
    return [list(cells[0]), *(list(row.values()) for row in cells)]


def evidence_at(search: Search, rank: int, gain: float | None, form: StandardForm, agreement: float) -> Evidence:
    model = search.best[rank]
    weights, units = unit_columns(model.factors)
    weights, factors = form.given_constraint.tidied(weights, form.restored(units))
    return Evidence(
        weights * form.scale,
        factors,
        rank=rank,
        error=model.error,
        error_floor=search.space.floor(rank),
        gain=gain,
        core_consistency=core_consistency(search.space, model),
        agreement=agreement,
        strain=model.strain,
        nonnegative=form.given_constraint.modes,
    )


def noise_share(search: Search, rank: int) -> float | None:
    """The share of a white residual's squared norm that a term takes, with a margin where few entries are spare.

    A Gaussian tensor's best term has a norm of about the sum of the square roots of its sizes.
    """
    shape = search.space.effective_shape
    spare = min(search.space.observed, math.prod(shape)) - parameters(shape, rank)
    if spare < _FEWEST_SPARE or (search.space.is_matrix and rank >= min(size for size in shape if size > 1)):
        return None
    return sum(math.sqrt(size - 1) for size in shape) ** 2 / spare * (1 + _SMALL_SAMPLE / spare)


def gain_over_noise(search: Search, rank: int) -> float | None:
    model, share = search.best[rank], noise_share(search, rank)
    if share is None or model.is_exact:
        return None
    before = min((search.best[r] for r in range(1, rank)), key=lambda one: one.error, default=None)
    gain = max(0.0, ((before.error if before else 1) / model.error) ** 2 - 1) / share
    return gain / _local_noise(search, before, model) if before and gain > 1 else gain


def _local_noise(search: Search, before: Candidate, after: Candidate) -> float:
    """The noise's variance where the new term lies, over its mean.

    Counts, proportional errors and rounding are all noisier where the signal is large, and a spare term goes there.
    """
    sums, products, flat = np.zeros(3), np.zeros(3), search.space.unit.ravel()
    for (entries, fitted), (_, earlier) in zip(composed_blocks(after.factors), composed_blocks(before.factors)):
        squares = np.square([fitted, flat[entries] - fitted, fitted - earlier])
        squares[:, np.isnan(squares[1])] = 0
        sums += squares.sum(axis=1)
        products += squares @ squares[0]
    variance, with_residual, with_change = products - sums * sums[0] / search.space.observed  # of the squared signal
    slope = max(with_residual, 0) / (max(variance, 1e-12 * products[0]) + 1e-300)
    return float(max(1, 1 + slope * with_change * search.space.observed / (sums[1] * sums[2] + 1e-300)))


def core_consistency(space: Space, model: Candidate) -> float | None:
    """Bro and Kiers' measure: how near the least-squares Tucker core for these loadings is to diagonal.

    It depends on where the terms' sizes are put. Here they are spread evenly, so that the order of modes cannot matter.
    """
    weights, factors = unit_columns(model.factors)
    rank = len(weights)
    if space.is_matrix or rank > min(space.shape):
        return None
    inverses: list[np.ndarray] = [np.linalg.pinv(f * weights ** (1 / len(factors))).T for f in factors]
    core = core_in(space.filled(model), inverses)
    core[(np.arange(rank),) * core.ndim] -= 1
    return float(100 * (1 - np.vdot(core, core) / rank))
