"""Do other window lengths change the answer?"""

from cp_engine.grid import FIXED_DELTAS, WINDOWS
from cp_engine.stopping import Window
from cp_engine.studies.samples import FAMILIES, Sample
from cp_engine.studies.tables import Row

POINTS = tuple(FAMILIES)


def measure(family: str, sample: Sample) -> list[Row]:
    rules = [Window(delta, window) for delta in FIXED_DELTAS for window in WINDOWS]
    rows = sample.decisions(FAMILIES[family], rules)
    return [{"family": family, "delta": rule.delta, "window": rule.window} | row for rule, row in zip(rules, rows)]
