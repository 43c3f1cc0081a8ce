"""What does each rule cost, and how often does it lead to the right rank?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cp_engine.experiments.grid import DEFAULT_RIDGE, FIXED_DELTAS, Setting
from cp_engine.experiments.studies.samples import FAMILIES, Sample
from cp_engine.experiments.studies.tables import Row, mean, rate
from cp_engine.problems import PLANTED_RANK
from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.verdicts.choosing import choose_rank

_COMPARED = ("window", "collinearity", "agreement", "settled")
_MIXED = tuple(
    dict.fromkeys(
        Setting(noise=n, cosine=c, spread=s) for n in (0, 1e-4, 1e-3) for c in (None, 0.5, 0.8, 0.9) for s in (3, 20)
    )
)
"""Floors, plateaus and slow fits. Their noise is too faint to bury a term, so every rank can be named."""
_SHARE = 5
"""Each of those settings takes one in so many of the sample's tensors."""
_OWN_STARTS = {"TensorLy": "svd", "pyttb": "uniform", "Tensor Toolbox": "uniform", "N-way": "pencil"}
"""How each tool begins by default. The others draw standard normal factors, as we do."""
_FITS = ("random", "ridge", "pencil", "svd", "uniform")
POINTS = (
    *tuple((family, fits) for family in (*FAMILIES, "mixed") for fits in _FITS),
    ("mixed", "look-ahead"),
)


def measure(point: tuple[str, str], sample: Sample) -> list[Row]:
    family, fits = point
    settings = FAMILIES.get(family, _MIXED)
    if family == "mixed":
        sample = replace(sample, tensors=max(2, sample.tensors // _SHARE))
    if fits == "look-ahead":
        return [{"family": family, "rule": fits, "delta": 0.0} | _look_ahead(settings, sample)]
    change: dict[str, Any] = {"ridge": DEFAULT_RIDGE} if fits == "ridge" else {"start": fits}
    rules = _rules(fits)
    rows = sample.decisions([replace(setting, **change) for setting in settings], [rule for *_, rule in rules])
    return [{"family": family, "rule": name, "delta": delta} | row for (name, delta, _), row in zip(rules, rows)]


def _rules(fits: str) -> list[tuple[str, float, Rule]]:
    """Return the name, the δ and the rule of each row that is scored on these fits."""
    if fits == "ridge":
        return [("ridge", delta, Window(delta)) for delta in FIXED_DELTAS]
    rules: list[tuple[str, float, Rule]] = []
    if fits == "random":
        for name in _COMPARED:
            rules += [(name, delta, OFFERED[name].from_dials(delta, Window.window)) for delta in FIXED_DELTAS]
        rules.append(("usual", 0.0, Usual()))
    if fits == "pencil":
        rules.append(("settled, from the pencil", 0.0, Settled()))
    return rules + [(tool.name, 0.0, tool) for tool in TOOL_DEFAULTS if _OWN_STARTS.get(tool.name, "random") == fits]


def _look_ahead(settings: Sequence[Setting], sample: Sample) -> Row:
    """It has no stops to set beside the usual test's, so those columns are NaN."""
    own = (replace(setting, seed=sample.seed, size=sample.size) for setting in settings)
    choices = [choose_rank(setting.problem(index).tensor()) for setting in own for index in range(sample.tensors)]
    return (
        dict.fromkeys(("kept", "kept_low", "kept_high", "buried", "worst_excess"), math.nan)
        | {"tensors": len(choices)}
        | rate("right", [choice.rank == PLANTED_RANK for choice in choices])
        | mean("sweeps", [choice.cost for choice in choices])
    )
