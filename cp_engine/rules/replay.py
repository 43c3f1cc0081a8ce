"""Replay hundreds of rules on the same traces at once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

import numpy as np

from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.window import Window
from cp_engine.trace import Trace


def stop_sweeps(rules: Sequence[Rule], traces: Sequence[Trace]) -> np.ndarray:
    """The sweeps of `rule.stops(traces)` for many rules, indexed by rule and start.

    Neighbouring window tests that differ only in δ share one measure.
    """
    ends = [stop.sweep for stop in Usual().stops(traces)]
    blocks = []
    for family, members in _families(tuple(rules)):
        if isinstance(family, Window):
            fired = family.fires(traces, ends, np.array([rule.threshold for rule in members]))
            blocks.append(np.where(fired, fired, ends))
        else:
            blocks.append(np.array([[stop.sweep for stop in rule.stops(traces)] for rule in members]))
    return np.concatenate(blocks).astype(np.int32)


@lru_cache(maxsize=8)
def _families(rules: tuple[Rule, ...]) -> list[tuple[Rule, list[Rule]]]:
    groups = groupby(rules, _without_delta)
    return [(family, list(members)) for family, members in groups]


def _without_delta(rule: Rule) -> Rule:
    return replace(rule, delta=0) if isinstance(rule, Window) else rule
