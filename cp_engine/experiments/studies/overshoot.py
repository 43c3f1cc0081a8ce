"""How far above its final error does each δ stop a run?"""

import numpy as np

from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, rate, spread
from cp_engine.problems import Leaning, Random
from cp_engine.rules.window import Window
from cp_engine.trace import FAR

_RUNS = {
    "noisy overfit": (Random(noise=0.01), 4),
    "cosine 0.9": (Leaning(cosine=0.9), 3),
    "cosine 0.99": (Leaning(cosine=0.99), 3),
}
_DELTAS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
POINTS = tuple(_RUNS)


def measure(kind: str, sample: Sample) -> list[Row]:
    ratios = np.array([[t.excess(Window(d).stop(t).sweep) for d in _DELTAS] for t in sample.runs(*_RUNS[kind])])
    return [
        {"kind": kind, "delta": delta, "tensors": len(column)}
        | spread("excess", column)
        | rate("far", column > FAR)
        | rate("close", column <= 1.1)
        for delta, column in zip(_DELTAS, ratios.T)
    ]
