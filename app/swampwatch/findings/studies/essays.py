"""What do the essays' own measurements give over many tensors, at each spread?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cp_engine.problems import PLANTED_RANK, BorderRank
from cp_engine.rules.deadline import Deadline, elasticity
from cp_engine.rules.rule import Reason, Usual
from cp_engine.rules.window import Window
from cp_engine.store.grid import FIXED_DELTAS, TENSORS, Setting
from cp_engine.store.survey import traces_by_tensor
from cp_engine.tensors import EXACT
from cp_engine.trace import FAR, Trace
from swampwatch.findings.samples import FAMILIES, Sample
from swampwatch.findings.tables import Row, rate, spread

SPREADS = (1.0, 3.0, 20.0)
ANY_SPREAD = 0.0
"""Stands for the families that have none."""
POINTS = (ANY_SPREAD, *SPREADS)
DEADLINE_CAP = 4000
"""The second essay's budget."""
_NOISY_FLOOR = 0.05
"""Above every noise level here, and below every plateau of a random tensor."""

Facts = dict[str, Any]
"""Of one run: flags, which become rates, and numbers, which become ranges. None where one does not apply."""


def measure(point: float, sample: Sample) -> list[Row]:
    """A row for each measurement. `typical` is the tensor, of Explore's six, whose own result is nearest to the row's,
    and `clearest` the one where it is highest.

    As in the essays, a stop is judged against where that same run ends.
    """
    rows = _on_leaning(point, sample) if point else _on_others(sample)
    return [{"spread": point, "tensors": sample.tensors} | row for row in rows]


def _on_others(sample: Sample) -> Iterator[Row]:
    yield from _of_runs("overfit", Setting(cosine=None, noise=0.01), 4, _overfit, sample)
    yield from _of_runs("noisiest", Setting(cosine=None, noise=0.03), 4, _overfit, sample)
    yield from _of_runs("ordinary", Setting(cosine=None), PLANTED_RANK, _deadline, sample)
    yield from _summaries("border", [*map(_deadline, sample.runs(BorderRank(), 2))])
    ridged = sample.runs(BorderRank(), 2, ridge=1e-3)
    yield from _summaries(
        "ridged", [{"rests": t.largest_term[-1] < 1.01 * t.largest_term[len(t) // 2]} for t in ridged]
    )
    yield from _of_decisions("noisy", FAMILIES["noisy"], sample)


def _on_leaning(weights: float, sample: Sample) -> Iterator[Row]:
    for name, cosine in (("mild", 0.8), ("slow", 0.9), ("stalled", 0.99)):
        setting = Setting(cosine=cosine, spread=weights)
        yield from _of_runs(name, setting, PLANTED_RANK, lambda trace: _plateau(trace) | _deadline(trace), sample)
    yield from _of_decisions("slow", [Setting(spread=weights)], sample)


def _overfit(trace: Trace) -> Facts:
    return {
        "endless": Usual().stop(trace).reason is Reason.BUDGET,
        "settled": trace.excess(min(150, len(trace))) <= 1.05,
        "loose stop": Window(1e-2).stop(trace).sweep,
        "tight stop": Window(1e-5).stop(trace).sweep,
        "error": trace.error[-1],
        "stopped on the floor": trace.error[Window(1e-2).stop(trace).sweep - 1] < _NOISY_FLOOR,
    }


def _plateau(trace: Trace) -> Facts:
    excesses = {delta: trace.excess(Window(delta).stop(trace).sweep) for delta in FIXED_DELTAS}
    falls = np.where(trace.error > max(FAR * trace.error[-1], EXACT), Window().measure(trace), np.inf)
    flattest, has_plateau = int(falls.argmin()), excesses[1e-2] > FAR
    finishes = trace.error[-1] <= EXACT
    early = {f"early at {delta:g}": excess > FAR if finishes else None for delta, excess in excesses.items()}
    return early | {
        "early at 0.0001, finished or not": excesses[1e-4] > FAR,
        "not within a tenth": excesses[1e-2] > 1.1,
        "finishes": finishes,
        "plateau's fall": falls[flattest] if has_plateau else None,
        "more aligned": abs(trace.cosine[flattest]) > abs(trace.cosine[-1]) if has_plateau else None,
    }


def _deadline(whole: Trace) -> Facts:
    trace, test = whole.until(DEADLINE_CAP), Deadline()
    fired, last, finishes = test.fires(trace), elasticity(trace)[-1], whole.error[-1] <= EXACT
    lowest, highest = (Deadline(threshold).fires(trace) > 0 for threshold in (0.1, 0.4))
    return {
        "fires": fired > 0,
        "in time": bool(test.says_boundary(fired)),
        "firing sweep": fired or None,
        "fires after 300": fired > 300 if fired else None,
        "finishes after firing": bool(fired) and finishes,
        "finishes if late": finishes if fired > test.deadline else None,
        "finishes in budget": trace.error[-1] <= EXACT,
        "fires at 0.4": highest,
        "still fires at 0.4": highest if lowest else None,
        "same for any window": len({Deadline(window=window).fires(trace) > 0 for window in (10, 20, 30, 50)}) == 1,
        "last elasticity": None if np.isnan(last) else last,
        "shrinking": None if np.isnan(last) else last < 0,
    }


def _of_runs(
    family: str, setting: Setting, rank: int, facts: Callable[[Trace], Facts], sample: Sample
) -> Iterator[Row]:
    setting = replace(setting, seed=sample.seed, size=sample.size)
    shown = [[*map(facts, traces)] for traces in traces_by_tensor(setting, range(TENSORS), rank)]
    return _summaries(family, [*map(facts, sample.runs(setting.problem(0), rank))], shown)


def _of_decisions(family: str, settings: Sequence[Setting], sample: Sample) -> Iterator[Row]:
    """The last setting's tensors come first, so that the typical one is among them."""
    rules, facts = [*map(Window, FIXED_DELTAS)], []
    for survey in sample.surveys(settings[::-1], rules):
        usual, named = survey.named_ranks(Usual()), [survey.named_ranks(rule) for rule in rules]
        costs = np.array([survey.sweeps_spent(rule) for rule in rules]) / survey.sweeps_spent(Usual())
        best = np.maximum([survey.stops(rule)[1].min(axis=2) for rule in (Usual(), *rules)], EXACT)
        facts += [
            {
                "usual is right": usual[t] == PLANTED_RANK,
                "every δ keeps it": all(ranks[t] == usual[t] for ranks in named),
                "0.01 changes it": named[0][t] != usual[t],
                "0.001 keeps it": named[1][t] == usual[t],
                "cost of 0.01": costs[0, t],
                "cost of 0.001": costs[1, t],
                "errors within 8.5%": (best[1:, t] <= 1.085 * best[0, t]).all(),
            }
            for t in range(len(usual))
        ]
    return _summaries(family, facts, [[each] for each in facts[:TENSORS]])


def _summaries(family: str, facts: Sequence[Facts], shown: Sequence[Sequence[Facts]] = ()) -> Iterator[Row]:
    """A tensor that is odd in other ways is less readily named as typical."""
    rows, own, oddness = {}, {}, np.zeros(len(shown))
    for name in facts[0]:
        values = [each[name] for each in facts if each[name] is not None]
        are_flags = bool(values) and isinstance(values[0], bool | np.bool_)
        rows[name] = {"count": len(values)} | (rate("value", values) if are_flags else spread("value", values))
        pictures = ([each[name] for each in runs if each[name] is not None] for runs in shown)
        own[name] = np.array([(np.mean if are_flags else np.median)(p) if p else np.nan for p in pictures])
        if are_flags:
            oddness += np.nan_to_num(np.abs(own[name] - rows[name]["value"]))
    for name, row in rows.items():
        gaps = np.nan_to_num(
            np.abs(own[name] - row["value"]) / max(row["value_high"] - row["value_low"], 0.2), nan=np.inf
        )
        typical = int((gaps + 0.3 * oddness).argmin()) if shown else 0
        clearest = int(np.nan_to_num(own[name]).argmax()) if shown else 0
        yield {"measure": f"{family}: {name}", "typical": typical + 1, "clearest": clearest + 1} | row
