"""The line search for small tensors. Each lane keeps or drops its own jump."""

from collections.abc import Sequence

import numpy as np

from cp_engine.solvers import jumps
from cp_engine.solvers.compiled import als, lanes
from cp_engine.solvers.compiled.blocks import BLOCK, Pointer, Value
from cp_engine.solvers.compiled.lanes import every, if_above, pointer, shifted
from cp_engine.solvers.compiled.rows import judged
from cp_engine.solvers.solver import RIDGE
from cp_engine.support.compiling import helper, inner, kernel, pasted
from cp_engine.tensors import Array, Factors

_sweeps = pasted(als.run_sweeps)


class CompiledLineSearch(als.CompiledAls):
    def __init__(self, tensors: Sequence[Array], starts: Sequence[Factors], ridge: float, stride: int) -> None:
        super().__init__(tensors, starts, ridge, stride)
        entries = (self._factors.size + self._weights.size) // lanes.LANES
        self._previous, self._trial, self._jump = lanes.zeros(entries), lanes.zeros(entries), lanes.zeros(3)
        self._trial_scratch = lanes.zeros(len(self._arguments[-1]))  # a sweep relies on the zeros that pad its own
        self.state += [self._previous, self._jump]

    def advance(self, sweeps: int) -> Array:
        rows = lanes.zeros(sweeps, 4)
        _sweeps_and_jumps(*self._arguments, rows, self._previous, self._trial, self._trial_scratch, self._jump)
        return rows.T[: self.fits]

    def costs(self, sweeps: int) -> Array:
        return super().costs(sweeps) * jumps.sweep_cost(self._shape.tolist(), self._rank)


@kernel
def _sweeps_and_jumps(
    tensor: Array, missing: Array, impute: bool, stacked: Array, weights: Array,
    shape: np.ndarray, offsets: np.ndarray, rank: int, ridge: float, scratch: Array, trace: Array,
    previous_model: Array, trial_model: Array, trial_scratch: Array, jump_length: Array,
) -> None:  # fmt: skip
    """The two models hold the stacked factors and then the weights. `jump_length` has two more rows, to work in."""
    tall, width, pitch = tensor.shape[1], stacked.shape[0], stacked.shape[1]
    last, square, entries = len(shape) - 1, rank * rank, width * pitch
    factors, sizes, out, jump = pointer(stacked), pointer(weights), pointer(trace), pointer(jump_length)
    previous, trial = pointer(previous_model), pointer(trial_model)
    trial_sizes, zero = shifted(trial, entries), every(0.0)
    products = pointer(trial_scratch)
    grams = shifted(products, 2 * width * (tall + BLOCK))
    norms, spare = shifted(grams, len(shape) * square), shifted(grams, len(shape) * square + rank)

    for sweep in range(len(trace)):
        row = trace[sweep : sweep + 1]
        _sweeps(tensor, missing, impute, stacked, weights, shape, offsets, rank, ridge, scratch, row)
        _extrapolate(trial, factors, previous, jump[0], entries)
        _extrapolate(trial_sizes, sizes, shifted(previous, entries), jump[0], rank)
        for r in range(rank):  # a size that went negative hands its sign to the first factor
            sign = if_above(zero, trial_sizes[r], every(-1.0), every(1.0))
            trial_sizes[r] *= sign
            for k in range(r * pitch, r * pitch + shape[0]):
                trial[k] *= sign
        for mode in range(last + 1):
            factor, gram = shifted(trial, offsets[mode]), shifted(grams, mode * square)
            als.gram_of(gram, factor, pitch, shape[mode], rank)
            als.normalise(factor, pitch, shape[mode], gram, norms, spare, rank)
            for r in range(rank):
                trial_sizes[r] *= norms[r]

        error = _error(tensor, missing, impute, trial, trial_sizes, pitch, width, shape, offsets, rank, products, spare)
        jump[1], jump[2] = _objective(out[4 * sweep], sizes, rank, ridge), _objective(error, trial_sizes, rank, ridge)
        for lane in range(lanes.LANES):
            jump_length[1, lane], jump_length[0, lane] = judged(
                jump_length[0, lane], jump_length[1, lane], jump_length[2, lane]
            )
        gain = jump[1]
        for k in range(entries):
            factors[k] = if_above(gain, zero, trial[k], factors[k])
        for r in range(rank):
            sizes[r] = if_above(gain, zero, trial_sizes[r], sizes[r])
        if impute:  # the trial left its own values in the holes
            _error(tensor, missing, impute, factors, sizes, pitch, width, shape, offsets, rank, products, spare)

        als.subproblem(spare, grams, last, last, rank, ridge)
        largest, cosine = als.terms_of(trial_sizes, spare, shifted(grams, last * square), rank)
        out[4 * sweep] = if_above(gain, zero, error, out[4 * sweep])
        out[4 * sweep + 1] = if_above(gain, zero, largest, out[4 * sweep + 1])
        out[4 * sweep + 2] = if_above(gain, zero, cosine, out[4 * sweep + 2])


@helper
def _extrapolate(out: Pointer, now: Pointer, previous: Pointer, jump: Value, count: int) -> None:
    """Afterwards `previous` holds `now`."""
    for k in range(count):
        out[k] = now[k] + jump * (now[k] - previous[k])
        previous[k] = now[k]


@helper
def _objective(error: Value, sizes: Pointer, rank: int, ridge: float) -> Value:
    """The squared error, with the penalty that the caller asked for."""
    total = error * error
    for r in range(rank):
        total += every(ridge - RIDGE) * sizes[r] * sizes[r]
    return total


@inner
def _error(
    tensor: Array, missing: Array, impute: bool, factors: Pointer, sizes: Pointer, pitch: int, width: int,
    shape: np.ndarray, offsets: np.ndarray, rank: int, products: Pointer, spare: Pointer,
) -> Value:  # fmt: skip
    last, tall = len(shape) - 1, tensor.shape[1]
    front, step, _ = als.khatri_rao(products, tall + BLOCK, factors, pitch, shape, offsets, last, width)
    back = shifted(factors, offsets[last])
    return als.error_of(
        pointer(tensor), pointer(missing), impute, tall, front, step, back, pitch, shape[last], sizes, spare, rank
    )
