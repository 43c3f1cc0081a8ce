"""What does each rule cost, and how often does it lead to the right rank?"""

from dataclasses import replace

from cp_engine.experiments.grid import DEFAULT_RIDGE, FIXED_DELTAS
from cp_engine.experiments.studies.samples import FAMILIES, Sample
from cp_engine.experiments.studies.tables import Row
from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Usual
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window

_COMPARED = ("window", "collinearity", "agreement")
POINTS = tuple((family, ridge) for family in FAMILIES for ridge in (0.0, DEFAULT_RIDGE))


def measure(point: tuple[str, float], sample: Sample) -> list[Row]:
    family, ridge = point
    kinds = {"ridge": Window} if ridge else {name: OFFERED[name] for name in _COMPARED}
    rules = [(name, d, kind.from_dials(d, Window.window)) for name, kind in kinds.items() for d in FIXED_DELTAS]
    if not ridge:
        rules += [("usual", 0.0, Usual()), *((tool.name, 0.0, tool) for tool in TOOL_DEFAULTS)]
    rows = sample.decisions([replace(s, ridge=ridge) for s in FAMILIES[family]], [rule for *_, rule in rules])
    return [{"family": family, "rule": name, "delta": delta} | row for (name, delta, _), row in zip(rules, rows)]
