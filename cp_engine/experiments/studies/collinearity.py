"""Does the collinearity window keep every decision at δ = 10⁻²?"""

from cp_engine.experiments.studies.samples import FAMILIES, Sample
from cp_engine.experiments.studies.tables import Row
from cp_engine.rules.collinearity import CollinearityWindow
from cp_engine.rules.window import Window

POINTS = tuple(FAMILIES)
_STRICTNESS = (0.0, 1.0, 10.0, 100.0, 1000.0)
"""0 is the plain window test; 1 holds the cosine to the same δ as the error."""


def measure(family: str, sample: Sample) -> list[Row]:
    rules = [CollinearityWindow(1e-2, strictness=s) if s else Window(1e-2) for s in _STRICTNESS]
    rows = sample.decisions(FAMILIES[family], rules)
    return [{"family": family, "strictness": strictness} | row for strictness, row in zip(_STRICTNESS, rows)]
