"""How far above the answer does each δ stop a run?"""

import numpy as np

from cp_engine.problems import Leaning, Random
from cp_engine.rules.window import Window
from cp_engine.store.error_curves import ErrorCurves, Outcome
from cp_engine.store.survey import planted_error
from cp_engine.support.notation import percent
from cp_engine.trace import DEFAULT_CAP, FAR, excess
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer, share
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import Comparison, Series
from swampwatch.findings.tables import Row, StudyTable, rate, spread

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


def answer(table: StudyTable) -> Answer:
    loose, tight = (table.one(kind="cosine 0.9", delta=delta) for delta in (1e-2, 1e-5))
    return (
        f"At cosine 0.9, δ = 10⁻² stops {percent(loose['far'])} of runs over ten times too high.",
        f"δ = 10⁻⁵ still stops {share(tight, 'far')} that way. Of noisy overfits, δ = 10⁻² stops "
        f"{share(table.one(kind='noisy overfit', delta=1e-2), 'close')} within a tenth of their final error.",
    )


def chart(table: StudyTable) -> Comparison:
    series = [
        Series(kind, [(r["delta"], r["excess_high"], r["excess"], r["excess_high"]) for r in table.where(kind=kind)])
        for kind in table.distinct("kind")
    ]
    return Comparison(Axis("δ", (0.2, 5e-7), True), Axis("stopped ÷ reached error", (0.3, 1e13), True), series)


KEY = "The 95th percentile of runs; bars reach down to the median."
