"""One question a module -> a table.

A module's docstring is its question. It lists `POINTS`, and `measure(point, sample)` gives each point's rows.
One that Findings draws also has `answer(table)`, `chart(table)` and the `KEY` to that chart.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType

import numpy as np

from cp_engine.store.keys import Keyed
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Arrays
from swampwatch.findings.samples import Sample
from swampwatch.findings.tables import StudyTable

NAMES = (
    "map", "cost", "overshoot", "overfit", "collinearity", "agreement", "depth", "ridge", "windows", "overlap",
    "conditioning", "thresholds", "essays", "scoreboard", "settled", "pencil", "rate",
)  # fmt: skip
FIRST = ("cost", "settled", "pencil", "rate")
"""What works. The others that are drawn are folded away."""
DRAWN = (
    *FIRST, "scoreboard", "overshoot", "collinearity", "agreement", "depth", "ridge", "windows", "overlap",
    "conditioning",
)  # fmt: skip


def study(name: str) -> ModuleType:
    if name not in NAMES:
        raise ValueError(f"There is no study “{name}”. Choose from {', '.join(NAMES)}.")
    return import_module(f"{__name__}.{name}")


@dataclass(frozen=True, repr=False)
class StudySpec(Keyed):
    name: str
    sample: Sample = field(default_factory=Sample)

    def __post_init__(self) -> None:
        study(self.name)

    def compute(self, progress: Progress = silent) -> Arrays:
        module, rows = study(self.name), []
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done, part in enumerate(pool.map(lambda point: module.measure(point, self.sample), module.POINTS), 1):
                rows += part
                progress(done / len(module.POINTS))
        finally:
            pool.shutdown(cancel_futures=True)
        return {column: np.array([row[column] for row in rows]) for column in rows[0]}

    def result(self, arrays: Arrays) -> StudyTable:
        return StudyTable(dict(zip(arrays, row)) for row in zip(*(column.tolist() for column in arrays.values())))
