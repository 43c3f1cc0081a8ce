"""What can be said of a run from its errors alone. The page and the `trace` command share these."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from cp_engine.readers.error_logs import ErrorLog
from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Reason, Rule, Usual
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.store.grid import FIXED_DELTAS
from cp_engine.support import notation
from cp_engine.support.notation import counted, explained_share, number, percent
from cp_engine.support.summaries import Rows
from cp_engine.tensors import Array
from cp_engine.trace import Trace

_TOOLS_EXACT = 1e-7
"""Most tools take the error from Gram matrices, where rounding leaves a few times 10⁻⁸."""
_STILL = 1e-6
"""A fall of this share of the error in a sweep would take ten thousand sweeps to gain 1%."""
_TENSORLY_TOLERANCE = 1e-7
"""The largest fall at which one of its solvers stops by default."""
_SUDDEN = 10
"""A last change this many times smaller than the one before is the end of a fall, and not its pace."""
_ASK = "Errors alone cannot tell a floor from a plateau or a swamp. Give the tensor, and Swampwatch will look ahead."


def best_trace(log: ErrorLog) -> Trace:
    return min(log.traces, key=lambda trace: trace.error[-1])


def explained(log: ErrorLog) -> float | None:
    """The share of the sum of squares, if the errors are relative."""
    last = float(best_trace(log).error[-1])
    return 1 - last**2 if last <= 1 else None


def log_verdict(log: ErrorLog) -> tuple[str, str, str]:
    """Return the verdict on the run that ends lowest."""
    trace, share = best_trace(log), explained(log)
    place = log.traces.index(trace)
    said = (log.self_ended[place], log.last_changes[place]) if log.self_ended else ()
    state, headline, detail = trace_verdict(trace, *said)
    if share is not None:
        lead = "The fit" if log.is_relative else "If that is a relative error, the fit"
        detail = f"{lead} explains {explained_share(float(trace.error[-1]))} of the sum of squares. {detail}"
    return state, headline, detail


def trace_verdict(trace: Trace, self_ended: bool = False, printed_change: float | None = None) -> tuple[str, str, str]:
    """A state, a headline and what follows from it. Errors alone never show that a fit has finished."""
    known = trace.error[~np.isnan(trace.error)][-4:]
    last, falls = float(known[-1]), -np.diff(known)
    if last <= _TOOLS_EXACT:
        return (
            "exact",
            f"The error is down to {number(last, 1)}: this fit is exact, to the precision that most tools keep.",
            "Errors cannot show whether fewer terms would do: give the tensor for that.",
        )
    if not len(falls):
        return "falling", f"This run has only one error, {number(last, 3)}.", _ASK
    recent, final = float(falls.mean()), _last_change(known) if printed_change is None else printed_change
    ending = (
        "By the tool's own test, the run is finished." if self_ended else "Nothing here says that a test ended the run."
    )
    has_landed = final < _TENSORLY_TOLERANCE or _SUDDEN * final < abs(falls[-2:][0])
    if final <= _STILL * last or (self_ended and has_landed):
        moved = f"by only {number(final, 1)}" if final else "by nothing, to the digits given"
        headline = f"The error is still at {number(last, 3)}. That may be a floor or a plateau."
        return "still", headline, f"The last sweep moved it {moved}. {ending} {_ASK}"
    if self_ended and falls.min() < 0:  # a randomised solver stops once it finds nothing lower
        headline = f"The error wanders about {number(last, 3)}, and falls no more. That may be a floor or a plateau."
        return "still", headline, f"{ending} {_ASK}"
    if min(recent, falls[-1]) < 0:
        headline = f"The error is rising at its end, at {number(last, 3)}."
        return "rising", headline, f"Plain ALS never does that, so check that these are its errors. {_ASK}"
    pace = f"{number(final, 1)} a sweep ({percent(final / (last + final), 1)} of itself)"
    return "falling", f"The error is still falling at its end: {number(last, 3)}, by {pace}.", f"{ending} {_ASK}"


def _last_change(errors: Array) -> float:
    """Where the last two errors are printed alike, rounding may hide a change as large as their last digit."""
    if change := abs(float(errors[-2] - errors[-1])):
        return change
    last_digit = min(10.0 ** int(Decimal(f"{error:.15g}").as_tuple().exponent) for error in errors)
    return min(last_digit, abs(float(np.diff(errors).mean())))


def log_summary(name: str, log: ErrorLog) -> str:
    lengths = [len(trace) for trace in log.traces]
    runs = f"{counted(len(lengths), 'run')} of {notation.span(min(lengths), max(lengths))} sweeps"
    return " ".join([f"Read {name} as {log.source}: {runs}.", *log.notes])


def trace_rules(yours: Window) -> list[Rule]:
    """Every rule that one run's errors are enough for."""
    fixed = (Window(delta, yours.window) for delta in FIXED_DELTAS)
    offered = (kind.from_dials(yours.delta, yours.window) for kind in OFFERED.values() if kind.reads_only_errors)
    return list(dict.fromkeys([yours, *fixed, *offered, Usual(), *TOOL_DEFAULTS]))


def stop_rows(trace: Trace, rules: Iterable[Rule]) -> Rows:
    rows = [["rule", "stops at sweep", "error there", "÷ last error"]]
    for rule in rules:
        stop = rule.stop(trace)
        if stop.reason is Reason.BUDGET and stop.sweep != rule.cap:
            rows.append([rule.label, "not yet", "–", "–"])
        else:
            sweep = f"{stop.sweep:,}{' (its cap)' * (stop.reason is Reason.BUDGET)}"
            rows.append(
                [rule.label, sweep, number(trace.error[stop.sweep - 1], 3), number(trace.excess(stop.sweep), 3)]
            )
    return rows


def stop_numbers(trace: Trace, rules: Iterable[Rule]) -> list[Sequence[object]]:
    """`stop_rows` for a spreadsheet."""
    stops = ((rule.label, rule.stop(trace)) for rule in rules)
    rows = ((label, stop.sweep, stop.reason, float(trace.error[stop.sweep - 1])) for label, stop in stops)
    return [("rule", "sweep", "reason", "error"), *rows]
