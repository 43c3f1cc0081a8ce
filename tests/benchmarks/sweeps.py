"""Time a sweep, beside TensorLy and pyttb, each at its best number of BLAS threads."""

import os
import timeit

import numpy as np
import pyttb
from tensorly.cp_tensor import CPTensor
from tensorly.decomposition import parafac
from threadpoolctl import threadpool_limits

import cp_engine as cp
from cp_engine.fitting import random_start
from cp_engine.grid import Setting
from cp_engine.survey import SurveySpec


def seconds(work, repeat=5):
    """The best of several runs, over the choices of threading."""
    times = []
    for threads in {1, os.cpu_count()}:
        with threadpool_limits(threads):
            times += timeit.repeat(work, number=1, repeat=repeat)
    return min(times)


def our_sweep(tensor, rank, sweeps):
    return seconds(lambda: cp.fit(tensor, rank, max_sweeps=sweeps, stop=cp.Budget())) / sweeps


def peer_sweeps(tensor, rank, sweeps):
    """Both compute the error each sweep, with a tolerance that is never met."""
    start, dense = random_start(tensor.shape, rank, 0), pyttb.tensor(tensor)

    def tensorly():
        init = CPTensor((np.ones(rank), [f.copy() for f in start]))
        return len(parafac(tensor, rank, n_iter_max=sweeps, tol=1e-300, init=init, return_errors=True)[1])

    def toolbox():
        return (
            pyttb.cp_als(dense, rank, stoptol=0, maxiters=sweeps, init=pyttb.ktensor(start), printitn=0)[2]["iters"] + 1
        )

    return {"TensorLy": seconds(tensorly) / tensorly(), "pyttb": seconds(toolbox) / toolbox()}


def compared(ours, peers):
    return f"{ours * 1e6:,.2f} µs; " + ", ".join(f"{theirs / ours:.1f}× {name}" for name, theirs in peers.items())


def measure():
    small = cp.Random(noise=0.01).tensor()
    peers = peer_sweeps(small, 4, 500)
    yield "a sweep, 6×6×6 at rank 4", compared(our_sweep(small, 4, 6000), peers)
    spec = SurveySpec(Setting(seed=1))
    whole, sweeps = seconds(spec.compute), sum(spec.result(spec.compute()).sweeps_spent(cp.Usual()))
    yield "a grid position, with every rule's stop", f"{whole:.2f} s; a sweep {compared(whole / sweeps, peers)}"
