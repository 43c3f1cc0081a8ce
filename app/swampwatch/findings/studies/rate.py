"""Can the pace of a slow fit be predicted?"""

import math

import numpy as np

from cp_engine.fitting import record
from cp_engine.problems import Leaning
from cp_engine.rules.rule import Budget
from cp_engine.store.grid import LEANING_COSINES
from cp_engine.support.notation import number, percent
from cp_engine.theory.rate import als_rate, tenfold_sweeps
from cp_engine.trace import DEFAULT_CAP
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import MIDDLE, Comparison, Series, categories
from swampwatch.findings.tables import Row, StudyTable, spread

POINTS = LEANING_COSINES
_NUDGE, _DECADES = 1e-4, 3


def measure(cosine: float, sample: Sample) -> list[Row]:
    """Each run starts just off its exact fit, and is timed over the last of three tenfold falls."""
    problems = sample.problems(Leaning(cosine=cosine))[: sample.tensors]
    predicted, measured = tenfold_sweeps(als_rate(problems[0].factors())), []
    decade = round(predicted)
    for first in range(0, len(problems), 4):
        batch = problems[first : first + 4]
        starts = [
            [f + _NUDGE * np.linalg.norm(f, axis=0) * d for f, d in zip(p.factors(), p.start(3, 0))] for p in batch
        ]
        traces = record([problem.tensor() for problem in batch], starts, _DECADES * decade, Budget())
        measured += [decade / np.log10(trace.error[-1 - decade] / trace.error[-1]) for trace in traces]
    return [{"cosine": cosine, "tensors": len(problems), "predicted": predicted} | spread("measured", measured)]


_ESSAYS_DECADES = -math.log10(2.78e-13)
"""From an error of 1 to where the run of its Figure 3 ends."""


def answer(table: StudyTable) -> Answer:
    worst = max(abs(row["measured"] / row["predicted"] - 1) for row in table)
    slow, stall = (table.one(cosine=cosine)["predicted"] for cosine in (0.9, 0.99))
    return (
        f"{'Yes' if worst < 0.05 else 'No'}: the cosine alone gives it to within {percent(worst, 1)}.",
        f"At a cosine of 0.9 a tenfold fall takes {number(slow, 3)} sweeps. The first essay's run falls "
        f"{number(_ESSAYS_DECADES, 3)} decades, which makes {number(slow * _ESSAYS_DECADES)} sweeps, and it took "
        f"3,456. At 0.99 a single decade takes {number(stall, 3)}, so {DEFAULT_CAP:,} sweeps never finish.",
    )


def chart(table: StudyTable) -> Comparison:
    predicted = Series("predicted", [(row["cosine"], *[row["predicted"]] * 3) for row in table])
    series = [predicted, Series.of("measured", table, "cosine", "measured", joined=False)]
    return Comparison(
        categories("cosine", table.distinct("cosine")), Axis("sweeps for a tenfold fall", (2, 1e5), True), series
    )


KEY = f"The runs start just off their exact fits. {MIDDLE}"
