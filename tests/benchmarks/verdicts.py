"""Score and time the verdicts on a population with known answers, where ../shared has one."""

import contextlib
import runpy
import time
import warnings
from collections import Counter
from statistics import median

import numpy as np
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine.support.blas_threads import one_thread
from cp_engine.tensors import compose
from tests.conftest import SHARED


def timed(work, *args):
    began, result = time.perf_counter(), work(*args)
    return result, time.perf_counter() - began


def tensorly_scan(tensor):
    for rank in range(1, 9):
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(np.linalg.LinAlgError), one_thread():
            parafac(tensor, rank)


def realistic():
    population, counts, times = runpy.run_path(SHARED / "acceptance/realistic.py"), Counter(), []
    for case in population["cases"](7, 30):
        choice, seconds = timed(cp.choose_rank, case.tensor)
        counts[population["outcome"](case, choice.rank, choice.candidates)] += 1
        times.append(seconds)
    outcomes = ", ".join(f"{counts[k]} {k}" for k in ("right", "listed", "missed", "wrong"))
    yield "choose_rank on 300 realistic cases", f"{outcomes}; median {median(times):.2f} s"


def large():
    rng, side = np.random.default_rng(0), 215
    signal = compose([rng.standard_normal((side, 4)) for _ in range(3)])
    noise = rng.standard_normal(signal.shape) @ np.exp(-(np.subtract.outer(range(side), range(side)) ** 2) / 8)
    tensor = np.where(rng.random(signal.shape) < 0.1, np.nan, signal + 0.1 * noise * signal.std() / noise.std())
    calls = [time.perf_counter()]
    choice, _ = cp.examine(tensor, progress=lambda _: calls.append(time.perf_counter()))
    figures = f"rank {choice.rank} in {calls[-1] - calls[0]:.0f} s; progress every {np.diff(calls).max():.1f} s or less"
    yield "examine on 215³ of rank 4, smooth noise, 10% missing", figures


def measure():
    yield from large()
    if not SHARED.is_dir():
        yield "verdicts", "skipped: needs the population in ../shared"
        return
    population, counts, times = runpy.run_path(SHARED / "acceptance/population.py"), Counter(), []
    for case in population["rank_cases"](7, 300):
        choice, seconds = timed(cp.choose_rank, case.tensor)
        counts["right" if choice.rank == case.rank else "wrong" if choice.rank else "undecided"] += 1
        times.append((seconds, timed(tensorly_scan, case.tensor)[1]))
    ours, theirs = map(median, zip(*times))
    yield "choose_rank on 300 rank cases", ", ".join(f"{counts[k]} {k}" for k in ("right", "wrong", "undecided"))
    yield "  median time", f"{ours * 1e3:.0f} ms: {theirs / ours:.1f}× TensorLy's defaults at ranks 1 to 8"
    cases = population["boundary_cases"](7, 400)
    found = Counter((case.boundary, cp.diagnose(case.tensor, case.rank).regime == "boundary") for case in cases)
    boundaries = found[True, True] + found[True, False]
    yield (
        "diagnose on 400 boundary cases",
        f"{found[True, True]} of {boundaries} found, {found[False, True]} false alarms",
    )
    yield from realistic()
    yield "choose_rank on amino", f"{timed(cp.choose_rank, np.load(SHARED / 'data/amino.npy'))[1]:.1f} s"
