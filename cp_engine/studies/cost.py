"""What does each rule cost, and how often does it lead to the right rank?"""

from dataclasses import replace

from cp_engine.grid import DEFAULT_RIDGE, FIXED_DELTAS
from cp_engine.proposals import WINDOW_KINDS
from cp_engine.stopping import TOOL_DEFAULTS, Rule, Usual, Window
from cp_engine.studies.samples import FAMILIES, Sample
from cp_engine.studies.tables import Row

POINTS = tuple((family, ridge) for family in FAMILIES for ridge in (0.0, DEFAULT_RIDGE))


def measure(point: tuple[str, float], sample: Sample) -> list[Row]:
    family, ridge = point
    kinds = {"ridge": Window} if ridge else WINDOW_KINDS
    rules: list[tuple[str, float, Rule]] = [(n, d, kind(d)) for n, kind in kinds.items() for d in FIXED_DELTAS]
    if not ridge:
        rules += [("usual", 0.0, Usual()), *((tool.name, 0.0, tool) for tool in TOOL_DEFAULTS)]
    rows = sample.decisions([replace(s, ridge=ridge) for s in FAMILIES[family]], [rule for *_, rule in rules])
    return [{"family": family, "rule": name, "delta": delta} | row for (name, delta, _), row in zip(rules, rows)]
