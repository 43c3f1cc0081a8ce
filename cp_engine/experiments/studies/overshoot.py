"""How far above the answer does each δ stop a run?"""

import numpy as np

from cp_engine.experiments.error_curves import ErrorCurves, Outcome
from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, rate, spread
from cp_engine.experiments.survey import planted_error
from cp_engine.problems import Leaning, Random
from cp_engine.rules.window import Window
from cp_engine.trace import DEFAULT_CAP, FAR, excess

_RUNS = {
    "noisy overfit": (Random(noise=0.01), 4),
    "cosine 0.9": (Leaning(cosine=0.9), 3),
    "cosine 0.99": (Leaning(cosine=0.99), 3),
}
_DELTAS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
_CLOSE = 1.1
POINTS = tuple(_RUNS)


def measure(kind: str, sample: Sample) -> list[Row]:
    """`far` and `excess` judge a stop against the answer, as Explore's markers do.

    The columns that begin with `own` judge it against where that same run ends, as the first essay does.
    """
    like, rank = _RUNS[kind]
    rules, facts = [*map(Window, _DELTAS)], []
    for problem, trace in zip(sample.problems(like), sample.runs(like, rank)):
        curves = ErrorCurves.from_traces([trace], DEFAULT_CAP, planted_error(problem))
        cuts = [curves.cuts(rule)[0] for rule in rules]
        facts.append(
            [(c.outcome is Outcome.EARLY, excess(c.error, curves.answer), trace.excess(c.sweep)) for c in cuts]
        )
    return [
        {"kind": kind, "delta": delta, "tensors": len(facts)}
        | spread("excess", times)
        | rate("far", far)
        | rate("close", times <= _CLOSE)
        | rate("own_far", own > FAR)
        | rate("own_close", own <= _CLOSE)
        for delta, (far, times, own) in zip(_DELTAS, np.transpose(facts, (1, 2, 0)))
    ]
