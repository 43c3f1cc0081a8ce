"""The populations that studies draw, and the two ways to run them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cp_engine.fitting import record
from cp_engine.problems import PLANTED_RANK, Problem
from cp_engine.rules.rule import Rule, Usual
from cp_engine.store.grid import STARTS, Setting
from cp_engine.store.keys import Keyed
from cp_engine.store.survey import Survey, SurveySpec
from cp_engine.tensors import EXACT
from cp_engine.trace import DEFAULT_CAP, Trace
from swampwatch.findings.tables import Row, mean, rate

FAMILIES = {
    "noisy": tuple(Setting(noise=noise, cosine=None, cap=1500) for noise in (0, 1e-3, 1e-2, 3e-2)),
    "slow": (Setting(),),
}
_BATCH = 20


@dataclass(frozen=True, repr=False)
class Sample(Keyed):
    seed: int = 0
    size: int = 6
    """Entries along each side of a tensor."""
    tensors: int = 60
    """At each point. A rate over single runs takes five times as many, with one start each."""

    def __post_init__(self) -> None:
        if not (self.seed >= 0 and 3 <= self.size <= 30 and 2 <= self.tensors <= 10_000):
            raise ValueError("Give a seed of 0 or more, a size from 3 to 30, and from 2 to 10,000 tensors.")

    def surveys(self, settings: Sequence[Setting], rules: Sequence[Rule]) -> list[Survey]:
        """Every rank and start of this sample's tensors at each setting, a batch at a time."""
        specs = (
            SurveySpec(replace(setting, seed=self.seed, size=self.size), (Usual(), *rules), tuple(batch))
            for setting in settings
            for batch in _batches(self.tensors, _BATCH)
        )
        return [spec.result(spec.compute()) for spec in specs]

    def decisions(self, settings: Sequence[Setting], rules: Sequence[Rule]) -> list[Row]:
        """For each rule: how often the ratio rule then names the true rank or the usual test's, and at what cost."""
        surveys = self.surveys(settings, rules)

        def named(rule: Rule) -> np.ndarray:
            return np.array([rank or 0 for survey in surveys for rank in survey.named_ranks(rule)])

        def best(rule: Rule) -> np.ndarray:
            return np.maximum(np.concatenate([survey.stops(rule)[1].min(axis=2) for survey in surveys]), EXACT)

        usual = named(Usual())
        return [
            {"tensors": len(usual)}
            | rate("right", named(rule) == PLANTED_RANK)
            | rate("kept", named(rule) == usual)
            | mean("sweeps", [spent for survey in surveys for spent in survey.sweeps_spent(rule)])
            | {"buried": float(np.mean([buried for survey in surveys for buried in survey.buried]))}
            | {"worst_excess": float((best(rule) / best(Usual())).max())}
            for rule in rules
        ]

    def problems(self, like: Problem) -> list[Problem]:
        return [replace(like, seed=self.seed, size=self.size, index=index) for index in range(STARTS * self.tensors)]

    def runs(self, like: Problem, rank: int, cap: int = DEFAULT_CAP, ridge: float = 0.0) -> Iterator[Trace]:
        """One start on each of `problems`, so that the runs are independent."""
        problems = self.problems(like)
        for batch in _batches(len(problems), STARTS * _BATCH):
            chosen = [problems[index] for index in batch]
            yield from record([p.tensor() for p in chosen], [p.start(rank, 0) for p in chosen], cap, ridge=ridge)


def _batches(count: int, size: int) -> Iterator[range]:
    return (range(first, min(first + size, count)) for first in range(0, count, size))
