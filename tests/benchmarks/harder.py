"""Score the verdicts on harder kinds of tensor, beside the simplest baseline and a careful user of TensorLy."""

import runpy
from collections import Counter

import numpy as np

import cp_engine as cp
from cp_engine.support.blas_threads import one_thread
from swampwatch.findings.studies.scoreboard import by_consistency, by_gap
from tests.benchmarks import further_kinds
from tests.conftest import SHARED

DRAWS = range(2000, 2020)
"""No threshold was set on these."""


def ours(tensor):
    return (choice := cp.choose_rank(tensor)).rank, choice.candidates


METHODS = {
    "choose_rank": ours,
    "singular-value gap": lambda tensor: (by_gap(tensor), [0]),
    "TensorLy with core consistency": lambda tensor: (by_consistency(tensor), [0]),
}


def said(counts):
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in ("right", "listed", "missed", "wrong"))


def measure(methods=tuple(METHODS)):
    if not SHARED.is_dir():
        yield "harder kinds", "skipped: needs the population in ../shared"
        return
    varied = runpy.run_path(SHARED / "acceptance/varied.py")
    further = [
        (kind, *kind(np.random.default_rng([place, number])))
        for place, kind in enumerate(further_kinds.KINDS)
        for number in DRAWS
    ]
    populations = {
        "varied.py": [(kind, *varied["draw"](kind, number)) for kind in varied["KINDS"] for number in DRAWS],
        "further kinds": [(kind, tensor, {rank}) for kind, tensor, rank in further],
    }
    for method in methods:
        for name, cases in populations.items():
            by_kind = {}
            with one_thread():
                for kind, tensor, ranks in cases:
                    by_kind.setdefault(kind.__name__, Counter())[
                        varied["outcome"](ranks, *METHODS[method](tensor))
                    ] += 1
            yield f"{method} on {len(cases)} of {name}", said(sum(by_kind.values(), Counter()))
            if method == "choose_rank":
                yield from ((f"  {kind}", said(counts)) for kind, counts in by_kind.items() if {*counts} != {"right"})
