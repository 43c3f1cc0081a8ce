"""Time a sweep, beside TensorLy and pyttb, each at its best number of BLAS threads."""

import os
import time
import tracemalloc
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyttb
from tensorly.cp_tensor import CPTensor
from tensorly.decomposition import parafac
from threadpoolctl import threadpool_limits

import cp_engine as cp
from cp_engine.solvers.starts import random_start
from cp_engine.store.grid import RANKS, TENSORS, Setting
from cp_engine.store.survey import SurveySpec, dial_rules, traces_by_tensor
from tests.conftest import SHARED
from tests.reference import planted


def per_sweep(works, rounds=7):
    """Each work returns the sweeps it ran. They take turns, so that a busy moment slows all alike; the best counts."""
    best = defaultdict(lambda: np.inf)
    for threads in sorted({1, os.cpu_count()}):
        with threadpool_limits(threads):
            for _ in range(rounds):
                for name, work in works.items():
                    began, sweeps = time.perf_counter(), work()
                    best[name] = min(best[name], (time.perf_counter() - began) / sweeps)
    return best


def ours(tensor, rank, sweeps, solver=None):
    return lambda: cp.run(tensor, rank, max_sweeps=sweeps, stop=cp.Budget(), solver=solver).stop.sweep


def peers(tensor, ranks, sweeps):
    """Both compute the error each sweep, with a tolerance that is never met."""
    starts, dense = {rank: random_start(tensor.shape, rank, 0) for rank in ranks}, pyttb.tensor(tensor)

    def tensorly(rank):
        init = CPTensor((np.ones(rank), [f.copy() for f in starts[rank]]))
        return len(parafac(tensor, rank, n_iter_max=sweeps, tol=1e-300, init=init, return_errors=True)[1])

    def toolbox(rank):
        return pyttb.cp_als(dense, rank, 0, sweeps, init=pyttb.ktensor(starts[rank]), printitn=0)[2]["iters"] + 1

    return {"TensorLy": lambda: sum(map(tensorly, ranks)), "pyttb": lambda: sum(map(toolbox, ranks))}


def compared(work, others):
    times = per_sweep({"ours": work, **others})
    return f"{times['ours'] * 1e6:,.2f} µs: " + ", ".join(
        f"{times[name] / times['ours']:.1f}× {name}" for name in others
    )


def grid_position():
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ranks = pool.map(lambda rank: traces_by_tensor(Setting(seed=1), range(TENSORS), rank), RANKS[::-1])
        return sum(len(trace) for tensors in ranks for traces in tensors for trace in traces)


def measure():
    small = cp.Random(noise=0.01).tensor()
    yield "a sweep, 6×6×6 at rank 4", compared(ours(small, 4, 6000), peers(small, [4], 200))
    yield "a sweep, in a grid position's 120 fits", compared(grid_position, peers(small, RANKS, 100))
    spec = SurveySpec(Setting(seed=1), dial_rules(cp.Window))
    times = per_sweep({"fits": lambda: bool(grid_position()), "all": lambda: bool(spec.compute())}, rounds=3)
    yield "a grid position", f"{times['fits'] * 1e3:.0f} ms to fit, {times['all'] * 1e3:.0f} ms with every rule's stops"
    large = {"100×100×100 at rank 10": (planted(0, (100, 100, 100), 10, 0.05), 10, 50)}
    if (SHARED / "data/amino.npy").exists():
        large["amino at rank 3"] = (np.load(SHARED / "data/amino.npy"), 3, 200)
    for name, (tensor, rank, sweeps) in large.items():
        yield f"a sweep, {name}", compared(ours(tensor, rank, sweeps), peers(tensor, [rank], sweeps))
    tensors = {size: planted(0, (size,) * 3, 10, 0.05) for size in (46, 100, 215)}
    times = per_sweep({size: ours(tensor, 10, 50) for size, tensor in tensors.items()}, rounds=3)
    yield "time a sweep, 46³ to 100³ to 215³", f"{times[100] / times[46]:.1f}×, {times[215] / times[100]:.1f}×"
    for name, work in {"fit": ours(tensors[215], 10, 5), "choose_rank": lambda: cp.choose_rank(tensors[215])}.items():
        tracemalloc.start()
        work()
        yield (
            f"peak memory of {name} on 215³, with the tensor",
            f"{1 + tracemalloc.get_traced_memory()[1] / tensors[215].nbytes:.1f}× it",
        )
        tracemalloc.stop()
