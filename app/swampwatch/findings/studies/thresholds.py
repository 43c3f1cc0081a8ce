"""What does the deadline test fire on, and do its threshold and window matter?"""

import numpy as np

from cp_engine.problems import BorderRank, Leaning, Random
from cp_engine.rules.deadline import Deadline, elasticity
from cp_engine.tensors import EXACT
from swampwatch.findings.samples import Sample
from swampwatch.findings.tables import Row, rate, spread

_RUNS = {
    "border rank": (BorderRank(), 2),
    "ordinary": (Random(), 3),
    **{f"cosine {cosine}": (Leaning(cosine=cosine), 3) for cosine in (0.8, 0.9, 0.99)},
}
_TESTS = (*map(Deadline, (0.1, 0.25, 0.4)), *(Deadline(window=window) for window in (10, 30, 50)))
POINTS = tuple(_RUNS)


def measure(kind: str, sample: Sample) -> list[Row]:
    facts = [
        ([test.fires(trace) for test in _TESTS], trace.error[-1] < EXACT, elasticity(trace)[-1])
        for trace in sample.runs(*_RUNS[kind], cap=4000)
    ]
    firings, finished, last = map(np.array, zip(*facts))
    return [
        {"kind": kind, "threshold": test.threshold, "window": test.window, "tensors": len(facts)}
        | rate("fired", fired > 0)
        | rate("in_time", test.says_boundary(fired))
        | rate("finished", finished)
        | rate("fired_and_finished", (fired > 0) & finished)
        | rate("late", fired > test.deadline)
        | rate("late_and_finished", (fired > test.deadline) & finished)
        | rate("shrinking", last < 0)
        | spread("sweep", fired[fired > 0])
        | spread("last_elasticity", last[~np.isnan(last)])
        for test, fired in zip(_TESTS, firings.T)
    ]
