"""The spaces of a tensor with missing entries: one fills them in from the fit, and the other leaves them out."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from cp_engine.compression import observed_spectra, singular_bases
from cp_engine.search.candidates import Candidate, Core
from cp_engine.search.spaces import OneRankSpace, Space
from cp_engine.solvers.blas.products import along_terms
from cp_engine.support.caching import cached_property
from cp_engine.tensors import Array, Factors, compose, composed_blocks, front_modes

_MASKED_ENTRIES, _FEW_HOLES = 500_000, 0.7
"""Past this size a masked sweep takes over 10 ms. Filling in is quicker then, if this share or more is observed."""
_REFILLS = 3
"""A huge tensor's singular vectors are worked out afresh, with its holes filled from the fit, up to this rank."""
_MANY_TERMS = 10
"""A masked sweep costs the square of the rank, and a step only the rank. On drawn tensors, steps win from here on."""
_CLEAR_GAP = 1.3
"""Between two singular values. Those of noise, which is what the error of a filling looks like, lie far closer."""
_WILD = 3
"""Times the largest entry. A hole may hide a peak, but seldom one so much higher than all that was seen."""


class FilledSpace(Space):
    """A huge tensor with few holes. Each core is taken with the holes filled from the fit so far."""

    missing: np.ndarray
    direct_entries = Space.direct_entries // 10

    def __init__(self, unit: Array, tick: Callable[[], object], shape: tuple[int, ...] = ()) -> None:
        super().__init__(unit, tick, shape)
        self.missing = np.isnan(unit)
        self.observed -= int(np.count_nonzero(self.missing))

    @cached_property
    def effective_shape(self) -> tuple[int, ...]:
        return self.distinct_shape

    def shape_for(self, rank: int) -> tuple[int, ...]:
        return self.distinct_shape

    def runs_wild(self, model: Candidate) -> bool:
        peak = max(np.nanmax(self.unit), -np.nanmin(self.unit))
        return any(np.abs(block).max() > _WILD * peak for _, block in composed_blocks(model.factors))

    def filled(self, model: Candidate | None) -> Array:
        filled = compose(model.factors) if model else np.full(self.unit.shape, np.nanmean(self.unit))
        np.copyto(filled, self.unit, where=~self.missing)
        return filled

    def residual(self, factors: Factors) -> Array:
        residual = super().residual(factors)
        residual[self.missing] = 0
        return residual

    def compressed(self, rank: int, guides: Iterable[Candidate]) -> Core:
        tensor = self._filled_by(guides)
        if self.unit.size <= _MASKED_ENTRIES or rank <= _REFILLS:
            self._singular = []  # a long mode's are as large as the tensor
            self._singular = singular_bases(tensor, self.tick)
        return self._compressed(tensor, rank)

    def for_starts(self, compressed: Core, rank: int) -> Core:
        return self.whole if self.is_small(rank) else compressed

    def _seen_sums(self, factors: Factors) -> Array:
        return along_terms(1.0 - self.missing, factors)

    @cached_property
    def _spectra(self) -> list[Array]:
        return observed_spectra(self.unit)


class MaskedSpace(FilledSpace):
    """Any other tensor with holes. A filled core only gives the starts, which are then fitted to what was observed."""

    def needs_sweeps(self, rank: int) -> bool:
        return not self.is_small(rank)

    def may_mislead(self, model: Candidate) -> bool:
        return self.unit.size <= _MASKED_ENTRIES and self.observed < _FEW_HOLES * self.unit.size


class OneRankMaskedSpace(MaskedSpace):
    """The same, fitted at one rank only. With many terms, Gauss-Newton steps on the whole tensor replace the sweeps."""

    def needs_sweeps(self, rank: int) -> bool:
        return super().needs_sweeps(rank) and not self.needs_steps(rank)

    def needs_steps(self, rank: int) -> bool:
        """Sweeps will do where they are cheap, or where the terms stand so clear of the rest that few are needed."""
        if rank < _MANY_TERMS or rank * self._distinct_share < _MANY_TERMS / 2:
            return False
        clear = [len(values) > rank and values[rank - 1] > _CLEAR_GAP * values[rank] for values in self._filled_spectra]
        return sum(clear) < 2

    def for_starts(self, compressed: Core, rank: int) -> Core:
        return compressed if self.needs_sweeps(rank) else self.whole

    def around(self, model: Candidate) -> Core:
        return self.whole

    def leaves_only_noise(self, model: Candidate, core: Core) -> bool:
        return self._leaves_no_pattern(model) and not self.runs_wild(model)

    def may_mislead(self, model: Candidate) -> bool:
        """With no fit of one term fewer to start from, even a few holes can draw a term into them."""
        if self.unit.size <= _MASKED_ENTRIES and self.runs_wild(model):
            return True
        return super().may_mislead(model) and not self._leaves_no_pattern(model)

    @cached_property
    def _filled_spectra(self) -> list[Array]:
        return [values for _, values in self._singular]

    @cached_property
    def _distinct_share(self) -> float:
        """Of the mask's rows, as a sweep lays it out. Holes in bands or fibres leave few, and make a sweep cheap."""
        rows = self.missing.reshape(math.prod(self.unit.shape[: front_modes(self.unit.shape)]), -1)
        return len({row.tobytes() for row in np.packbits(rows, axis=1)}) / len(rows)


def space_of(unit: Array, tick: Callable[[], object], shape: tuple[int, ...] = (), is_one_rank: bool = False) -> Space:
    """Return the kind of space that suits this tensor."""
    if not (holes := np.count_nonzero(np.isnan(unit))):
        return (OneRankSpace if is_one_rank else Space)(unit, tick, shape)
    if unit.size > _MASKED_ENTRIES and unit.size - holes >= _FEW_HOLES * unit.size:
        return FilledSpace(unit, tick, shape)
    return (OneRankMaskedSpace if is_one_rank else MaskedSpace)(unit, tick, shape)
