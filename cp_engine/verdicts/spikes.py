"""Entries so far out that a fit spends a whole term on each."""

import math

import numpy as np

from cp_engine.tensors import Array
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.soundness import concentration

_ONE_ENTRY = 0.5
"""A term is one entry if that holds this share of it. Planted terms reached 0.4, in sparse counts."""
_SMALL, _ONE_ENTRY_IF_SMALL = 200, 0.95
"""With fewer entries than this, a true term often has half of its size in one, so more is asked."""
_FEWEST_OTHERS = 30
"""Among fewer entries that are not zero, a lone one may well be the structure, as in a diagonal tensor."""

_FAR_OUT = 5
"""Standard deviations, which one Gaussian entry in a million or two passes."""
_GAUSSIAN_KURTOSIS_AT_MOST = 6
"""Twice a Gaussian's, which a sample of Gaussian noise hardly ever reaches."""

Entry = tuple[int, ...]


def spikes(scan: Scan, rank: int) -> list[Entry]:
    """Those of the best fit at this rank, by their place in the tensor as it was given."""
    factors = scan.search.best[rank].factors
    share = _ONE_ENTRY if scan.filled_entries >= _SMALL else _ONE_ENTRY_IF_SMALL
    if not (concentration(factors[:-1]) >= share).any() or scan.filled_entries < _FEWEST_OTHERS:
        return []
    factors = scan.form.restored(factors)
    terms = np.flatnonzero(concentration(factors) >= share)
    entries = [tuple(int(np.abs(factor[:, term]).argmax()) for factor in factors) for term in terms]
    return [entry for entry in entries if not np.isnan(scan.values[entry])]


def still_far_out(scan: Scan, rank: int, values: Array, entries: list[Entry]) -> list[Entry]:
    """Of entries that this scan left out, those that its fit misses. A term can rest on a neighbour of a true spike."""
    factors = scan.form.restored(scan.search.best[rank].factors)
    noise = scan.error(rank) / math.sqrt(scan.search.observed)
    fitted = (np.prod([factor[at] for factor, at in zip(factors, entry)], axis=0).sum() for entry in entries)
    return [e for e, value in zip(entries, fitted) if abs(values[e] / scan.form.scale - value) > _FAR_OUT * noise]


def has_heavy_tails(scan: Scan) -> bool:
    """Many wild entries look like noise to a fit, and can drown all structure."""
    squares = np.square(scan.values / scan.form.scale)
    return bool(np.nanmean(squares**2) > _GAUSSIAN_KURTOSIS_AT_MOST * np.nanmean(squares) ** 2)
