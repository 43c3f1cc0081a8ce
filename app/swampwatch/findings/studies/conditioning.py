"""Does conditioning tell a stall from a fit that is nearly done?"""

import math

import numpy as np

from cp_engine.fitting import run
from cp_engine.problems import Leaning
from cp_engine.rules.window import Window
from cp_engine.support.notation import number, percent
from cp_engine.tensors import EXACT
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import MIDDLE, Comparison, Series, categories
from swampwatch.findings.tables import Row, StudyTable, rate, spread

POINTS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def measure(cosine: float, sample: Sample) -> list[Row]:
    """Conditioning where δ = 10⁻³ stops a run on a tensor with 0.01% noise.

    The run is stalled if its error is over twice what ALS reaches from the planted terms.
    `separation` is the chance that a stalled run has the higher condition number: ½ says nothing.
    """
    like, facts = Leaning(cosine=cosine, noise=1e-4), []
    for problem, trace in zip(sample.problems(like), sample.runs(like, 3)):
        at, answer = Window().stop(trace).sweep - 1, run(problem.tensor(), 3, init=problem.factors(), stop=Window())
        facts.append((trace.error[at] > max(2 * answer.error, EXACT), trace.condition[at]))
    flags, conditions = map(np.array, zip(*facts))
    stalled, done = conditions[flags], conditions[~flags]
    separation = float(np.mean(stalled[:, None] > done)) if stalled.size and done.size else np.nan
    return [
        {"cosine": cosine, "tensors": len(facts), "separation": separation}
        | rate("share_stalled", flags)
        | spread("stalled", stalled)
        | spread("done", done)
    ]


def answer(table: StudyTable) -> Answer:
    separations = [value for value in table.column("separation") if not math.isnan(value)]
    stalled, done = table[0], table[-1]
    crossed = done["done"] > stalled["stalled"]
    verdict = "Only among runs on like tensors." if crossed else "Yes."
    return (
        verdict if min(separations) > 0.8 else "No.",
        f"At any one cosine, a stalled run has the higher condition number in {percent(min(separations))} to "
        f"{percent(max(separations))} of pairs. A finished run at cosine {done['cosine']:g} reads "
        f"{number(done['done'])}, and a stalled one at {stalled['cosine']:g} reads {number(stalled['stalled'])}"
        f"{', so no one threshold serves' * crossed}.",
    )


def chart(table: StudyTable) -> Comparison:
    series = [Series.of("nearly done", table, "cosine", "done"), Series.of("stalled", table, "cosine", "stalled")]
    return Comparison(categories("cosine", table.distinct("cosine")), Axis("condition number", (1, 1e7), True), series)


KEY = MIDDLE
