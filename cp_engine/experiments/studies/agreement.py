"""Does agreement cost less than a tenfold tighter δ?"""

from cp_engine.experiments.grid import FIXED_DELTAS
from cp_engine.experiments.studies.samples import FAMILIES, Sample
from cp_engine.experiments.studies.tables import Row
from cp_engine.rules import OFFERED
from cp_engine.rules.window import Window

POINTS = tuple(FAMILIES)


def measure(family: str, sample: Sample) -> list[Row]:
    choices = [(name, delta) for name in ("window", "agreement") for delta in FIXED_DELTAS]
    rows = sample.decisions(FAMILIES[family], [OFFERED[name].from_dials(d, Window.window) for name, d in choices])
    return [{"family": family, "rule": name, "delta": delta} | row for (name, delta), row in zip(choices, rows)]
