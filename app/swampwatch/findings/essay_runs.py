"""The essays' figures, run again at the essays' own sizes: one tensor, six starts, six tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from cp_engine.fitting import record
from cp_engine.problems import PLANTED_RANK, BorderRank, Problem, Random
from cp_engine.rules.deadline import Deadline, elasticity
from cp_engine.rules.rule import Usual
from cp_engine.rules.window import Window
from cp_engine.store.grid import FIXED_DELTAS, TENSORS, Setting
from cp_engine.support.progress import Progress, silent
from cp_engine.tensors import Array, Arrays
from cp_engine.trace import DEFAULT_CAP, FAR, Trace, log_spaced
from swampwatch.findings.samples import FAMILIES, Sample
from swampwatch.findings.studies.essays import DEADLINE_CAP

RUNS = 6
THRESHOLDS = (0.1, 0.2, 0.3, 0.4)
_WINDOWS = tuple(map(Window, FIXED_DELTAS))


@dataclass(frozen=True)
class EssayFiguresSpec:
    """Every figure takes its family's first tensors and starts, as the essays do. Two single runs are picked from them:

    the noisy overfit with the median stop, and the first slow fit that is stopped on a plateau, if one is.
    """

    spread: float

    def compute(self, progress: Progress = silent) -> Arrays:
        slow = Setting(spread=self.spread)
        overfits = [trace for index in range(TENSORS) for trace in _starts(Random(noise=0.01, index=index), 4, RUNS)]
        overfit = sorted(overfits, key=lambda trace: _WINDOWS[0].stop(trace).sweep)[len(overfits) // 2]
        plateaus, stalls = (_starts(replace(slow, cosine=c).problem(0), PLANTED_RANK, RUNS) for c in (0.9, 0.99))
        kinds = [_starts(BorderRank(), 2, RUNS), plateaus, _starts(Random(), PLANTED_RANK, RUNS), stalls]
        kinds = [[trace.until(DEADLINE_CAP) for trace in traces] for traces in kinds]
        shown = int(np.argmax([trace.excess(_WINDOWS[0].stop(trace).sweep) > FAR for trace in plateaus]))
        progress(0.3)
        rules, six = (Usual(), *_WINDOWS), Sample(tensors=TENSORS)
        noisy, (survey,) = six.surveys(FAMILIES["noisy"], _WINDOWS), six.surveys([slow], _WINDOWS)
        stops = [[rule.stop(trace).sweep for rule in _WINDOWS] for trace in (overfit, *plateaus, *stalls)]
        return {
            "sweeps": (sweeps := log_spaced(DEFAULT_CAP)),
            "errors": np.array([trace.errors_at(sweeps) for trace in (overfit, *plateaus)]),
            "plateau": np.array(1 + shown),
            "stops": np.array(stops),
            "stop_errors": np.array([t.error[np.array(s) - 1] for t, s in zip((overfit, *plateaus, *stalls), stops)]),
            "ends": np.array([(len(trace), trace.error[-1]) for trace in (overfit, *plateaus, *stalls)]),
            "noisy_sweeps": np.array([sum(sum(each.sweeps_spent(rule)) for each in noisy) for rule in rules]),
            "noisy_right": np.array([sum(each.named_ranks(r).count(PLANTED_RANK) for each in noisy) for r in rules]),
            "named": np.array([[rank or 0 for rank in survey.named_ranks(rule)] for rule in rules]),
            "spent": np.array([survey.sweeps_spent(rule) for rule in rules]),
            "columns": np.array([_columns(traces[0], sweeps) for traces in kinds]),
            "lengths": np.array([[*map(len, traces)] for traces in kinds]),
            "last_errors": np.array([[trace.error[-1] for trace in traces] for traces in kinds]),
            "firings": np.array([[*map(Deadline().fires, traces)] for traces in kinds]),
            "by_threshold": np.array([[[*map(Deadline(t).fires, traces)] for t in THRESHOLDS] for traces in kinds]),
        }

    def result(self, arrays: Arrays) -> SimpleNamespace:
        return SimpleNamespace(**arrays)


def _starts(problem: Problem, rank: int, count: int) -> list[Trace]:
    return record([problem.tensor()] * count, [problem.start(rank, number) for number in range(count)])


def _columns(trace: Trace, sweeps: np.ndarray) -> Sequence[Array]:
    """Error, largest term and elasticity at these sweeps; NaN past the run's end."""
    rows = np.minimum(sweeps, len(trace)) - 1
    columns = trace.error, trace.largest_term, elasticity(trace)
    return [np.where(sweeps <= len(trace), column[rows], np.nan) for column in columns]
