"""Where a tensor's main structure ends: at an elbow of the error, with terms that are sound.

The thresholds were set on the planted and real tensors that `docs/verdicts.md` lists.
"""

import math
from statistics import median

from cp_engine.tensors import unit_columns
from cp_engine.verdicts.fate import Fate
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.soundness import wobble
from cp_engine.verdicts.spikes import spikes

NOISE_GAIN, CLEAR_GAIN = 1.8, 3.5
"""A term's gain over noise: white noise hardly ever passes the first, and never the second."""
_WHITE_MEDIAN_GAIN = 1.25
"""A term gains about 1 from white noise, by the gain's definition. This allows the median a quarter more."""
ELBOW, ELBOW_IF_NOT_WHITE = 2.5, 3
"""The sharpness of an elbow. Planted ranks mostly had the first, and smooth fields with no rank up to 2.7."""
_FAINT_ELBOW = 2
"""Enough to count a term that gains little, as in counts, whose noise the gain overrates."""
FAR_SHARPER = 10
"""Scatter and drift made sound elbows of up to 8, behind a main one that was more than ten times as sharp."""
DECISIVE = 50
"""A sharpness that marks the end of something. The mean of counts or of an assay made an elbow of up to 20."""
_OVERWHELMING_GAIN = 1000
"""What the last term that fits in a small tensor must gain, since no later one can be compared with it."""
_MOST_WOBBLE, _MOST_WOBBLE_IF_PLAIN = 0.3, 1.0
"""Terms that fitted drift or noise had the first or more. The second, where the data no longer determines the terms,
is allowed if only white noise follows and no decisive elbow went before."""
_LEAST_AGREEMENT = 0.25
"""Two starts of eight, so that one lucky start does not count."""
_CANCELLING = 5
"""A term this many times the size of the whole tensor is mostly undone by another."""
_LOOSE = "has terms that the data does not pin down"


class Elbows:
    """A reading of a scan as it stands. `ended` says that the tensor has no room for another term."""

    def __init__(self, scan: Scan, ended: bool) -> None:
        self.scan, self.ended, self._falls = scan, ended, scan.falls()
        self.gains = {rank: gain for rank in self._falls if (gain := scan.gain(rank)) is not None}
        self.sharpness = {rank: self._falls[rank] / self._next_fall(rank) for rank in self._falls}
        """What a term takes from the squared error, over the most that any later one takes."""
        self.gaining = [
            rank
            for rank, gain in self.gains.items()
            if gain > NOISE_GAIN or (gain > _WHITE_MEDIAN_GAIN and self.sharpness[rank] >= _FAINT_ELBOW)
        ]
        self.ranks = [rank for rank in self.gaining if self.sharpness[rank] >= ELBOW and self._has_sequel(rank)]

    @property
    def white_after(self) -> int | None:
        """The rank past which terms take only what they would from white noise."""
        rank = max(self.gaining, default=0)
        is_white = self._has_sequel(rank) and median(self.later_gains(rank) or [0]) <= _WHITE_MEDIAN_GAIN
        return rank if is_white else None

    @property
    def sharpest(self) -> int | None:
        """Of the elbows past the first term, which is often just the mean."""
        return max((rank for rank in self.ranks if rank > 1), key=self.sharpness.__getitem__, default=None)

    def later_gains(self, rank: int) -> list[float]:
        return [gain for later, gain in self.gains.items() if later > rank]

    def is_proven(self, rank: int) -> bool:
        """Whether the floor under one term fewer shows an elbow here, however good a fit was missed there."""
        return self.scan.search.floor(rank - 1) ** 2 - self.scan.error(rank) ** 2 >= ELBOW * self._next_fall(rank)

    def flaw(self, rank: int) -> str | None:
        """Why the fit at this rank is not sound. The cheap tests come first."""
        scan = self.scan
        if scan.search.is_matrix:  # its terms are never unique, so only their number means anything
            return None
        if spikes(scan, rank):
            return "spends a term on one entry"
        if not self._is_pinned(rank):
            return _LOOSE
        if not (self._is_found(rank) or (scan.press(rank) and self._is_found(rank))):
            return "has terms that other starts do not find"
        if scan.fate(rank) is Fate.DIVERGES or unit_columns(scan.search.best[rank].factors)[0].max() > _CANCELLING:
            return "has terms that grow and cancel"
        return None if self._is_pinned(rank) else _LOOSE  # the fit has now been followed to its end

    def _is_found(self, rank: int) -> bool:
        return self.scan.agreement(rank) >= _LEAST_AGREEMENT

    def _is_pinned(self, rank: int) -> bool:
        """The next term measures the noise, white or not: it would take (σ Σ√size)² from white noise."""
        search = self.scan.search
        noise = math.sqrt(self._next_fall(rank) * math.prod(search.shape) / search.observed)
        is_plain = rank == self.white_after and all(self.sharpness[r] < DECISIVE for r in range(2, rank))
        most = _MOST_WOBBLE_IF_PLAIN if is_plain else _MOST_WOBBLE
        return wobble(search.best[rank].factors, noise / sum(map(math.sqrt, search.shape))) <= most

    def _next_fall(self, rank: int) -> float:
        later = [fall for r, fall in self._falls.items() if r > rank]
        left = self.scan.error(self.scan.top) ** 2
        return max(*later, left * (not later), 1e-300)

    def _has_sequel(self, rank: int) -> bool:
        """Whether enough later terms have a gain to compare this one's with."""
        later = len(self.later_gains(rank))
        return later >= 2 or (self.ended and (later >= 1 or self.gains.get(rank, 0) > _OVERWHELMING_GAIN))
