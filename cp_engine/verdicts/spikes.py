"""Entries so far out that a fit spends a whole term on each."""

import math

import numpy as np

from cp_engine.inputs.observed import Observed
from cp_engine.preparing.selections import MarkEntries
from cp_engine.preparing.suggestions import Suggestion
from cp_engine.support.notation import counted, listed
from cp_engine.tensors import Array, compose
from cp_engine.verdicts.evidence import NOISE_GAIN
from cp_engine.verdicts.scan import SMALL, Scan
from cp_engine.verdicts.soundness import concentration
from cp_engine.verdicts.verdict import Verdict

_ONE_ENTRY = 0.5
"""A term is one entry if that holds this share of it. Planted terms reached 0.4, in sparse counts."""
_ONE_ENTRY_IF_SMALL = 0.95
_FEWEST_OTHERS = 30
"""Among fewer entries that are not zero, a lone one may well be the structure, as in a diagonal tensor."""

_FAR_OUT = 5
"""Standard deviations, which one Gaussian entry in a million or two passes."""
_GAUSSIAN_KURTOSIS_AT_MOST = 6
"""Twice a Gaussian's, which a sample of Gaussian noise hardly ever reaches."""

_ENTRIES_NAMED = 5
"""So many fit in one sentence. The rest are counted."""

Entry = tuple[int, ...]


def spikes(scan: Scan, rank: int) -> list[Entry]:
    """Those of the best fit at this rank, by their place in the tensor as it was given.

    A term that peaks at a missing entry is fitting the few around it, and the largest of those is taken.
    """
    factors = scan.search.best[rank].factors
    share = _ONE_ENTRY if scan.filled_entries >= SMALL else _ONE_ENTRY_IF_SMALL
    if not (concentration(factors[:-1]) >= share).any() or scan.filled_entries < _FEWEST_OTHERS:
        return []
    factors, entries = scan.form.restored(factors), []
    for term in np.flatnonzero(concentration(factors) >= share):
        sizes = compose([np.abs(factor[:, [term]]) for factor in factors])
        sizes[np.isnan(scan.values)] = 0
        entries.append(tuple(map(int, np.unravel_index(sizes.argmax(), sizes.shape))))
    return entries


def spikes_in(scan: Scan, verdict: Verdict) -> tuple[list[Entry], bool]:
    """Those that take a term which gains more than noise would, and whether they may bear on the verdict.

    They do if they come before its rank. They may if they fill the scan after it, since structure can lie behind them.
    """
    last = min(max(verdict.candidates, default=0), scan.top)
    ranks = [r for r in range(1, scan.top + 1) if not scan.is_saturated(r)]
    by_rank = {r: spikes(scan, r) for r in ranks if (gain := scan.gain(r)) is None or gain > NOISE_GAIN}
    entries = list(dict.fromkeys(entry for found in by_rank.values() for entry in found))
    come_first = any(found for rank, found in by_rank.items() if rank <= last or not verdict.clear)
    terms_after = scan.top - last
    fill_the_scan = not verdict.is_exact and terms_after > 0 and len(by_rank.get(scan.top, ())) > terms_after / 2
    return entries, come_first or fill_the_scan


def without(values: Array, entries: list[Entry]) -> Array:
    values = values.copy()
    values[tuple(np.transpose(entries))] = np.nan
    return values


def spike_suggestion(data: Observed, entries: list[Entry]) -> Suggestion:
    places = [data.entry_name(entry) for entry in entries[:_ENTRIES_NAMED]]
    places += [f"{len(entries) - _ENTRIES_NAMED} more"] * (len(entries) > _ENTRIES_NAMED)
    reason = (
        f"{counted(len(entries), 'entry lies', 'entries lie')} so far out as to take a whole term: {listed(places)}, "
        "counting from 0."
    )
    return Suggestion(MarkEntries(*map(data.entry_labels, entries)), "Mark those entries as missing", reason)


def still_far_out(scan: Scan, rank: int, values: Array, entries: list[Entry]) -> list[Entry]:
    """Of entries that this scan left out, those that its fit misses. A term can rest on a neighbour of a true spike."""
    factors = scan.form.restored(scan.search.best[rank].factors)
    noise = scan.error(rank) / math.sqrt(scan.space.observed)
    fitted = (np.prod([factor[at] for factor, at in zip(factors, entry)], axis=0).sum() for entry in entries)
    return [e for e, value in zip(entries, fitted) if abs(values[e] / scan.form.scale - value) > _FAR_OUT * noise]


def has_heavy_tails(scan: Scan) -> bool:
    """Many wild entries look like noise to a fit, and can drown all structure."""
    squares = np.square(scan.values / scan.form.scale)
    return bool(np.nanmean(squares**2) > _GAUSSIAN_KURTOSIS_AT_MOST * np.nanmean(squares) ** 2)
