"""What a stopping rule did to a set of runs, and why the ratio rule then named its rank."""

from collections.abc import Mapping, Sequence

from cp_engine.rules.ratio import WORTHWHILE, ratio_rule
from cp_engine.rules.rule import Rule, Usual
from cp_engine.store.error_curves import Cut, ErrorCurves, Outcome, outcome
from cp_engine.support.notation import counted, listed, number, percent
from cp_engine.tensors import EXACT
from cp_engine.trace import excess

Pairs = Sequence[tuple[Cut, Cut]]
"""For each start: its stop, and its end if left running."""


def stop_caption(runs: ErrorCurves, rule: Rule) -> tuple[str, str]:
    """A headline with figures that move with the dials, and what lies behind it."""
    pairs = list(zip(runs.cuts(rule), runs.cuts(Usual())))
    stopped = [pair for pair in pairs if pair[0].outcome is not Outcome.UNSTOPPED]
    lowest = percent(min(cut.error for cut, _ in stopped or pairs), 3)
    if not stopped:
        headline = f"never fires, and after {runs.cap:,} sweeps the lowest error is {lowest}"
        detail = _answer(runs)
    elif early := [pair for pair in stopped if pair[0].outcome is Outcome.EARLY]:
        headline, detail = _on_a_plateau(early, runs)
        if short := sum(cut.outcome is Outcome.SHORT for cut, _ in stopped):
            detail += f" {counted(short, 'more start stops', 'more starts stop')} short."
    else:
        headline, detail = _near_the_end(stopped, pairs, runs)
    if stopped and (left := len(pairs) - len(stopped)):
        detail += f" {counted(left, 'start')} ran to the cap of {runs.cap:,} sweeps."
    return f"{rule.label} {headline}.", detail


def _on_a_plateau(early: Pairs, runs: ErrorCurves) -> tuple[str, str]:
    lowest = min(cut.error for cut, _ in early)
    height = (
        f"far above the answer, at {percent(lowest, 3)}"
        if runs.answer <= EXACT
        else f"at least {number(excess(lowest, runs.answer), 3)} times too high"
    )
    arrive = sum(outcome(end.error, runs.answer) is Outcome.SETTLED for _, end in early)
    stuck = sum(outcome(cut.error, end.error) is Outcome.SETTLED for cut, end in early)
    fates = [
        (arrive, "gets there", "get there"),
        (len(early) - arrive - stuck, "gets part of the way", "get part of the way"),
        (stuck, "stays stuck", "stay stuck"),
    ]
    if any(cut.sweep < end.sweep for cut, end in early):
        ahead = f"Left running, {listed([counted(*fate) for fate in fates if fate[0]])}."
    else:
        ahead = "The error had stopped changing."
    return f"stops {_starts(early, runs)} {height}, {_by(early)}", f"{_answer(runs)} {ahead}"


def _near_the_end(stopped: Pairs, pairs: Pairs, runs: ErrorCurves) -> tuple[str, str]:
    worst = max(cut.error for cut, _ in stopped)
    spent, whole = (sum(pair[side].sweep for pair in pairs) for side in (0, 1))
    saving = f" That takes {spent:,} sweeps in all, where the usual test takes {whole:,}." if spent < whole else ""
    if worst <= EXACT:
        return f"lets {_starts(stopped, runs)} reach the answer, {_by(stopped)}", f"The fit is exact.{saving}"
    times, lowest = excess(worst, runs.answer), f"The lowest error known is {percent(runs.answer, 3)}."
    if short := [pair for pair in stopped if pair[0].outcome is Outcome.SHORT]:
        height = f"up to {number(times, 3)} times too high"
        return f"stops {_starts(short, runs)} {height}, {_by(short)}", lowest
    near = f"within {percent(max(times - 1, 1e-4))} of the lowest error"
    return f"stops {_starts(stopped, runs)} {near}, {_by(stopped)}", lowest + saving


def _starts(some: Pairs, runs: ErrorCurves) -> str:
    return "the fit" if len(runs.curves) == 1 else f"{len(some)} of {len(runs.curves)} starts"


def _by(some: Pairs) -> str:
    return f"{'at' if len(some) == 1 else 'by'} sweep {max(cut.sweep for cut, _ in some):,}"


def rank_caption(errors: Mapping[int, float]) -> str:
    """Return why the ratio rule names its rank."""
    named, largest, needed = ratio_rule(errors), max(errors), 1 - WORTHWHILE
    if named is None:
        why = f"Every extra term cuts the error by {percent(needed)} or more, so you would report {largest} or more"
    elif errors[named] <= EXACT:
        why = f"{named} terms already fit exactly, so you would report {named}"
    else:
        gain = 1 - max(errors[named + 1], EXACT) / errors[named]
        digits = next((digits for digits in range(2, 9) if percent(gain, digits) != percent(needed)), 9)
        effect = f"cuts the error by only {percent(gain, digits)}" if gain > 1e-4 else "does not cut the error"
        why = f"Term {named + 1} {effect}, where {percent(needed)} would count, so you would report {named}"
    return f"{why}."


def _answer(runs: ErrorCurves) -> str:
    return f"The answer is {'an exact fit' if runs.answer <= EXACT else f'{percent(runs.answer)} or less'}."
