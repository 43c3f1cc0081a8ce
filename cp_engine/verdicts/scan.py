"""Fits at one rank after another, with more effort wherever a verdict would rest on them."""

from numpy.typing import ArrayLike

from cp_engine.progress import Progress
from cp_engine.tensors import checked, unit_scaled
from cp_engine.verdicts.evidence import Evidence, evidence_at, gain_over_noise, noise_share, parameters
from cp_engine.verdicts.fate import Fate, follow
from cp_engine.verdicts.search import Search


class Scan:
    def __init__(self, tensor: ArrayLike, progress: Progress) -> None:
        unit, self.scale = unit_scaled(checked(tensor))
        self.progress, self.share = progress, 0.0
        self.search = Search(unit, lambda: self.progress(self.share))
        self._fates: dict[int, tuple[float, Fate]] = {}
        self._pressed: set[int] = set()

    @property
    def top(self) -> int:
        return len(self.search.best)

    def extend(self) -> None:
        """Fit the next rank, just well enough to tell its gain from noise. After noise, only a cliff matters."""
        rank = self.top + 1
        in_noise = rank > 1 and (gain_over_noise(self.search, self.top) or 1) < 1
        self.search.attempt(rank, self._tolerance(rank) * (5 if in_noise else 1), random_starts=0 if in_noise else 1)

    def press(self, rank: int) -> bool:
        """Try much harder at this rank, once. Returns whether it did."""
        if rank < 1 or rank in self._pressed:
            return False
        self._pressed.add(rank)
        self.search.attempt(rank, self._tolerance(rank) / 10, random_starts=5, limit=100)
        return True

    def fate(self, rank: int) -> Fate:
        """Follow the best fit to its end. It is called divergent only after more starts have failed to beat it."""
        search = self.search
        if rank not in self._fates or self._fates[rank][0] != search.best[rank].error:
            search.best[rank], fate = follow(search, search.best[rank])
            self._fates[rank] = search.best[rank].error, fate
        fate = Fate.RESTS if search.is_matrix and search.missing is None else self._fates[rank][1]
        return self.fate(rank) if fate is not Fate.RESTS and self.press(rank) else fate

    def is_exact(self, rank: int) -> bool:
        return self.search.best[rank].is_exact and self.fate(rank) is Fate.RESTS

    def is_saturated(self, rank: int) -> bool:
        """Whether this many terms have parameters enough to fit any tensor of the shape."""
        return parameters(self.search.unit.shape, rank) >= self.search.observed

    def error(self, rank: int) -> float:
        return self.search.best[rank].error if rank else 1.0

    def gains(self) -> dict[int, float]:
        """Each term's gain over noise, where there is one."""
        gains = {rank: gain_over_noise(self.search, rank) for rank in range(1, self.top + 1)}
        return {rank: gain for rank, gain in gains.items() if gain is not None}

    def evidence(self, rank: int) -> Evidence:
        return evidence_at(self.search, rank, self.scale)

    def _tolerance(self, rank: int) -> float:
        return min(0.02, 0.03 * (noise_share(self.search, rank) or 1))
