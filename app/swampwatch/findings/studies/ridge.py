"""Does a ridge shorten a plateau enough to matter?"""

import numpy as np

from cp_engine.problems import BorderRank, Leaning
from cp_engine.rules.window import Window
from cp_engine.store.grid import RIDGES, Setting
from cp_engine.support.notation import percent, power
from swampwatch.findings import Answer, clearly_above, share
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import BARS, Comparison, Series, categories, percent_axis
from swampwatch.findings.tables import Row, StudyTable, rate, spread

POINTS = RIDGES


def measure(ridge: float, sample: Sample) -> list[Row]:
    """A run has left the plateau once its error is under half of what two terms reach on the same tensor."""
    pairs = zip(sample.runs(Leaning(), 3, ridge=ridge), sample.runs(Leaning(), 2))
    left, errors = zip(*((t.error[:1000].min() < two.error[-1] / 2, t.error[-1]) for t, two in pairs))
    growth = np.array(
        [t.largest_term[-1] / t.largest_term[len(t) // 2] for t in sample.runs(BorderRank(), 2, ridge=ridge)]
    )
    (decisions,) = sample.decisions([Setting(ridge=ridge)], [Window(1e-2)])
    return [
        {"ridge": ridge}
        | {name: value for name, value in decisions.items() if not name.startswith(("kept", "worst", "buried"))}
        | rate("left_by_1000", left)
        | spread("error", errors)
        | rate("swamp_ended", growth < 1.01)
    ]


def answer(table: StudyTable) -> Answer:
    plain, best = table.one(ridge=0), max(table, key=lambda row: row["left_by_1000"])
    shortens = clearly_above(best, plain, "left_by_1000")
    helps = any(clearly_above(row, plain, "right") for row in table)
    return (
        "Yes." if helps else "It shortens the plateau, but the rank is no better." if shortens else "No.",
        f"With a ridge of {power(best['ridge'])}, {share(best, 'left_by_1000')} of runs leave the plateau by sweep "
        f"1,000; with none, {share(plain, 'left_by_1000')}. The ridge holds the error at {percent(best['error'])}, "
        f"and δ = 10⁻² is right for {share(best, 'right')} against {share(plain, 'right')}.",
    )


def chart(table: StudyTable) -> Comparison:
    columns = {"runs off the plateau by sweep 1,000": "left_by_1000", "rank right at δ = 10⁻²": "right"}
    series = [Series.of(label, table, "ridge", y, 100) for label, y in columns.items()]
    return Comparison(categories("ridge", table.distinct("ridge"), power), percent_axis("%"), series)


KEY = BARS
