"""Non-negative fits beside TensorLy's, from the same starts to the same error, each on one thread."""

import time
from statistics import median

import numpy as np
from tensorly.cp_tensor import CPTensor
from tensorly.decomposition import non_negative_parafac, non_negative_parafac_hals

import cp_engine as cp
from cp_engine.support.blas_threads import one_thread
from cp_engine.tensors import compose
from tests.conftest import SHARED

STARTS, NEAR, THEIR_SWEEPS = 5, 1.001, {"HALS": 300, "multiplicative updates": 3000}


def cases():
    rng = np.random.default_rng(0)
    for shape, rank, missing in (((20, 20, 20), 4, 0), ((100, 100, 100), 10, 0), ((40, 50, 60), 5, 0.2)):
        signal = compose([rng.random((size, rank)) ** 2 for size in shape])
        values = np.abs(signal + 0.05 * signal.std() * rng.standard_normal(shape))
        yield "×".join(map(str, shape)), np.where(rng.random(shape) < missing, np.nan, values), rank
    for name, rank in (("amino", 3), ("il2", 3), ("dorrit_masked", 4)) if SHARED.is_dir() else ():
        yield name, np.load(SHARED / f"data/{name}.npy").astype(float), rank


def theirs(tensor, start, sweeps, **options):
    """Its errors with a mask cover the filled entries too, so ours is measured from the factors that it returns."""
    init, seen = CPTensor((np.ones(start[0].shape[1]), [f.copy() for f in start])), ~np.isnan(tensor)
    solve, mask = (non_negative_parafac_hals, {}) if seen.all() else (non_negative_parafac, {"mask": seen * 1.0})
    began = time.perf_counter()
    weights, factors = solve(np.nan_to_num(tensor), len(init[0]), sweeps, init, tol=1e-300, **mask, **options)
    seconds = time.perf_counter() - began
    return seconds, np.linalg.norm((tensor - compose(factors, weights))[seen]) / np.linalg.norm(tensor[seen])


def race(tensor, rank, seed, best, most):
    """To 0.1% above the best error, or else to where TensorLy ends. Its sweeps are found to within a tenth."""
    start = [np.random.default_rng([seed, mode]).random((size, rank)) for mode, size in enumerate(tensor.shape)]
    low, high, (seconds, error) = 0, 4, theirs(tensor, start, 4)
    while error > NEAR * best and high < most:
        low, high = high, min(most, 2 * high)
        seconds, error = theirs(tensor, start, high)
    target = max(error, NEAR * best)
    while error <= NEAR * best and high - low > max(1, high / 10):
        middle = (low + high) // 2
        tried = theirs(tensor, start, middle)
        low, high, seconds = (low, middle, tried[0]) if tried[1] <= target else (middle, high, seconds)
    reached = cp.run(tensor, rank, init=start, nonnegative=True).trace.error <= target
    if not reached.any():
        return 0.0, np.inf, seconds
    began = time.perf_counter()
    cp.run(tensor, rank, init=start, max_sweeps=int(reached.argmax()) + 1, nonnegative=True)
    ours = time.perf_counter() - began
    return seconds / ours, ours, seconds


def measure():
    with one_thread():
        for name, tensor, rank in cases():
            peer = "multiplicative updates" if np.isnan(tensor).any() else "HALS"
            best = min(cp.run(tensor, rank, seed, nonnegative=True).error for seed in range(STARTS))
            ratios, ours, others = zip(*(race(tensor, rank, seed, best, THEIR_SWEEPS[peer]) for seed in range(STARTS)))
            times = f"{median(ours) * 1e3:,.1f} ms against {median(others) * 1e3:,.0f} ms"
            yield f"{name} at rank {rank}", f"{median(ratios):,.1f}× its {peer} (least {min(ratios):,.1f}×); {times}"
