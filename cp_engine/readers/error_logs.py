"""Error traces as people have them: a list of numbers, a table, or the log that a tool printed."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from cp_engine.inputs.questions import Question, Refusal
from cp_engine.readers.cells import Column
from cp_engine.readers.delimited import grid_of
from cp_engine.readers.grids import table_of
from cp_engine.readers.offers import Ambiguous, as_damage, named
from cp_engine.readers.reading import Reading
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.tensors import TINY, Array
from cp_engine.trace import Trace

MAX_BYTES, MAX_SWEEPS, MAX_RUNS, MAX_SWEEPS_IN_ALL = 5_000_000, 100_000, 200, 2_000_000

_PYTTB_TOLERANCE = next(tool.tolerance for tool in TOOL_DEFAULTS if tool.name == "pyttb")
_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)"
_LOGS = {
    "TensorLy": rf"(?:iteration (\d+), )?reconstr[ua]ction error[:=] ?{_NUMBER}(, variation)?",  # it misspells one
    "pyttb or Tensor Toolbox": rf"iter +(\d+): +f(?:it)? *= *{_NUMBER}()",
    "tensortools": rf"iteration (\d+), objective {_NUMBER}()",
}
"""A sweep's number, its value, and whether it is a later sweep that has no number."""
_N_WAY = re.compile(rf"^ *{_NUMBER}[ \t]+(\d+)[ \t]+{_NUMBER}(?:[ \t].*)?$", re.I | re.M)
"""The sum of squared residuals, the sweep, and the percentage explained."""
_PROMPTS = re.compile(
    r"^ *(?:(?:In ?\[\d* ?\]:|>>>|>>|>) *(?=[^\W\d][^=\n]*$).*|(?:Out|In)? ?\[\d* ?\]:|>>>?|>|(?:Name|dtype): .*)", re.M
)
"""A line that asks for the list, the prompt that stands before it, or the last line that pandas prints."""
_BETWEEN_LISTS = r"(?<=\])\)?[,\s]*(?:(?:array|tensor)\()?(?=\[(?!\d+\] ))"
"""Where one list of numbers ends, and the next begins. R begins each line of one list with a count in brackets."""
_STALE = r"(?:accepted line search|line search failed).*\n(?:.*acceleration.*\n)?.*"
"""On a line-search sweep, TensorLy prints the last sweep's error again."""
_SWEEPS = re.compile(r"#|(iter|sweep|step|epoch).*|it|i|k|n|index|", re.I)
_ERRORS = re.compile(r".*(err|resid|loss|objective|cost).*|fit|f", re.I)
_RUNS = re.compile(
    r"(start|run|seed|rank|trial|fold|rep(eat|licate)?|restart|init|method|solver|algorithm)([ _]?(id|no|number))?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class ErrorLog:
    traces: list[Trace]
    """One for each run. Only the error is known; the other columns are NaN."""
    source: str
    notes: tuple[str, ...]
    is_relative: bool = False
    """Whether the errors are known to be relative to the tensor's norm."""
    self_ended: tuple[bool, ...] = ()
    """For each run, whether the tool says that its own test ended it. Empty if it does not say."""
    last_changes: tuple[float | None, ...] = ()
    """For each run, the change in its last sweep, where the log prints one with more digits than its errors have."""
    is_headed: bool = False
    """Whether a table's heading says that these are errors."""
    variable: str = ""
    choices: tuple[str, ...] = ()
    """A table's column that was read, and all that could have been."""


def read_log(text: str, variable: str | None = None) -> ErrorLog:
    check_bytes(len(text))
    text = "\n".join([*text.splitlines(), ""]) if "\r" in text else text
    if log := _from_tool(re.sub(_STALE, "", text, flags=re.I)):
        return log
    text = _PROMPTS.sub("", text)
    lists = [*map(_listed, re.split(_BETWEEN_LISTS, text))]
    if len(runs := [values for values in lists if values is not None]) == len(lists):
        counts = (
            [np.arange(len(run), dtype=float) for run in runs] if max(map(len, runs)) > 1 else [np.arange(len(runs))]
        )
        return _log(np.concatenate(counts), np.concatenate(runs), "a list of numbers", is_fit=None)
    decimal_commas = not re.search(r"\d\.\d|,.*,|,\D", text)  # errors are never whole numbers
    reading = Reading(decimal="point" if re.search(r"\d\.\d", text) else "comma")
    with as_damage("The trace"):
        return _from_table(table_of(grid_of(text, "\t;| " if decimal_commas else "\t;|, "), reading).columns, variable)


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise Refusal(f"The trace is over the limit of {MAX_BYTES / 1e6:.0f} MB. Give one run's errors.")


def _from_tool(text: str) -> ErrorLog | None:
    if "sum-of-squares" in text.lower() and (rows := _N_WAY.findall(text)):
        squares, sweeps, explained = np.array(rows, dtype=float).T
        total = squares[explained.argmin()] / max(1 - explained.min() / 100, TINY)  # that row has the most digits left
        return replace(_log(sweeps, np.sqrt(squares / total), "a log of N-way", is_fit=False), is_relative=True)
    for tool, pattern in _LOGS.items():
        if not (lines := list(re.finditer(pattern, text, re.I))):
            continue
        counts = [-1.0]
        for line in lines:
            counts.append(float(line[1]) if line[1] else counts[-1] + 1 if line[3] else 0)
        values = np.array([float(line[2]) for line in lines])
        log = _log(np.array(counts[1:]), values, f"a log of {tool}", is_fit=tool.startswith("pyttb"))
        starts = [line.start() for line, (before, count) in zip(lines, pairwise(counts)) if count <= before]
        runs = [text[a:b].lower() for a, b in pairwise([lines[0].start(), *starts, len(text)])]
        changes = tuple(map(_last_change, runs))
        ended = tuple(_has_ended_itself(run, change) for run, change in zip(runs, changes))
        return replace(log, is_relative=True, self_ended=ended, last_changes=changes)
    return None


def _last_change(run: str) -> float | None:
    printed = re.findall(rf"f(?:it)?-?delta *= *{_NUMBER}", run)
    return float(printed[-1]) if printed else None


def _has_ended_itself(run: str, last_change: float | None) -> bool:
    """TensorLy and tensortools say so. pyttb and Tensor Toolbox only print a final fit, whatever ended the run."""
    is_under_tolerance = last_change is not None and last_change < _PYTTB_TOLERANCE
    return "converged" in run or ("final f" in run and is_under_tolerance)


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
    try:
        values = {column.name: column.numbers() for column in columns if column.is_measured}
    except Question as question:  # a trace has no missing values
        raise Refusal(f"{question.problem} Mend it.") from None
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
        raise Ambiguous(likely, "Several columns could be the error.")
    name = likely[0] if variable is None else named(others, variable)
    if counters and (np.diff(values[counters[-1]]) < 0).mean() > 0.5:  # the newest row stands first
        return _from_table([column.taken(np.arange(len(column.codes))[::-1]) for column in columns], variable)
    known = ~np.isnan(values[name])
    naming = {str(place): column.codes for place, column in enumerate(columns) if _RUNS.fullmatch(column.name)}
    rows = pd.DataFrame({"all": np.zeros(len(known)), **naming})[known]
    runs = rows.groupby(list(rows.columns), sort=False)
    order = runs.ngroup().sort_values(kind="stable").index.to_numpy()
    counts = runs.cumcount()[order].to_numpy(dtype=float)
    if counters and (np.diff(own := values[counters[-1]][order])[counts[1:] == 0] <= 0).all():
        counts = own  # it begins again with each run, as a column of row numbers does not
    is_fit = True if name.lower() in ("fit", "f") else False if _ERRORS.fullmatch(name) else None
    log = _log(counts, values[name][order], "a table" if len(values) > 1 else "a list of numbers", is_fit)
    return replace(log, is_headed=is_fit is not None, variable=name, choices=tuple(others))


def _log(counts: Array, values: Array, source: str, is_fit: bool | None) -> ErrorLog:
    """`counts` numbers the sweeps, from 0 or 1. Where it goes back, a new run begins."""
    if not np.isfinite(values).all():
        raise Refusal(f"Value {np.isfinite(values).argmin() + 1} is not finite. Cut the trace before it.")
    if len(values) < 3 and is_fit is None:
        raise Refusal("Fewer than three errors were found. Give the error after each sweep.")
    if is_fit is None:
        is_fit = bool(values.max() <= 1 and values[-1] > values[0] and np.mean(np.diff(values) >= 0) > 0.9)
    errors = 1 - values if is_fit else values
    if errors.min() < 0 or errors.max() > 1e100:
        raise Refusal("An error is negative or huge. Give relative errors, or fits as shares of 1 and not per cent.")
    edges = [0, *(np.flatnonzero(np.diff(counts) <= 0) + 1), len(counts)]
    if np.median(np.diff(edges)) < 3 <= len(edges) - 2 and "log of" not in source:
        raise Refusal("The sweep numbers do not keep rising. If runs are mixed, part them by a column named “run”.")
    is_too_long = counts.max() > MAX_SWEEPS or sum(counts[end - 1] for end in edges[1:]) > MAX_SWEEPS_IN_ALL
    if len(edges) > MAX_RUNS + 1 or counts.min() < 0 or is_too_long:
        raise Refusal(
            f"The limits are {MAX_RUNS} runs, {MAX_SWEEPS:,} sweeps in a run and {MAX_SWEEPS_IN_ALL:,} in all, "
            "counted upwards. Give a part of it."
        )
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
