"""What a stopping rule did to a set of runs, and why the ratio rule then named its rank."""

from collections.abc import Mapping

from cp_engine.experiments.error_curves import ErrorCurves, Outcome
from cp_engine.notation import counted, number, percent, span
from cp_engine.problems import PLANTED_RANK
from cp_engine.rules.ratio import WORTHWHILE, ratio_rule
from cp_engine.rules.rule import Rule, Usual
from cp_engine.tensors import EXACT
from cp_engine.trace import FAR, LOWEST


def stop_caption(runs: ErrorCurves, rule: Rule) -> tuple[str, str]:
    """A headline, and the figures behind it."""
    pairs = list(zip(runs.cuts(rule), runs.cuts(Usual())))
    name, total = rule.label, len(pairs)
    early = [(cut, end) for cut, end in pairs if cut.outcome is Outcome.EARLY]
    stopped = [(cut, end) for cut, end in pairs if cut.outcome is not Outcome.UNSTOPPED]
    left = total - len(stopped)
    unstopped = f" {counted(left, 'start')} ran to the cap of {runs.cap:,} sweeps." if left else ""
    if early:
        sweeps = [cut.sweep for cut, _ in early]
        headline = f"{name} stops {len(early)} of {total} starts far above the answer."
        detail = (
            f"{'It stops' if len(early) == 1 else 'They stop'} at sweep {span(min(sweeps), max(sweeps))}, "
            f"with the error at {number(min(cut.error for cut, _ in early))}{' or more' * (len(early) > 1)}; "
            f"the answer is {_level(runs.answer)}."
        )
        gains = [cut.error / max(end.error, LOWEST) for cut, end in early if cut.error > FAR * end.error]
        if gains:
            fall = "falls" if len(gains) == 1 else "fall up to"
            detail += f" Left running, {counted(len(gains), 'start')} {fall} {number(max(gains), 1)} times lower."
        if stuck := len(early) - len(gains):
            detail += f" {counted(stuck, 'start stays', 'starts stay')} stuck to the end."
        return headline, detail + unstopped
    if not stopped:
        best = min(cut.error for cut, _ in pairs)
        detail = f"All {total} use their {runs.cap:,} sweeps. The best has an error of {number(best)} by then"
        return f"{name} never fires here.", f"{detail}; the answer is {_level(runs.answer)}."
    sweeps = [cut.sweep for cut, _ in stopped]
    worst = max(cut.error for cut, _ in stopped)
    spent, whole = (sum(pair[side].sweep for pair in pairs) for side in (0, 1))
    saving = f" Together they take {spent:,} sweeps; the usual test takes {whole:,}." if spent < whole else ""
    when = f"by sweep {max(sweeps):,}"
    if worst <= EXACT:
        headline = f"{name} lets {len(stopped)} of {total} starts reach the answer."
        return headline, f"The error is down to rounding, {number(worst, 1)} or less, {when}.{saving}{unstopped}"
    gap = worst / max(runs.answer, LOWEST) - 1
    headline = f"{name} stops {len(stopped)} of {total} starts within {percent(max(gap, 1e-4))} of the lowest error."
    if short := sum(cut.outcome is Outcome.SHORT for cut, _ in stopped):
        headline = f"{name} stops {short} of {total} starts short, up to {number(gap + 1)} times too high."
    return headline, f"The lowest that ALS finds is {number(runs.answer, 3)}. They stop {when}.{saving}{unstopped}"


def rank_caption(errors: Mapping[int, float], buried: bool) -> str:
    named, largest = ratio_rule(errors), max(errors)
    if named is None:
        why = f"Every extra term cuts the error by {percent(1 - WORTHWHILE)} or more, so the rule names {largest}+"
    elif errors[named] <= EXACT:
        why = f"{named} terms already fit exactly, so the rule names {named}"
    else:
        gain = 1 - errors[named + 1] / errors[named]
        effect = f"cuts the error by only {percent(gain)}" if gain > 1e-4 else "does not cut the error"
        why = f"Term {named + 1} {effect}; it must cut {percent(1 - WORTHWHILE)}, so the rule names {named}"
    if named == PLANTED_RANK:
        return f"{why}. That is right."
    if buried and named == PLANTED_RANK - 1:
        return f"{why}. Noise buries the weakest term, so this is no fault of the stop."
    return f"{why}. The true rank is {PLANTED_RANK}."


def _level(error: float) -> str:
    return "an exact fit" if error <= EXACT else f"{number(error)} or less"
