"""Can a cheap test tell a swamp from a slow fit?"""

import numpy as np

from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, rate
from cp_engine.fitting import record
from cp_engine.problems import BorderRank, Leaning, Random, Turning, with_noise
from cp_engine.rules.deadline import Deadline
from cp_engine.solvers.starts import random_start
from cp_engine.tensors import Array
from cp_engine.verdicts.diagnosis import Regime, diagnose
from cp_engine.verdicts.pencil_test import pencil_test

SWAMPS = {
    "border rank": (BorderRank(), 2),
    "beside a strong term": (BorderRank(beside=5), 3),
    "turning, 1% noise": (Turning(noise=0.01), 2),
}
FITS = {
    "cosine 0.9": (Leaning(), 3),
    "cosine 0.99": (Leaning(cosine=0.99), 3),
    "random, 1% noise": (Random(noise=0.01), 3),
}
HARDER = {
    "border rank, 1% noise": (BorderRank(noise=0.01), 2),
    "cosine 0.9, 1% noise": (Leaning(noise=0.01), 3),
    "an underfit of random terms, 1% noise": (Random(noise=0.01), 2),
    "an underfit at cosine 0.9, 0.1% noise": (Leaning(noise=1e-3), 2),
}
"""Either answer can be right for these, so each tensor's comes from `diagnose`."""
NEAR_THE_WALL = "near the wall"
POINTS = (*SWAMPS, *FITS, *HARDER, *((noise, 10.0**-power) for noise in (0.0, 1e-4, 1e-2) for power in range(1, 11)))


def measure(point: str | tuple[float, float], sample: Sample) -> list[Row]:
    """Near the wall, half of the tensors lie on each side, and the right answer is that of the one without noise."""
    if isinstance(point, str):
        like, rank = (SWAMPS | FITS | HARDER)[point]
        tensors = [problem.tensor() for problem in sample.problems(like)]
        truth, where = np.full(len(tensors), point in SWAMPS), (point, like.noise, 0.0)
        if point in HARDER:
            truth = np.array([diagnose(tensor, rank).regime is Regime.BOUNDARY for tensor in tensors])
    else:
        rng, truth, rank = np.random.default_rng(sample.seed), np.arange(sample.tensors) % 2 == 0, 2
        tensors = [
            with_noise(_target(rng, point[1] * (1 if inside else -1), sample.size), point[0], rng) for inside in truth
        ]
        where = (NEAR_THE_WALL, *point)
    said, test = [pencil_test(tensor, rank).boundary for tensor in tensors], Deadline()
    traces = record(tensors, [random_start(x.shape, rank, seed) for seed, x in enumerate(tensors)], test.deadline)
    return [
        dict(zip(("kind", "noise", "distance"), where), tensors=len(tensors))
        | rate("right", [answer == true for answer, true in zip(said, truth.tolist())])
        | rate("undecided", [answer is None for answer in said])
        | rate("deadline_right", test.says_boundary(np.array([*map(test.fires, traces)])) == truth)
    ]


def _target(rng: np.random.Generator, depth: float, size: int) -> Array:
    """The story's 2×2×2 target, this far inside the wall, in random bases."""
    s = rng.uniform(-1, 1)
    core = np.dstack([np.eye(2), np.array([[0, 1], [-(s**2) / 4 - depth, s]])])
    return np.einsum("abc,ia,jb,kc->ijk", core, *np.linalg.qr(rng.standard_normal((3, size, 2)))[0])
