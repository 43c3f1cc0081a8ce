"""What a user waits for, each beside a yardstick from the same run."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import median

import numpy as np

import cp_engine as cp
from cp_engine.tensors import compose
from tests.driving import ROOT

SHARED = ROOT.parent / "shared/data"


def seconds(work, rounds=3):
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def command(*words, rounds=1, **environment):
    arguments = [sys.executable, "-m", "swampwatch", *map(str, words)]
    return seconds(
        lambda: subprocess.run(arguments, check=True, capture_output=True, env=os.environ | environment), rounds
    )


def planted(shape, rank, seed):
    rng = np.random.default_rng(seed)
    clean = compose([rng.random((size, rank)) ** 2 for size in shape])
    return clean + 0.05 * clean.std() * rng.standard_normal(shape)


def measure():
    tensors = [family(noise=0.01, seed=11, index=n).tensor() for family in (cp.Random, cp.Leaning) for n in range(6)]
    sweep = seconds(lambda: cp.run(tensors[0], 4), 7) / len(cp.run(tensors[0], 4).trace)
    run = cp.run(tensors[0], 4, max_sweeps=60, solver=cp.GaussNewton())
    whole = seconds(lambda: cp.run(tensors[0], 4, max_sweeps=60, solver=cp.GaussNewton()), 7)
    yield (
        "a Gauss-Newton step on 6×6×6",
        f"{1e6 * whole / len(run.trace):.0f} µs, {whole / run.cost / sweep:.1f}× its cost",
    )
    taken = median(seconds(lambda x=x: cp.examine(x)) for x in tensors)
    yield "examine on 6×6×6 at 1% noise", f"{1e3 * taken:.0f} ms, as long as {taken / sweep:,.0f} sweeps"
    for shape in ((100, 100, 100), (40, 250, 100)):
        x = planted(shape, 4, 11)
        free, held = (seconds(lambda x=x, n=n: cp.choose_rank(x, nonnegative=n), 2) for n in (False, True))
        yield f"non-negative choose_rank on {shape}", f"{held:.2f} s, {held / free:.1f}× the free one"
    fit, new = cp.run(x, 4, nonnegative=True), planted((1000, 250, 100), 4, 12)
    yield "project 1,000 samples of 250×100", f"{seconds(lambda: cp.project(fit, new)):.2f} s"
    yield from _commands()
    x = planted((5, 10, 100_000), 3, 11)
    x[np.random.default_rng(0).random(x.shape) < 0.1] = np.nan
    for work in (cp.choose_rank, cp.examine):
        tracemalloc.start()
        work(x)
        peak = 1 + tracemalloc.get_traced_memory()[1] / x.nbytes
        tracemalloc.stop()
        yield f"peak memory of {work.__name__}, 5×10×100,000 with holes", f"{peak:.1f}× the tensor"


def _commands():
    real = (("dreem15.npz", "--cut-scatter"), ("dorrit_masked.npy", "--nonnegative"), ("il2.npy",), ("amino.npy",))
    with tempfile.TemporaryDirectory() as folder:
        np.save(tiny := Path(folder, "tiny.npy"), cp.Random().tensor())
        least = command("rank", tiny, rounds=2)
        for name, *options in real if SHARED.is_dir() else ():
            taken = command("rank", SHARED / name, *options, rounds=2)
            yield " ".join(["swampwatch rank", name, *options]), f"{taken:.1f} s, {taken / least:.1f}× that on 6×6×6"
        for options in ((), ("--nonnegative",)):
            taken = command("rank", tiny, *options, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))
            yield " ".join(["the first swampwatch rank", *options]), f"{taken:.1f} s, {taken / least:.0f}× a later one"
        taken = command("export", "--out", out := Path(folder, "site.html"))
        yield "swampwatch export", f"{taken:.0f} s for {out.stat().st_size / 1e6:.0f} MB"
