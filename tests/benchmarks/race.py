"""Time to the right answer: each library's default call, in turns on the same tensors, on one thread."""

import importlib
import sys
import time
import warnings
from collections import defaultdict
from statistics import geometric_mean, median

import numpy as np
import pytensorlab
import tensorly.datasets
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine.support.blas_threads import one_thread
from cp_engine.tensors import compose
from tests.conftest import SHARED

SEED = 2028
DRAWN_SEEDS = range(SEED, SEED + 5)
"""The mean of a hundred draws moves by a fifth from seed to seed, so five hundred are taken."""
REAL_SEEDS, NEAR = 5, 1.001
"""A real fit has arrived if it is within 0.1% of the lowest error that any of them, or `diagnose`, finds."""


def ours(tensor, rank, seed):
    fit = cp.fit(tensor, rank, seed)
    return fit.factors, fit.weights


def tensorlab(tensor, rank, seed):
    pytensorlab.set_rng(seed)
    seen = ~np.isnan(tensor)
    given = tensor if seen.all() else pytensorlab.IncompleteTensor(tensor[seen], seen.nonzero(), tensor.shape)
    return pytensorlab.cpd(given, rank, print_steps=False)[0].factors, 1.0


def tensorly_(tensor, rank, seed):
    seen = ~np.isnan(tensor)
    weights, factors = parafac(np.nan_to_num(tensor), rank, mask=None if seen.all() else seen * 1.0, random_state=seed)
    return factors, weights


LIBRARIES = {"Swampwatch": ours, "pyTensorlab": tensorlab, "TensorLy": tensorly_}


def timed(library, tensor, rank, seed):
    """The error and the seconds. A refusal has an error of 1."""
    began = time.process_time()
    try:
        with warnings.catch_warnings(action="ignore"):
            factors, weights = LIBRARIES[library](tensor, rank, seed)
    except (ValueError, np.linalg.LinAlgError):
        return 1.0, time.process_time() - began
    seconds, seen = time.process_time() - began, ~np.isnan(tensor)
    return np.linalg.norm((tensor - compose(factors, weights))[seen]) / np.linalg.norm(tensor[seen]), seconds


def line(results):
    """From whether each fit arrived and its seconds, by library."""
    times = {library: median(seconds for _, seconds in rows) for library, rows in results.items()}
    cells = [f"{name} {sum(ok for ok, _ in rows)} in {times[name] * 1e3:,.1f} ms" for name, rows in results.items()]
    ratio = times["pyTensorlab"] / times["Swampwatch"]
    return ratio, f"{'; '.join(cells)}; {ratio:.1f}× pyTensorlab's speed"


def acceptance(name):
    sys.path.append(str(SHARED / "acceptance"))
    return importlib.import_module(name)


def drawn():
    """Problems of every order, size and rank. A fit that takes over ten seconds is cut off, and has not arrived."""
    problems, rows = acceptance("drawn"), []
    for case in (case for seed in DRAWN_SEEDS for case in problems.cases(seed, 100)):
        fitters = (lambda tensor, rank, fit=fit: compose(*fit(tensor, rank, 0)) for fit in (ours, tensorlab))
        (arrived, seconds), (they_arrived, theirs) = (problems.timed(fitter, case) for fitter in fitters)
        rows.append((case.rank, arrived, they_arrived, theirs / seconds))
    for title, (low, high) in {"up to rank 15": (1, 15), "above rank 15": (16, 60), "all": (1, 60)}.items():
        _, arrived, they_arrived, ratios = map(np.array, zip(*(row for row in rows if low <= row[0] <= high)))
        counts = f"of {len(ratios)}, Swampwatch {arrived.sum()} and pyTensorlab {they_arrived.sum()}"
        worst = f"at worst {ratios[they_arrived].min():.2f}× where it arrives, and {ratios.min():.2f}× in all"
        yield f"drawn, {title}", f"{counts}; {geometric_mean(ratios):.1f}× its speed, {worst}"
    yield "drawn, by seed", ", ".join(f"{geometric_mean(hundred):.1f}×" for hundred in ratios.reshape(-1, 100))


def planted():
    race = acceptance("race")
    results, complete = defaultdict(lambda: defaultdict(list)), []
    for case in race.cases(SEED):
        for library in LIBRARIES:
            error, seconds = timed(library, case.tensor, case.rank, 0)
            results[case.kind][library].append((error <= case.planted_error, seconds))
    for kind, found in results.items():
        ratio, words = line(found)
        if not race.KINDS[kind][-1]:
            complete.append(ratio)
        yield kind, words
    arrived = {
        library: sum(bool(ok) for found in results.values() for ok, _ in found[library]) for library in LIBRARIES
    }
    yield "all that arrive", str(arrived)
    yield "geometric mean of the complete kinds", f"{geometric_mean(complete):.1f}× pyTensorlab's speed"


def real_tensors():
    def load(name):
        return np.load(SHARED / f"data/{name}.npy").astype(float)

    yield "amino", load("amino"), 3
    yield "girls, centred and scaled", cp.prepare(load("girls"), cp.Centre(0), cp.Scale(1)).values, 3
    yield "COVID serology", load("covid"), 2
    yield "TV ratings", load("tv_centred_scaled"), 2
    yield "Dorrit with its false zeros", load("dorrit_clean_23"), 4
    yield "Dorrit with its scatter missing", load("dorrit_masked"), 4
    yield "IL-2", load("il2"), 2
    kinetic = tensorly.datasets.load_kinetic()
    marked = np.where(kinetic.missing_values_position, np.nan, kinetic.tensor)
    yield "kinetic fluorescence", np.delete(marked, kinetic.outlier_measurements_idx, axis=0), 4


def real():
    for name, tensor, rank in real_tensors():
        found = defaultdict(list)
        for seed in range(REAL_SEEDS):
            for library in LIBRARIES:
                found[library].append(timed(library, tensor, rank, seed))
        best = min(cp.diagnose(tensor, rank).error, *(error for rows in found.values() for error, _ in rows))
        results = {
            library: [(error <= NEAR * best, seconds) for error, seconds in rows] for library, rows in found.items()
        }
        yield f"{name} at rank {rank}", line(results)[1]


def measure():
    if not SHARED.is_dir():
        return
    with one_thread(), warnings.catch_warnings(action="ignore", category=cp.ConvergenceWarning):
        complete = cp.Random(noise=0.01, size=20).tensor()
        for library in LIBRARIES:  # two of them compile or load kernels on their first call
            timed(library, complete, 3, 0)
            timed(library, np.where(complete > 2, np.nan, complete), 3, 0)
        yield from drawn()
        yield from planted()
        yield from real()
