"""Does a ridge shorten a plateau enough to matter?"""

import numpy as np

from cp_engine.experiments.grid import RIDGES, Setting
from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, rate, spread
from cp_engine.problems import BorderRank, Leaning
from cp_engine.rules.window import Window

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
