"""Does agreement cost less than a tenfold tighter δ?"""

from cp_engine.grid import FIXED_DELTAS
from cp_engine.proposals import WINDOW_KINDS
from cp_engine.studies.samples import FAMILIES, Sample
from cp_engine.studies.tables import Row

POINTS = tuple(FAMILIES)


def measure(family: str, sample: Sample) -> list[Row]:
    choices = [(name, delta) for name in ("window", "agreement") for delta in FIXED_DELTAS]
    rows = sample.decisions(FAMILIES[family], [WINDOW_KINDS[name](delta) for name, delta in choices])
    return [{"family": family, "rule": name, "delta": delta} | row for (name, delta), row in zip(choices, rows)]
