"""Runs cut where the window test fires, each with what really lay ahead."""

from dataclasses import dataclass

import numpy as np

from cp_engine.fitting import models_at, run
from cp_engine.problems import BorderRank, Leaning, Problem, Turning
from cp_engine.rules.rule import Reason
from cp_engine.rules.settled import Settled
from cp_engine.rules.window import Window
from cp_engine.support.progress import Progress, silent
from cp_engine.theory.pencil_test import PencilTest, pencil_test
from cp_engine.trace import DEFAULT_CAP, LOWEST, Trace, log_spaced
from cp_engine.verdicts.diagnosis import Regime, diagnose
from swampwatch.common.endings import STILL, Ending

LENGTH = 10
RULE = Window(1e-2, 10)
_LEAST_IN_VIEW = 50
"""Sweeps. Fewer would not show whether the terms are growing."""


@dataclass(frozen=True, eq=False)
class QuizRound:
    trace: Trace
    cut: int
    truth: Ending
    best_error: float
    sweeps: np.ndarray
    sizes: np.ndarray
    """Each term's, over the tensor's, at those sweeps."""
    floor: float
    """The expected one."""
    pencil: PencilTest

    @property
    def in_view(self) -> int:
        """How far the terms are shown before the answer."""
        return max(self.cut, _LEAST_IN_VIEW)

    @property
    def tests_say(self) -> Ending:
        """What the story's two tests make of it: first the eigenvalues, and then the expected floor."""
        if self.pencil.boundary:
            return Ending.SWAMP
        return Ending.FLOOR if self.trace.error[self.cut - 1] <= Settled.margin * self.floor else Ending.PLATEAU


def endings(seed: int) -> list[Ending]:
    """Return a quiz's endings, in equal shares as nearly as can be. A drawn ending gives way once it has its share."""
    share, spare = divmod(LENGTH, len(STILL))
    chosen: list[Ending] = []
    for number in range(1, LENGTH + 1):
        ending, rng = _first_draw(seed, number)
        has_spare = sum(chosen.count(each) > share for each in STILL) < spare
        with_room = [each for each in STILL if chosen.count(each) < share + has_spare]
        chosen.append(ending if ending in with_room else with_room[rng.integers(len(with_room))])
    return chosen


def _first_draw(seed: int, number: int) -> tuple[Ending, np.random.Generator]:
    """Return a random ending, and the question's generator after drawing it."""
    rng = np.random.default_rng([seed, number])
    return STILL[rng.integers(len(STILL))], rng


def question(seed: int, number: int, progress: Progress = silent) -> QuizRound:
    """Runs are drawn until the look-ahead confirms one with this question's ending."""
    wanted, rng = endings(seed)[number - 1], _first_draw(seed, number)[1]
    while True:
        progress(0.0)
        problem, rank = _draw(rng, wanted)
        tensor, start = problem.tensor(), problem.start(rank, 0)
        trace = run(tensor, rank, init=start, max_sweeps=DEFAULT_CAP).trace
        stop = RULE.stop(trace)
        if stop.reason is not Reason.RULE or (wanted is Ending.PLATEAU and trace.excess(stop.sweep) < 3):
            continue
        found = diagnose(tensor, rank, lambda share: progress(0.0))
        ending = _ending(found.regime, trace.error[stop.sweep - 1] / max(found.error, LOWEST))
        shows = wanted is not Ending.SWAMP or trace.largest_term[-1] > 1.5 * trace.largest_term[stop.sweep - 1]
        if ending is wanted and shows:
            sweeps = np.union1d(log_spaced(len(trace), 40), [max(stop.sweep, _LEAST_IN_VIEW)])
            (models,) = models_at([tensor], [start], sweeps.tolist())
            sizes = np.array([weights for weights, _ in models]) / np.linalg.norm(tensor)
            floor, pencil = trace.floor.expected or 0.0, pencil_test(tensor, rank)
            return QuizRound(trace, stop.sweep, wanted, found.error, sweeps, sizes, floor, pencil)


def _ending(regime: Regime, excess: float) -> Ending | None:
    """None for the cases in between, which would make unfair questions."""
    if regime is Regime.BOUNDARY:
        return Ending.SWAMP
    if regime in (Regime.CONVERGED, Regime.SLOW):
        return Ending.FLOOR if excess < 1.05 else Ending.PLATEAU if excess > 3 else None
    return None


def _draw(rng: np.random.Generator, wanted: Ending) -> tuple[Problem, int]:
    """The errors at the cut overlap, so that the height of a curve does not give it away."""
    seed, cosine = int(rng.integers(2**31)), float(rng.uniform(0.3, 0.95))
    if wanted is Ending.SWAMP:
        boundaries = [(BorderRank(seed=seed), 2), (Turning(seed=seed), 2), (BorderRank(seed=seed, beside=5), 3)]
        return boundaries[rng.integers(3)]
    if wanted is Ending.FLOOR:
        return Leaning(seed=seed, cosine=cosine, spread=rng.uniform(1, 5), noise=10 ** rng.uniform(-2.5, -1)), 3
    return Leaning(seed=seed, cosine=cosine, spread=rng.uniform(3, 20), noise=1e-4 * (rng.random() < 0.5)), 3
