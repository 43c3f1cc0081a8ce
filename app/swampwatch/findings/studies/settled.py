"""Can a cheap test tell a floor from a plateau?"""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from cp_engine.fitting import record
from cp_engine.floors import expected_floor
from cp_engine.problems import PLANTED_RANK, Leaning, leaning_terms
from cp_engine.rules.settled import Settled
from cp_engine.rules.window import Window
from cp_engine.store.error_curves import ErrorCurves, Outcome, outcome
from cp_engine.support.notation import number, percent
from cp_engine.tensors import Array, compose
from cp_engine.trace import DEFAULT_CAP
from swampwatch.findings import Answer, tally
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import BARS, Comparison, Series, categories, percent_axis
from swampwatch.findings.tables import Row, StudyTable, rate

_SIZES = {3: (5, 13), 4: (4, 8)}
_TENSORS_A_SHAPE = 12
_PLATEAU_OVER_NOISE = 1.1


class Case(NamedTuple):
    order: int
    is_plateau: bool
    """Terms that lean at a cosine of 0.9, with a spread of 20. Otherwise they are standard normal."""
    rank: int
    noise: float | None
    """None puts it just under the plateau."""
    colour: Callable[[Array], Array] = lambda white: white


CASES = {
    "a plateau": Case(3, True, 3, 1e-4),
    "a plateau, order 4": Case(4, True, 3, 1e-4),
    "a plateau, 1% noise": Case(3, True, 3, 0.01),
    "a noisy floor": Case(3, False, 4, 0.01),
    "a noisy floor, order 4": Case(4, False, 4, 0.01),
    "a plateau just above the noise": Case(3, True, 3, None),
    "a floor of uneven noise": Case(3, False, 4, 0.01, lambda white: white * np.geomspace(1, 10, white.shape[-1])),
    "a floor of smooth noise": Case(3, False, 4, 0.01, lambda white: gaussian_filter(white, 1.5)),
}
POINTS = tuple(CASES)


def measure(name: str, sample: Sample) -> list[Row]:
    """`far` and `short` count stops over 10 and over 1.25 times the lowest error known.

    `ends_far` and `ends_short` count every run that ends so high, whether the rule or the budget ended it.
    `floor_sweeps` counts only the runs that the window test was right to stop.
    """
    runs, rows = list(_runs(CASES[name], sample)), []
    for delta in (1e-2, 1e-3):
        on_floor = [run.cuts(Window(delta))[0].outcome is Outcome.SETTLED for run in runs]
        for label, kind in (("window", Window), ("settled", Settled)):
            cuts = [run.cuts(kind(delta))[0] for run in runs]
            ends = [outcome(cut.error, run.answer) for cut, run in zip(cuts, runs)]
            rows.append(
                {"case": name, "rule": label, "delta": delta, "tensors": len(runs)}
                | rate("far", [cut.outcome is Outcome.EARLY for cut in cuts])
                | rate("short", [cut.outcome in (Outcome.EARLY, Outcome.SHORT) for cut in cuts])
                | rate("ends_far", [end is Outcome.EARLY for end in ends])
                | rate("ends_short", [end in (Outcome.EARLY, Outcome.SHORT) for end in ends])
                | {"sweeps": float(np.mean([cut.sweep for cut in cuts]))}
                | {"floor_sweeps": sum(cut.sweep for cut in compress(cuts, on_floor)) / max(1, sum(on_floor))}
            )
    return rows


def _runs(case: Case, sample: Sample) -> Iterator[ErrorCurves]:
    """One start on each tensor, and a fresh shape for every dozen."""
    rng, weights = np.random.default_rng([sample.seed, case.order]), np.geomspace(1, 1 / Leaning.spread, PLANTED_RANK)
    for _ in range(-(-5 * sample.tensors // _TENSORS_A_SHAPE)):
        shape, tensors, truths = rng.integers(*_SIZES[case.order], case.order), [], []
        for _ in range(_TENSORS_A_SHAPE):
            draws = [rng.standard_normal((size, PLANTED_RANK)) for size in shape]
            truths.append(leaning_terms(draws, Leaning.cosine, weights) if case.is_plateau else draws)
            clean, noise = compose(truths[-1]), case.colour(rng.standard_normal(shape))
            level = case.noise or _PLATEAU_OVER_NOISE * expected_floor(clean, PLANTED_RANK - 1).bound
            tensors.append(clean + level * np.linalg.norm(clean) / np.linalg.norm(noise) * noise)
        starts = [[rng.standard_normal((size, case.rank)) for size in shape] for _ in tensors]
        for trace, planted in zip(record(tensors, starts), record(tensors, truths, stop=Window(1e-5))):
            yield ErrorCurves.from_traces([trace], DEFAULT_CAP, float(planted.error[-1]))


def answer(table: StudyTable) -> Answer:
    def both(case: str) -> list[Row]:
        return [table.one(case=case, rule=rule, delta=1e-2) for rule in ("window", "settled")]

    def times(case: str) -> str:
        ratio = both(case)[1]["floor_sweeps"] / both(case)[0]["floor_sweeps"]
        return f"{ratio:.1f}" if ratio < 10 else number(ratio)

    (window, waits), (noisy_window, noisy_waits) = both("a plateau"), both("a plateau, 1% noise")
    return (
        "The settled test refuses to stop on a deep plateau, but it does not get a run off one.",
        f"It stops {tally(waits, 'far')} such runs far too high, where the window test stops {tally(window, 'far')}. "
        f"But {tally(waits, 'ends_far')} are still far too high when the budget ends, and a run takes "
        f"{waits['sweeps']:,.0f} sweeps on average, against {window['sweeps']:,.0f}. At 1% noise the plateau lies near "
        f"the floor, and the two tests stop much alike: {percent(noisy_waits['ends_short'])} and "
        f"{percent(noisy_window['ends_short'])} of runs end too high. On a noisy floor it takes "
        f"{times('a noisy floor')} times the window test's sweeps, or {times('a floor of smooth noise')} times if the "
        "noise is smooth in every mode.",
    )


def chart(table: StudyTable) -> Comparison:
    loose, rules = table.where(delta=1e-2), table.distinct("rule")[::-1]
    series = [Series.of(f"{rule} test", loose.where(rule=rule), "case", "ends_short", 100, False) for rule in rules]
    return Comparison(
        categories("", table.distinct("case")[::-1], str),
        percent_axis("runs that end too high, %"),
        series,
        lies_down=True,
    )


KEY = f"Both have δ = 10⁻². Too high is over 1.25 times the lowest error known, however a run ends. {BARS}"
