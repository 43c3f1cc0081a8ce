"""Rayleigh and Raman scatter in fluorescence data. They lie along diagonals, which no few terms can fit."""

from dataclasses import dataclass, replace

import numpy as np

from cp_engine.inputs.labelled import WAVELENGTHS, LabelledTensor
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.preparing.steps import LearnedStep, Mode, Step
from cp_engine.tensors import Array

_NEAR, _FLANK = 5, (20, 35)
"""In nm from a line of scatter: its crest, and the ground on either side."""
_RIDGE = 2
"""A crest this many times its higher flank is scatter. A fluorescence peak is too broad to make one."""
_FEWEST_ON_A_LINE = 3
_BY_NAME = {"em": 0, "ex": 2}
"""How a mode's name begins, to put emission first and excitation last."""

Axes = tuple[int, int]
"""Emission and excitation."""


@dataclass(frozen=True, repr=False)
class CutScatter(Step):
    """Mark the entries near each line of Rayleigh and Raman scatter in fluorescence data as missing.

    Parameters
    ----------
    emission, excitation : int or str, optional
        Both must be labelled in nm, as `read_tensor` or an xarray `DataArray` can give them. By default they are the
        only two such modes. Their names tell them apart, or else the values do.
    rayleigh, raman : float or (float, float)
        The widths in nm to each side of a line, as one number or as (first order, second order).
        A width of 0 cuts nothing. The defaults are those of staRdom's vignette.
    shift : float, default 3400
        The solvent's Raman shift in cm⁻¹. The default is water's.

    Examples
    --------
    >>> spectra = swampwatch.example("spectra")
    >>> cp.prepare(spectra, cp.CutScatter()).missing > spectra.missing
    True
    """

    emission: Mode | None = None
    excitation: Mode | None = None
    rayleigh: float | tuple[float, float] = (18, 19)
    raman: float | tuple[float, float] = 15
    shift: float = 3400
    changes_values = False

    def apply(self, tensor: LabelledTensor) -> LabelledTensor:
        return replace(tensor, values=np.where(self._cut(tensor), np.nan, tensor.values))

    def described(self, tensor: LabelledTensor) -> str:
        emission, excitation = (tensor.modes[axis] for axis in self._axes(tensor))
        first, second, third, fourth = self._widths
        return (
            f"Cut Rayleigh scatter (±{first:g} and ±{second:g} nm) and Raman scatter (±{third:g} and ±{fourth:g} nm, "
            f"at {self.shift:,g} cm⁻¹) of both orders, with {emission} as emission and {excitation} as excitation"
        )

    def learn(self, tensor: LabelledTensor) -> LearnedStep:
        """Keep which mode is emission, since a few new samples may not show it."""
        emission, excitation = (tensor.modes[axis] for axis in self._axes(tensor))
        return LearnedStep(replace(self, emission=emission, excitation=excitation), tensor.slices)

    def readings(self, tensor: LabelledTensor) -> list[Axes]:
        """The ways round that the two modes can be: one, unless neither names nor values tell them apart."""
        found = wavelength_axes(tensor)
        named = [None if mode is None else tensor.axis(mode) for mode in (self.emission, self.excitation)]
        by_name = {axis: _BY_NAME.get(tensor.modes[axis][:2].lower(), 1) for axis in found if axis not in named}
        rest = sorted(by_name, key=by_name.__getitem__)
        if len(rest) > 2:
            rest = [axis for axis in rest if by_name[axis] != 1]
        is_whole = None not in named or len(rest) == named.count(None)
        axes = [rest.pop(0) if axis is None else axis for axis in named] if is_whole else []
        if len({*axes} & {*found}) != 2:
            raise Refusal(
                "Scatter is cut by wavelength, so exactly two modes need labels in nm: emission and excitation. "
                "Save those labels with the data. If more modes have them, name the two."
            )
        ways = [(axes[0], axes[1]), (axes[1], axes[0])]
        if named != [None, None] or by_name[axes[0]] != by_name[axes[1]]:
            return ways[:1]
        # The first line of Rayleigh scatter looks the same either way round, and the other three do not.
        sizes = _largest(tensor, ways[0])
        with_ridge = [way for way in ways if any(_is_ridge(sizes, gap) for gap in self._offsets(tensor, way)[1:])]
        if len(with_ridge) == 1:
            return with_ridge
        first, second = (_glow(sizes, self._offsets(tensor, way)[0]) for way in ways)
        return ways[:1] if first > _RIDGE * second else ways[1:] if second > _RIDGE * first else ways

    def finds_ridge(self, tensor: LabelledTensor, axes: Axes) -> bool:
        sizes = _largest(tensor, axes)
        return any(_is_ridge(sizes, gap) for gap in self._offsets(tensor, axes))

    @property
    def _widths(self) -> list[float]:
        try:
            widths = np.array([np.broadcast_to(width, 2) for width in (self.rayleigh, self.raman)], dtype=float).ravel()
        except (TypeError, ValueError):
            widths = np.array([np.nan])
        if not ((widths >= 0) & np.isfinite(widths)).all() or not 0 < self.shift < 1e7 / WAVELENGTHS[1]:
            raise Refusal("Give each width as nm from 0 up, and the Raman shift in cm⁻¹, such as 3400.")
        return widths.tolist()

    def _cut(self, tensor: LabelledTensor) -> np.ndarray:
        lines = zip(self._offsets(tensor, self._axes(tensor)), self._widths)
        return np.any([(np.abs(gap) <= width) & (width > 0) for gap, width in lines], 0)

    def _offsets(self, tensor: LabelledTensor, axes: Axes) -> list[Array]:
        """How far each entry's emission lies past each of the four lines, shaped to broadcast."""
        emission, excitation = (
            np.expand_dims(np.asarray(tensor.numbers(axis)), tuple(m for m in range(len(tensor.modes)) if m != axis))
            for axis in axes
        )
        raman = 1e7 / (1e7 / excitation - self.shift)
        return [emission - order * line for line in (excitation, raman) for order in (1, 2)]

    def _axes(self, tensor: LabelledTensor) -> Axes:
        if len(ways := self.readings(tensor)) > 1:
            names = [tensor.modes[emission] for emission, _ in ways]
            answers = [Answer(f"Take “{name}” for emission", "emission", name) for name in names]
            raise Question("Neither the names nor the scatter show which mode is emission.", answers)
        return ways[0]


def _largest(tensor: LabelledTensor, axes: Axes) -> Array:
    """Return the largest value over the samples, at each pair of wavelengths."""
    others = tuple(axis for axis in range(len(tensor.modes)) if axis not in axes)
    return np.fmax.reduce(np.abs(tensor.values), others, keepdims=True)


def _is_ridge(sizes: Array, offsets: Array) -> bool:
    zones = np.abs(offsets) <= _NEAR, *((_FLANK[0] < s * offsets) & (s * offsets < _FLANK[1]) for s in (1, -1))
    crest, *flanks = (sizes[zone & ~np.isnan(sizes)] for zone in zones)
    grounds = [np.median(flank) for flank in flanks if len(flank)]
    return bool(len(crest) >= _FEWEST_ON_A_LINE and grounds and np.median(crest) > _RIDGE * max(grounds))


def _glow(sizes: Array, offsets: Array) -> float:
    """The mean size where emission is longer than excitation, which is the only place for fluorescence."""
    found = sizes[(offsets > _FLANK[0]) & ~np.isnan(sizes)]
    return float(found.mean()) if len(found) else 0.0


def wavelength_axes(tensor: LabelledTensor) -> list[int]:
    """The modes whose labels could be wavelengths."""
    low, high = WAVELENGTHS
    numbers = {axis: tensor.numbers(axis) for axis, labels in enumerate(tensor.labels) if labels}
    return [axis for axis, n in numbers.items() if n is not None and low <= n.min() < n.max() <= high]
