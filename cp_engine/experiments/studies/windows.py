"""Do other window lengths change the answer?"""

from cp_engine.experiments.grid import FIXED_DELTAS, WINDOWS
from cp_engine.experiments.studies.samples import FAMILIES, Sample
from cp_engine.experiments.studies.tables import Row
from cp_engine.rules.window import Window

POINTS = tuple(FAMILIES)


def measure(family: str, sample: Sample) -> list[Row]:
    rules = [Window(delta, window) for delta in FIXED_DELTAS for window in WINDOWS]
    rows = sample.decisions(FAMILIES[family], rules)
    return [{"family": family, "delta": rule.delta, "window": rule.window} | row for rule, row in zip(rules, rows)]
