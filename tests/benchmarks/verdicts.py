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
from cp_engine.blas_threads import one_thread
from tests.conftest import SHARED


def timed(work, *args):
    began, result = time.perf_counter(), work(*args)
    return result, time.perf_counter() - began


def tensorly_scan(tensor):
    for rank in range(1, 9):
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(np.linalg.LinAlgError), one_thread():
            parafac(tensor, rank)


def measure():
    if not SHARED.is_dir():
        yield "verdicts", "skipped: needs the population in ../shared"
        return
    population, counts, times = runpy.run_path(SHARED / "acceptance/population.py"), Counter(), []
    for case in population["rank_cases"](3, 500):
        choice, seconds = timed(cp.choose_rank, case.tensor)
        counts["right" if choice.rank == case.rank else "wrong" if choice.rank else "undecided"] += 1
        times.append((seconds, timed(tensorly_scan, case.tensor)[1]))
    ours, theirs = map(median, zip(*times))
    yield "choose_rank on 500 rank cases", ", ".join(f"{counts[k]} {k}" for k in ("right", "wrong", "undecided"))
    yield "  median time", f"{ours * 1e3:.0f} ms: {theirs / ours:.1f}× TensorLy's defaults at ranks 1 to 8"
    cases = population["boundary_cases"](3, 400)
    found = Counter((case.boundary, cp.diagnose(case.tensor, case.rank).regime == "boundary") for case in cases)
    boundaries = found[True, True] + found[True, False]
    yield (
        "diagnose on 400 boundary cases",
        f"{found[True, True]} of {boundaries} found, {found[False, True]} false alarms",
    )
    yield "choose_rank on amino", f"{timed(cp.choose_rank, np.load(SHARED / 'data/amino.npy'))[1]:.1f} s"
