"""Error traces as people have them: a list of numbers, a table, or the log that a tool printed."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cp_engine.readers.cells import Column
from cp_engine.readers.delimited import text_columns
from cp_engine.readers.offers import Ambiguous, Refusal, as_damage, named
from cp_engine.tensors import Array
from cp_engine.trace import Trace

MAX_BYTES, MAX_SWEEPS, MAX_RUNS = 5_000_000, 100_000, 20

_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)"
_LOGS = {
    "TensorLy": rf"(?:iteration (\d+), )?reconstruction error[:=] ?{_NUMBER}",
    "pyttb or Tensor Toolbox": rf"iter +(\d+): +f(?:it)? *= *{_NUMBER}",
    "tensortools": rf"iteration (\d+), objective {_NUMBER}",
}
_STALE = r"(?:accepted line search|line search failed).*\n(?:.*acceleration.*\n)?.*"
"""On a line-search sweep, TensorLy prints the last sweep's error again."""
_SWEEPS = re.compile(r"#|(iter|sweep|step|epoch).*|it|i|k|n|index|", re.I)
_ERRORS = re.compile(r".*(err|resid|loss|objective|cost).*|fit|f", re.I)
_RUNS = re.compile(r"start|run|seed|rank", re.I)


@dataclass(frozen=True, eq=False)
class ErrorLog:
    traces: list[Trace]
    """One for each run. Only the error is known; the other columns are NaN."""
    source: str
    notes: tuple[str, ...]


def read_log(text: str, variable: str | None = None) -> ErrorLog:
    check_bytes(len(text))
    for tool, pattern in _LOGS.items():
        if found := re.findall(pattern, re.sub(_STALE, "", text, flags=re.I), re.I):
            counts, values = np.array([(float(count or 0), float(value)) for count, value in found]).T
            return _log(counts, values, f"a log of {tool}", is_fit=tool.startswith("pyttb"))
    if (values := _listed(text)) is not None:
        return _log(np.arange(len(values), dtype=float), values, "a list of numbers", is_fit=None)
    decimal_commas = not re.search(r"\d\.\d|,.*,|,\D", text)  # errors are never whole numbers
    with as_damage("The trace"):
        return _from_table(text_columns(text, "\t;| " if decimal_commas else "\t;|, "), variable)


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise Refusal(f"The trace is over the limit of {MAX_BYTES / 1e6:.0f} MB. Give one run's errors.")


def _listed(text: str) -> Array | None:
    """Numbers on one line, or in brackets as Python, NumPy and R print them."""
    bare = re.sub(r"(?m)^\s*\[\d+\] |^\s*[\w.]+ *(=|<-)|(np\.)?float\d+\(|(array|tensor|c)\(|[][()]", " ", text)
    if len(text.strip().splitlines()) > 1 and bare == text and not re.search(r",\s*\n", text):
        return None
    if "..." in bare:
        raise Refusal("The list has “...” where values were left out. Print all of them, as with `errors.tolist()`.")
    decimal_commas = "." not in bare and re.search(r"\d,\d+(e[-+]?\d+)?[;\s]+\d", bare, re.I)
    words = re.split(r"[\s;,]+", (bare.replace(",", ".") if decimal_commas else bare).strip(" \t\n;,"))
    return np.array([*map(float, words)]) if all(re.fullmatch(_NUMBER, word, re.I) for word in words) else None


def _from_table(columns: list[Column], variable: str | None) -> ErrorLog:
    numeric = {column.name: column for column in columns if column.numeric_share > 0.5}
    values = {name: column.numbers()[column.codes] for name, column in numeric.items()}
    counters = [
        name
        for name, column in values.items()
        if _SWEEPS.fullmatch(name.replace("column 1", "")) and (column == np.round(column)).all()
    ]
    others = [name for name in values if name not in counters and not _RUNS.fullmatch(name)]
    if not others:
        raise Refusal("No errors were found. Give a list of numbers, a table with an error column, or a tool's log.")
    likely = [name for name in others if _ERRORS.fullmatch(name)] or others
    if variable is None and len(likely) > 1:
        raise Ambiguous(likely, "Several columns could be the error")
    name = likely[0] if variable is None else named(others, variable)
    known = ~np.isnan(values[name])
    counts = values[counters[-1]] if counters else np.arange(len(known))
    is_fit = True if name.lower() in ("fit", "f") else False if _ERRORS.fullmatch(name) else None
    return _log(counts[known], values[name][known], "a table" if len(values) > 1 else "a list of numbers", is_fit)


def _log(counts: Array, values: Array, source: str, is_fit: bool | None) -> ErrorLog:
    """`counts` numbers the sweeps, from 0 or 1. Where it goes back, a new run begins."""
    if not np.isfinite(values).all():
        raise Refusal(f"Value {np.isfinite(values).argmin() + 1} is not finite. Cut the trace before it.")
    if len(values) < 3:
        raise Refusal("Fewer than three errors were found. Give the error after each sweep.")
    if is_fit is None:
        is_fit = bool(values.max() <= 1 and values[-1] > values[0] and np.mean(np.diff(values) >= 0) > 0.9)
    errors = 1 - values if is_fit else values
    if errors.min() < 0 or errors.max() > 1e100:
        raise Refusal("An error is negative or huge. Give relative errors, or fits as shares of 1 and not per cent.")
    edges = [0, *(np.flatnonzero(np.diff(counts) <= 0) + 1), len(counts)]
    if len(edges) > MAX_RUNS + 1 or not 0 <= counts.min() <= counts.max() <= MAX_SWEEPS:
        raise Refusal(f"The limits are {MAX_RUNS} runs and {MAX_SWEEPS:,} sweeps, counted upwards. Give a part of it.")
    traces = []
    for first, end in pairwise(edges):
        sweeps = counts[first:end] + (counts[first] == 0)
        filled = np.exp(np.interp(np.arange(1, sweeps[-1] + 1), sweeps, np.log(np.maximum(errors[first:end], 1e-300))))
        filled[sweeps.astype(int) - 1] = errors[first:end]
        filled[: int(sweeps[0]) - 1] = np.nan  # nothing is known before the first value
        traces.append(Trace(filled, *np.full((3, len(filled)), np.nan)))
    notes = {
        "The values are fits, so the error is 1 − fit.": is_fit,
        "Sweeps with no error of their own are interpolated.": sum(map(len, traces)) > len(errors),
        "The errors end above 1, so they are not relative, as other tools' rules assume.": errors[-1] > 1,
    }
    return ErrorLog(traces, source, tuple(note for note, applies in notes.items() if applies))
