"""Where a tensor's main structure ends: at an elbow of the error, with terms that are sound.

The thresholds were set on the planted and real tensors that `docs/verdicts.md` lists.
"""

import math
from statistics import median

import numpy as np

from cp_engine.verdicts.evidence import CLEAR_GAIN, NOISE_GAIN
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.soundness import LEAST_AGREEMENT, cramer_rao_bound
from cp_engine.verdicts.spikes import spikes

WHITE_GAIN = 1.25
"""A term gains about 1 from white noise, by the gain's definition. This allows the median a quarter more."""
ELBOW = 2.5
"""The sharpness of an elbow. Planted ranks mostly had this, and smooth fields with no rank seldom."""
FAR_SHARPER = 10
"""An elbow under this is mild: it may be only a bend within the main structure."""
DECISIVE = 50
"""A sharpness that marks the end of something. The mean of counts or of an assay made an elbow of up to 20."""
_LOOSEST_TERM, _LOOSEST_TERM_IF_PLAIN = 0.3, 1.0
"""Limits on how far noise may move a term, as a share of its size. Terms that fitted drift or noise passed the first.
The second is allowed if only white noise follows, and no earlier elbow was decisive."""
_ONE_ENTRY, _LOOSE = "spends a term on one entry", "has terms that the data does not pin down"


class Elbows:
    """A reading of a scan as it stands. `ended` says that the tensor has no room for another term."""

    def __init__(self, scan: Scan, ended: bool) -> None:
        self.scan, self.ended, self._falls = scan, ended, scan.falls()
        self.gains = {rank: gain for rank in self._falls if (gain := scan.gain(rank)) is not None}
        self.sharpness = {rank: self._falls[rank] / self._next_fall(rank) for rank in self._falls}
        """What a term takes from the squared error, over the most that any later one takes."""
        self.gaining = [rank for rank in self.gains if self._gains_more_than_noise(rank)]
        self.ranks = [rank for rank in self.gaining if self.sharpness[rank] >= ELBOW and self._has_sequel(rank)]

    @property
    def white_after(self) -> int | None:
        """The rank past which terms take only what they would from white noise."""
        rank = max(self.gaining, default=0)
        is_white = self._has_sequel(rank) and median(self.later_gains(rank) or [0]) <= WHITE_GAIN
        return rank if is_white else None

    @property
    def sharpest(self) -> int | None:
        """Of the elbows past the first term, which is often just the mean."""
        return max((rank for rank in self.ranks if rank > 1), key=self.sharpness.__getitem__, default=None)

    def later_gains(self, rank: int) -> list[float]:
        return [gain for later, gain in self.gains.items() if later > rank]

    def is_proven(self, rank: int) -> bool:
        """Whether the floor under one term fewer shows an elbow here, however good a fit was missed there."""
        return self.scan.space.floor(rank - 1) ** 2 - self.scan.error(rank) ** 2 >= ELBOW * self._next_fall(rank)

    def flaw(self, rank: int) -> str | None:
        """Why the fit at this rank is not sound. The cheap tests come first."""
        scan = self.scan
        if scan.space.is_matrix:  # its terms are never unique, so only their number means anything
            return None
        if spikes(scan, rank):
            return _ONE_ENTRY
        if not self._is_pinned(rank):
            return _LOOSE
        if not (self._is_found(rank) or (scan.press(rank) and self._is_found(rank))):
            return "has terms that other starts do not find"
        if scan.cancels(rank):
            return "has terms that grow and cancel"
        return None if self._is_pinned(rank) else _LOOSE  # the fit has now been followed to its end

    def shares_vectors(self, rank: int) -> bool:
        """Whether in some mode the terms span fewer directions than there are terms, but for what noise adds."""
        search = self.scan.search
        grams = [factor.T @ factor for factor in search.best[rank].factors]
        for mode, size in enumerate(search.space.shape):
            others = np.prod([gram for other, gram in enumerate(grams) if other != mode], axis=0)
            weakest = np.linalg.eigvals(grams[mode] @ others).real.min()
            if size >= rank and weakest < CLEAR_GAIN * size * self._noise(rank) ** 2:
                return True
        return False

    def _gains_more_than_noise(self, rank: int) -> bool:
        """A slight gain counts if it makes an elbow, unless so little is left to fit that chance makes those."""
        gain, has_room = self.gains[rank], not self.scan.is_saturated(2 * rank)
        return gain > NOISE_GAIN or (gain > WHITE_GAIN and self.sharpness[rank] >= ELBOW and has_room)

    def _is_found(self, rank: int) -> bool:
        return self.scan.agreement(rank) >= LEAST_AGREEMENT

    def _is_pinned(self, rank: int) -> bool:
        is_plain = rank == self.white_after and all(self.sharpness[r] < DECISIVE for r in range(2, rank))
        most = _LOOSEST_TERM_IF_PLAIN if is_plain else _LOOSEST_TERM
        return cramer_rao_bound(self.scan.search.best[rank].factors, self._noise(rank)) <= most

    def _noise(self, rank: int) -> float:
        """Return each entry's noise, by what the next term takes. From white noise it would take (σ Σ√size)²."""
        search = self.scan.search
        size = math.sqrt(self._next_fall(rank) * math.prod(search.space.shape) / search.space.observed)
        return size / sum(map(math.sqrt, search.space.shape))

    def _next_fall(self, rank: int) -> float:
        later = [fall for r, fall in self._falls.items() if r > rank]
        left = self.scan.error(max(self._falls)) ** 2
        return max(*later, left * (not later), 1e-300)

    def _has_sequel(self, rank: int) -> bool:
        """Whether enough later terms have a gain to compare this one's with."""
        later = len(self.later_gains(rank))
        return later >= 2 or (self.ended and (later >= 1 or self.gains.get(rank, 0) > DECISIVE))
