"""How often is the rank right, over cosine and δ?"""

from cp_engine.experiments.grid import COSINES, DELTAS, SPREADS, Setting
from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row
from cp_engine.rules.rule import Usual
from cp_engine.rules.window import Window

NOISES = (0.0, 1e-3, 1e-2, 3e-2)
_COSINES = (None, 0.0, *COSINES[1:])
POINTS = tuple(dict.fromkeys(Setting(noise=n, cosine=c, spread=s) for n in NOISES for s in SPREADS for c in _COSINES))


def measure(setting: Setting, sample: Sample) -> list[Row]:
    """δ = 0 stands for the usual test."""
    cosine = "random" if setting.cosine is None else f"{setting.cosine:g}"
    point = {"noise": setting.noise, "spread": setting.spread, "cosine": cosine}
    rows = sample.decisions([setting], [*map(Window, DELTAS), Usual()])
    return [point | {"delta": delta} | row for delta, row in zip((*DELTAS, 0.0), rows)]
