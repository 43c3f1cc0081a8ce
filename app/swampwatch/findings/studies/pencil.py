"""Can a cheap test tell a swamp from a slow fit?"""

from collections.abc import Iterable

import numpy as np

from cp_engine.fitting import record
from cp_engine.problems import BorderRank, Leaning, Random, Turning, with_noise
from cp_engine.rules.deadline import Deadline
from cp_engine.solvers.starts import random_start
from cp_engine.support.notation import counted, percent, power
from cp_engine.tensors import Array
from cp_engine.theory.pencil_test import pencil_test
from cp_engine.verdicts.diagnosis import Regime, diagnose
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import BARS, Comparison, Series, percent_axis
from swampwatch.findings.tables import Row, StudyTable, rate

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


def answer(table: StudyTable) -> Answer:
    def count(kinds: Iterable[str], column: str) -> int:
        return sum(round(row[column] * row["tensors"]) for kind in kinds for row in table.where(kind=kind))

    swamps, fits = (sum(table.one(kind=kind)["tensors"] for kind in kinds) for kinds in (SWAMPS, FITS))
    alarms, deadline_alarms = (
        fits - count(FITS, "right") - count(FITS, "undecided"),
        fits - count(FITS, "deadline_right"),
    )
    harder = sum(table.one(kind=kind)["tensors"] for kind in HARDER)
    right, undecided = count(HARDER, "right"), count(HARDER, "undecided")
    sure = [
        min(r["distance"] for r in table.where(kind=NEAR_THE_WALL, noise=n) if r["right"] > 0.95) for n in (0, 1e-2)
    ]
    return (
        "The pencil test can, where the terms stand clear of the noise. Elsewhere it says that it cannot tell."
        if alarms < deadline_alarms
        else "No.",
        f"On clear cases it catches {count(SWAMPS, 'right')} of {swamps} swamps, and raises "
        f"{counted(alarms, 'false alarm')} among {fits} fits. The deadline test catches "
        f"{count(SWAMPS, 'deadline_right')} of those swamps, and raises {deadline_alarms} false alarms. Of {harder:,} "
        f"noisy tensors and underfits, the pencil test is right for {right}, cannot tell for {undecided}, and is wrong "
        f"for {harder - right - undecided}. It tells the two sides of the wall apart down to a distance of "
        f"{power(sure[0])}, and under 1% noise only to {power(sure[1])}.",
    )


def chart(table: StudyTable) -> Comparison:
    near = table.where(kind=NEAR_THE_WALL)
    series = [
        Series.of(f"{percent(n)} noise" if n else "no noise", near.where(noise=n), "distance", "right", 100)
        for n in near.distinct("noise")
    ]
    return Comparison(
        Axis("distance from the wall", (0.3, 3e-11), log=True), percent_axis("side named rightly, %"), series
    )


KEY = f"Half of the tensors lie on each side of the wall, so 50% is chance. {BARS}"
