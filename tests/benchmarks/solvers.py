"""The line search beside TensorLy's, and all three solvers on one axis of cost."""

from statistics import median

import numpy as np
from tensorly.cp_tensor import CPTensor
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine.solvers.starts import random_start
from tests.benchmarks.sweeps import compared, ours, per_sweep
from tests.reference import tensorly_line_search

CAP, ENOUGH, TENSORS = 3000, 1e-6, 30
FAMILIES = {"random": cp.Random, "leaning": cp.Leaning}


def sweeps_needed(errors):
    return min(CAP, 1 + int(np.sum(errors > ENOUGH)))


def summary(counts):
    return f"{sum(counts):,} in all, median {median(counts):,.0f}, {sum(count < CAP for count in counts)} arrive"


def measure():
    small = cp.Random(noise=0.01).tensor()

    def tensorly():
        init = CPTensor((np.ones(4), random_start(small.shape, 4, 0)))
        parafac(small, 4, n_iter_max=200, tol=1e-300, init=init, linesearch=True)
        return 200

    yield (
        "a line-search sweep, 6×6×6 at rank 4",
        compared(ours(small, 4, 6000, cp.LineSearch()), {"TensorLy": tensorly}),
    )
    for name, family in FAMILIES.items():
        cases = [(p.tensor(), p.start(3, 0)) for p in (family(seed=1, index=index) for index in range(TENSORS))]
        theirs = [sweeps_needed(tensorly_line_search(tensor, start, CAP, ENOUGH)) for tensor, start in cases]
        yield f"sweeps to 10⁻⁶, {name}: TensorLy's line search", summary(theirs)
        for solver in (cp.Als(), cp.LineSearch(), cp.GaussNewton()):
            traces = [cp.run(tensor, 3, init=start, max_sweeps=CAP, solver=solver).trace for tensor, start in cases]
            counts = [sweeps_needed(trace.error) if trace.error[-1] <= ENOUGH else CAP for trace in traces]
            cost = median(trace.cost[min(count, len(trace)) - 1] for trace, count in zip(traces, counts))
            yield f"  {solver.label}", f"{summary(counts)}; median cost {cost:,.0f}"
    times = per_sweep({"als": ours(small, 4, 6000), "search": ours(small, 4, 6000, cp.LineSearch())})
    counted = cp.run(small, 4, max_sweeps=1, solver=cp.LineSearch()).cost
    yield (
        "a line-search sweep over a plain one",
        f"{times['search'] / times['als']:.2f}× the time, {counted:.2f}× the cost",
    )
