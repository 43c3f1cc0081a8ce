"""Fit two halves of the data apart, and see whether they find the same terms."""

from dataclasses import dataclass

import numpy as np

from cp_engine.constraints import Constraint, Modes, constraint_of
from cp_engine.inputs.labelled import LabelledTensor, Labels
from cp_engine.inputs.observed import Observed, observed
from cp_engine.matching import SAME_TERM, partners
from cp_engine.search.fate import Fate
from cp_engine.support.blas_threads import one_thread
from cp_engine.support.notation import counted
from cp_engine.support.progress import Progress, part, silent
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import EXACT, Array, Factors, checked_count, term_cosines
from cp_engine.verdicts.evidence import Evidence
from cp_engine.verdicts.scan import Scan

SPLITS = 5
_FEWEST_SLICES = 4
"""With one slice in a half, its terms could be mixed in any way."""
_VANISHED, _PARALLEL = 1e-6, 0.995
"""A term's size beside the largest, at which it is only rounding; and the cosine at which two vectors are one."""


@dataclass(frozen=True, eq=False, repr=False)
class SplitHalf(Summarised):
    """What `split_half` found.

    Attributes
    ----------
    mode : int
        The mode that was split.
    congruences : ndarray
        By split and term: the product, over the other modes, of the cosines between the two halves' loadings. It is
        0 for a term that has vanished in a half, or has merged with another.
    halves : pair of factors
        Those of the median split, with like terms in like places. In the split mode, the other half's rows are NaN.
    modes, labels
        The data's own.
    doubt : str
        Why the fit to the whole has no such terms to replicate, however well the halves agree.

    Examples
    --------
    >>> cp.split_half(cp.Random(size=12, noise=0.01).tensor(), 3, splits=3).congruences.shape
    (3, 3)
    """

    mode: int
    congruences: Array
    halves: tuple[Factors, Factors]
    modes: tuple[str, ...]
    labels: Labels
    doubt: str = ""

    @property
    def congruence(self) -> float:
        """Of the worst-matched term, the median over the splits."""
        return float(np.median(self.congruences.min(axis=1)))

    @property
    def congruence_text(self) -> str:
        return _floored(self.congruence)

    @property
    def replicates(self) -> bool:
        return self.congruence >= SAME_TERM and not self.doubt

    @property
    def is_too_few(self) -> bool:
        """Halves with fewer slices than terms need not find true terms, so only their agreeing says anything."""
        smaller = min(int((~np.isnan(half[self.mode][:, 0])).sum()) for half in self.halves)
        return smaller < self.congruences.shape[1] and not (self.replicates or self.doubt)

    @property
    def headline(self) -> str:
        rank, found = self.congruences.shape[1], int((np.median(self.congruences, axis=0) >= SAME_TERM).sum())
        if self.replicates:
            return "This term replicates." if rank == 1 else f"These {rank} terms replicate."
        if self.doubt:
            return f"These {rank} terms do not replicate, because {self.doubt}."
        if self.is_too_few:
            slices = sum(int((~np.isnan(half[self.mode][:, 0])).sum()) for half in self.halves)
            return f"The {slices} slices of {self.modes[self.mode]} are too few to split at rank {rank}."
        if rank == 1:
            return "This term does not replicate."
        return f"These {rank} terms do not all replicate" + (f", though {found} do." if 1 < found < rank else ".")

    @property
    def explanation(self) -> str:
        if self.doubt:
            return self.headline
        if self.is_too_few:
            return f"{self.headline} A half has fewer slices than terms, so it may miss true ones. Split another mode."
        worst = self.congruences.min(axis=1)
        return (
            f"{self.headline} Over {counted(len(worst), 'split')} of {self.modes[self.mode]} into halves, the "
            f"worst-matched term has a median congruence of {self.congruence_text} "
            f"(from {_floored(worst.min())} to {_floored(worst.max())}), and {SAME_TERM} is asked for."
        )

    def summary(self) -> tuple[str, Rows]:
        heading = ["split", *(f"term {term}" for term in range(1, self.congruences.shape[1] + 1))]
        return self.explanation, [
            heading,
            *([str(k), *map(_floored, row)] for k, row in enumerate(self.congruences, 1)),
        ]


@one_thread()
def split_half(
    tensor: object,
    rank: int,
    mode: int | str = 0,
    splits: int = SPLITS,
    seed: int = 0,
    progress: Progress = silent,
    nonnegative: Modes = False,
) -> SplitHalf:
    """Test whether two halves of the samples give the same terms.

    Each half is fitted from scratch. The fit to the whole numbers the terms, as `diagnose` does.
    The terms replicate if each has a congruence of 0.9 between the halves. The mode needs four slices or more.

    Parameters
    ----------
    tensor : array_like or LabelledTensor
        The data, with NaN where an entry is missing.
    rank : int
        The number of terms.
    mode : int or str, default 0
        The mode that holds the samples.
    splits : int, optional
        How many random splits are tried.
    seed : int, default 0
        Draws the splits.
    progress : callable, optional
        Called often with the share that is done. Whatever it raises ends the work.
    nonnegative : bool or sequence of modes, default False
        The modes whose loadings may not be negative. True is all of them.

    Returns
    -------
    SplitHalf
        `replicates` is the verdict, and `congruences` the evidence.

    Examples
    --------
    >>> bool(cp.split_half(cp.Random(size=12, noise=0.01).tensor(), 3).replicates)
    True
    """
    data, rank, splits = observed(tensor), checked_count("rank", rank), checked_count("splits", splits)
    given = data.given
    axis, slices = given.axis(mode), splittable(data, mode)
    constraint = constraint_of(nonnegative, given)
    if sum(size > 1 for size in data.values.shape) < 3 and rank > 1 and constraint.may_cancel:
        raise ValueError("A matrix's free terms can be mixed in any way, so they cannot replicate. Give three modes.")
    steps = iter(part(progress, index, 2 * splits + 1) for index in range(2 * splits + 1))
    whole, doubt = _best_fit(given, rank, constraint, next(steps))
    rng, found, rows = np.random.default_rng(seed), [], []
    for _ in range(splits):
        model, halves, distinct = whole.factors, [], np.full(rank, True)
        for places in map(np.sort, np.array_split(rng.permutation(slices), 2)):
            if not np.nan_to_num((half := given.taken(axis, places)).values).any():
                raise ValueError(f"Half of the slices of {given.modes[axis]} are all zero. Drop those, and ask again.")
            fit = _best_fit(half, rank, constraint, next(steps))[0]
            model, order = _matched(model, fit.factors, axis)
            distinct &= _are_distinct(fit)[order]
            model[axis], own = np.full((given.shape[axis], rank), np.nan), model[axis]
            model[axis][places] = own
            halves.append(model)
        found.append((halves[0], halves[1]))
        rows.append(distinct * np.abs(term_cosines(*_shared(halves[0], halves[1], axis)).diagonal()))
    congruences = np.array(rows)
    progress(1.0)
    median = int(np.argsort(congruences.min(axis=1))[(splits - 1) // 2])
    return SplitHalf(axis, congruences, found[median], given.modes, given.labels, doubt)


def splittable(data: Observed, mode: int | str) -> np.ndarray:
    """The places of the slices to share out, if there are enough."""
    axis = data.given.axis(mode)
    slices = data.kept.get(axis, np.arange(data.given.shape[axis]))
    if len(slices) < _FEWEST_SLICES:
        name, count = data.given.modes[axis], len(slices)
        raise ValueError(f"A split needs {_FEWEST_SLICES} slices, and {name} has {count}. Split another mode.")
    return slices


def _best_fit(tensor: LabelledTensor, rank: int, constraint: Constraint, progress: Progress) -> tuple[Evidence, str]:
    """Return the best fit found, and a sentence on what is wrong with it, if anything is."""
    scan = Scan(observed(tensor), progress, constraint)
    scan.search.check_rank(rank)
    while scan.top < rank:
        scan.share = scan.top / (rank + 1)
        scan.extend()
    scan.press(rank)
    doubt = "they grow and cancel" if scan.fate(rank) is Fate.DIVERGES and rank > 1 else ""
    if rank > 1 and scan.space.floor(rank - 1) <= EXACT and scan.is_exact(rank) and _is_exact_with_fewer(scan, rank):
        doubt = "fewer fit exactly"
    return scan.evidence(rank), doubt


def _is_exact_with_fewer(scan: Scan, rank: int) -> bool:
    scan.fate(rank - 1)
    return scan.is_exact(rank - 1)


def _are_distinct(fit: Evidence) -> np.ndarray:
    """Two terms that are parallel in all modes but one add up to a single term."""
    parallel = sum(np.abs(f.T @ f) > _PARALLEL for f in map(np.nan_to_num, fit.factors))
    merged = (np.asarray(parallel) >= len(fit.factors) - 1) & ~np.eye(fit.rank, dtype=bool)
    return (fit.weights > _VANISHED * fit.weights.max()) & ~merged.any(axis=0)


def _shared(first: Factors, second: Factors, axis: int) -> tuple[Factors, Factors]:
    """The other modes, and the slices of those that both have."""
    pairs = [(a, b, ~np.isnan(a + b)[:, 0]) for mode, (a, b) in enumerate(zip(first, second)) if mode != axis]
    return [a[both] for a, _, both in pairs], [b[both] for _, b, both in pairs]


def _matched(model: Factors, factors: Factors, axis: int) -> tuple[Factors, list[int]]:
    """With its terms in the model's order, and their signs as the model has them; and that order."""
    order = partners(*_shared(model, factors, axis))
    matched = [factor[:, order] for factor in factors]
    for mode in (mode for mode in range(len(matched)) if mode != axis):
        signs = np.where(np.nansum(model[mode] * matched[mode], axis=0) < 0, -1, 1)
        matched[mode] *= signs
        matched[axis] *= signs
    return matched, order


def _floored(congruence: float) -> str:
    """Never rounded up, so that a failure cannot read as the threshold."""
    return f"{np.floor(1000 * congruence + 1e-9) / 1000:.3f}"
