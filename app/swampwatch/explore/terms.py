"""Which of the true terms one start has found, sweep by sweep."""

from dataclasses import dataclass
from functools import lru_cache

from cp_engine.rules.rule import Rule
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.term_misses import FOUND, TermMisses
from cp_engine.support.notation import number, percent
from swampwatch.common.curves import sweep_axis
from swampwatch.figure.marks import ANY, SERIES, Guide, Line, Mark
from swampwatch.figure.plot import Axis, Key, Plot
from swampwatch.shell.frame import Html, Parts
from swampwatch.shell.markup import part

_MISS = Axis("miss", (FOUND / 1.5, 40), True, {share: percent(share) for share in (0.001, 0.01, 0.1, 1, 10)})


@dataclass(slots=True)
class Terms(Parts):
    fitted: Plot
    terms_key: Html


def terms(found: TermMisses, runs: ErrorCurves, rule: Rule, setting: str) -> Terms:
    (lines, legend), stop = _misses(found), runs.cuts(rule)[found.start].sweep
    marks = [*lines, Guide(stop, ANY, tag="stop", text="its stop", side="right", width="thin", dashed=True)]
    return Terms(Plot(sweep_axis(runs.cap), _MISS, marks, f"start {found.start + 1}, {setting}"), legend)


@lru_cache(maxsize=64)
def _misses(found: TermMisses) -> tuple[list[Mark], Html]:
    """No stop changes these."""
    keys = [Key(SERIES[term][0], "line", f"the term of size {number(size)}") for term, size in enumerate(found.sizes)]
    rows = zip(found.misses, keys)
    lines: list[Mark] = [Line(found.sweeps, row, key.tone, key.text, tag="misses", timed=True) for row, key in rows]
    return lines, part("shell.legend", keys)
