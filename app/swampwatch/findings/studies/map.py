"""How often is the rank right, over cosine and δ?"""

from dataclasses import replace
from functools import cache

from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.settled import Settled
from cp_engine.rules.window import Window
from cp_engine.store.grid import DELTAS, LEANING_COSINES, SPREADS, TENSORS, Setting
from cp_engine.store.survey import Survey
from swampwatch.findings.samples import Sample
from swampwatch.findings.tables import Row

NOISES = (0.0, 1e-3, 1e-2, 3e-2)
_COSINES = (None, 0.0, *LEANING_COSINES)
POINTS = tuple(dict.fromkeys(Setting(noise=n, cosine=c, spread=s) for n in NOISES for s in SPREADS for c in _COSINES))


_RULES = (*map(Window, DELTAS), Usual(), *map(Settled, DELTAS))
_OF_THE_SETTLED_TEST = ("right", "kept", "sweeps", "typical_seed", "typical_tensor")
_SEEDS_TRIED = 20


def measure(setting: Setting, sample: Sample) -> list[Row]:
    """δ = 0 stands for the usual test. The `settled` columns are the settled test's, at the same δ."""
    cosine = "random" if setting.cosine is None else f"{setting.cosine:g}"
    point = {"noise": setting.noise, "spread": setting.spread, "cosine": cosine}
    rows = with_typical(sample.decisions([setting], _RULES), setting, sample)
    windows, settled = rows[: len(DELTAS) + 1], [*rows[len(DELTAS) + 1 :], rows[len(DELTAS)]]
    return [
        point | {"delta": delta} | row | {f"settled_{name}": other[name] for name in _OF_THE_SETTLED_TEST}
        for delta, row, other in zip((*DELTAS, 0.0), windows, settled)
    ]


def with_typical(rows: list[Row], setting: Setting, sample: Sample) -> list[Row]:
    """Add to each rule's row a seed and one of Explore's tensors on which it fares as it does on most."""

    @cache
    def survey(seed: int) -> Survey:
        return replace(sample, seed=seed, tensors=TENSORS).surveys([setting], _RULES)[0]

    def typical(rule: Rule, mostly_right: bool) -> Row:
        for seed in range(sample.seed, sample.seed + _SEEDS_TRIED):
            for tensor, named in enumerate(survey(seed).named_ranks(rule), 1):
                if (named == PLANTED_RANK) == mostly_right:
                    return {"typical_seed": seed, "typical_tensor": tensor}
        return {"typical_seed": sample.seed, "typical_tensor": 1}

    return [row | typical(rule, row["right"] >= 0.5) for rule, row in zip(_RULES, rows)]
