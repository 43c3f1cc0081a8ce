"""What does each rule cost, and how often does it lead to the right rank?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.store.grid import DEFAULT_RIDGE, FIXED_DELTAS, Setting
from cp_engine.support.notation import percent, thousands
from cp_engine.verdicts.choosing import choose_rank
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer, share
from swampwatch.findings.samples import FAMILIES, Sample
from swampwatch.findings.series import ALONG, Comparison, by_cost, names, percent_axis
from swampwatch.findings.tables import Row, StudyTable, mean, rate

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


def answer(table: StudyTable) -> Answer:
    usual, started = table.one(rule="usual"), table.one(rule="settled, from the pencil")
    window, waits = (table.one(rule=rule, delta=1e-3) for rule in ("window", "settled"))
    tool = max((table.one(rule=each.name) for each in TOOL_DEFAULTS), key=lambda row: row["right"])
    return (
        f"The settled test is right for {percent(waits['right'])} of these tensors at {thousands(waits['sweeps'])} "
        f"sweeps each, and the usual test for {percent(usual['right'])} at {thousands(usual['sweeps'])}.",
        f"From the pencil, it is right for {share(started, 'right')} in {thousands(started['sweeps'])} sweeps. "
        f"With the same δ of 10⁻³, the window test is right for {share(window, 'right')}. Each other tool's "
        f"stop runs from that tool's own kind of start. The best is {tool['rule']}'s, right for {share(tool, 'right')} "
        f"in {thousands(tool['sweeps'])} sweeps.",
    )


def chart(table: StudyTable) -> Comparison:
    singles = table.where(delta=0)
    series = [
        by_cost(rule, table.where(rule=rule)) for rule in ("settled", "window", "collinearity", "agreement", "ridge")
    ]
    series.append(by_cost("the others, as named", singles, joined=False))
    named = [*singles, *(table.one(rule=rule, delta=FIXED_DELTAS[0]) for rule in ("settled", "window"))]
    x = Axis("sweeps spent on a tensor", (min(table.column("sweeps")) / 2, 2e5), log=True)
    return Comparison(x, percent_axis(), series, names(named, "rule", "sweeps"))


KEY = f"Up and to the left is better. {ALONG} The mixed tensors are floors, plateaus and slow fits."
