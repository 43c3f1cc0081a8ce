"""Do the firing sweeps of boundaries and slow fits overlap? Are boundaries met after the deadline?"""

from dataclasses import replace

import numpy as np

from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, rate, spread
from cp_engine.problems import BorderRank, Leaning, Problem, Turning
from cp_engine.rules.deadline import Deadline

# Noise can give the border-rank tensor a best fit, so the noisy boundaries are of the turning kind.
_KINDS: list[tuple[str, Problem, int]] = [
    ("border rank", BorderRank(), 2),
    ("beside a strong term", BorderRank(beside=20), 3),
    *(("turning", Turning(noise=noise), 2) for noise in (0.0, 0.01)),
    *(("slow", Leaning(cosine=c, noise=noise), 3) for noise in (0.0, 0.01) for c in (0.5, 0.8, 0.9, 0.95, 0.99)),
]
POINTS = tuple((*kind, stretch) for stretch in (2 / 3, 1, 2) for kind in _KINDS)


def measure(point: tuple[str, Problem, int, float], sample: Sample) -> list[Row]:
    kind, like, rank, stretch = point
    test, size = Deadline(), max(3, round(stretch * sample.size))
    fired = np.array([test.fires(trace) for trace in replace(sample, size=size).runs(like, rank, cap=4000)])
    return [
        {"kind": kind, "cosine": getattr(like, "cosine", 0.0), "noise": like.noise, "size": size, "tensors": len(fired)}
        | rate("in_time", test.says_boundary(fired))
        | rate("late", fired > test.deadline)
        | rate("never", fired == 0)
        | spread("sweep", fired[fired > 0])
    ]
