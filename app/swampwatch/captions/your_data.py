"""What was read from an analyst's file, and what can be said of it. The page and the commands share these."""

from collections.abc import Iterable, Sequence

import numpy as np

from cp_engine import notation
from cp_engine.experiments.grid import FIXED_DELTAS
from cp_engine.notation import counted, number, percent
from cp_engine.readers import LabelledTensor
from cp_engine.readers.error_logs import ErrorLog
from cp_engine.rules import OFFERED
from cp_engine.rules.rule import Reason, Rule, Usual
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.rules.window import Window
from cp_engine.summaries import Rows
from cp_engine.tensors import EXACT
from cp_engine.trace import Trace
from cp_engine.verdicts.diagnosis import Diagnosis

EVIDENCE_KEY = (
    "No fit can go below the lower bound. Gain is what the last term explains over what it would take from noise. "
    "Core consistency is near 100 when the terms are distinct. Agreement is the share of starts that found them."
)


def tensor_summary(name: str, tensor: LabelledTensor) -> str:
    modes = ", ".join(f"{mode} ({size:,})" for mode, size in zip(tensor.modes, tensor.values.shape))
    count = tensor.missing
    missing = (
        f"{counted(count, 'entry', 'entries')} missing ({percent(count / tensor.values.size)})"
        if count
        else "None missing"
    )
    what = f"“{tensor.variable}” from {name}" if tensor.variable else name
    return " ".join([f"Read {what}, {notation.shape(tensor.values.shape)}: {modes}. {missing}.", *tensor.notes])


def log_summary(name: str, log: ErrorLog) -> str:
    lengths = [len(trace) for trace in log.traces]
    runs = f"{counted(len(lengths), 'run')} of {notation.span(min(lengths), max(lengths))} sweeps"
    return " ".join([f"Read {name} as {log.source}: {runs}.", *log.notes])


def best_trace(log: ErrorLog) -> Trace:
    return min(log.traces, key=lambda trace: trace.error[-1])


def trace_verdict(trace: Trace) -> tuple[str, str, str]:
    """A state, a headline and what follows from it. Errors alone never show that a fit has finished."""
    known = trace.error[~np.isnan(trace.error)][-4:]
    last, recent = float(known[-1]), float(known[0] - known[-1]) / max(1, len(known) - 1)
    ask = "Errors alone cannot tell a floor from a plateau or a swamp. Give the tensor, and Swampwatch will look ahead."
    if last <= EXACT:
        return (
            "exact",
            f"The error is down to {number(last, 1)}: this fit is exact.",
            "Nothing lower is left to find. Errors cannot show whether fewer terms would do: give the tensor for that.",
        )
    if abs(recent) <= 1e-12 * last:
        return (
            "still",
            f"The error is still at {number(last, 3)}, to the digits given. That may be a floor or a plateau.",
            ask,
        )
    if recent < 0:
        headline = f"The error is rising at its end, at {number(last, 3)}."
        return "rising", headline, f"Plain ALS never does that, so check that these are its errors. {ask}"
    pace = f"{number(recent, 1)} a sweep ({percent(recent / last, 1)} of itself)"
    detail = f"The length of the trace does not say why the run ended. {ask}"
    return "falling", f"The error is still falling at its end: {number(last, 3)}, by {pace}.", detail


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


def evidence_numbers(found: Iterable[Diagnosis]) -> list[Sequence[object]]:
    """`evidence_rows` for a spreadsheet."""
    names = ("rank", "error", "error_floor", "gain", "core_consistency", "agreement", "regime")
    return [names, *([getattr(one, name) for name in names] for one in found)]


def stop_numbers(trace: Trace, rules: Iterable[Rule]) -> list[Sequence[object]]:
    """`stop_rows` for a spreadsheet."""
    stops = ((rule.label, rule.stop(trace)) for rule in rules)
    rows = ((label, stop.sweep, stop.reason, float(trace.error[stop.sweep - 1])) for label, stop in stops)
    return [("rule", "sweep", "reason", "error"), *rows]
