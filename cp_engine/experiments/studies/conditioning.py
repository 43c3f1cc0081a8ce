"""Does conditioning tell a stall from a fit that is nearly done?"""

import numpy as np

from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, rate, spread
from cp_engine.fitting import run
from cp_engine.problems import Leaning
from cp_engine.rules.window import Window
from cp_engine.tensors import EXACT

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
