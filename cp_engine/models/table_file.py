"""A model as a table: a row of weights, a row for each slice of each mode, and the record in rows that name no mode.

A spreadsheet may sort those rows, and rewrite any label that looks like a date or a number. So the record says which
rows there are, with the sum of each one's numbers, and a row whose label has changed is known by that sum.
"""

import csv
import io
import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from cp_engine.inputs.questions import Refusal
from cp_engine.inputs.slices import Slices
from cp_engine.models.contents import VERSION, Contents, check_version, term_names
from cp_engine.readers.text import decoded
from cp_engine.readers.written_numbers import is_number, mark_shown_by, number_in
from cp_engine.support.plain_text import as_typed, csv_bytes
from cp_engine.tensors import Array

_RECORD_PART = re.compile(r"\s*swampwatch:(?:(\d+)/(\d+):)?(.*)", re.DOTALL | re.IGNORECASE)
"""Its number, how many there are, and its text. Version 3 did not number them."""
_LONGEST_CELL = 30_000
"""Excel keeps 32,767 characters in a cell."""
_SAME_SUM = 1e-4
"""Of the largest number in a mode. A spreadsheet's narrowest default keeps six digits of each."""
_WEIGHT = "weight"


class _Row(NamedTuple):
    line: int
    mode: str
    label: str
    numbers: Array

    def __str__(self) -> str:
        return f"row {self.line:,} (“{self.mode[:40]}”, “{self.label[:40]}”)"


def write(contents: Contents) -> bytes:
    weights, factors, record = contents
    slices = _slices(record, [*map(len, factors)])
    rows: list[list[Any]] = [["mode", "label", *term_names(len(weights))]]
    rows.append([_WEIGHT, f"version {VERSION}", *weights.tolist()])
    for axis, factor in enumerate(factors):
        rows += [[slices.modes[axis], label, *row] for label, row in zip(slices.slice_labels(axis), factor.tolist())]
    sums = [[float(f"{each:.9g}") for each in _sums(numbers)] for numbers in (weights[None], *factors)]
    text = json.dumps(record | {"sums": sums}, separators=(",", ":"))
    text = text.replace(" ", r"\u0020")  # a spreadsheet may trim a cell
    parts = [text[at : at + _LONGEST_CELL] for at in range(0, len(text), _LONGEST_CELL)]
    rows += [["", f"swampwatch:{k}/{len(parts)}:{part}", *[""] * len(weights)] for k, part in enumerate(parts, 1)]
    return csv_bytes(rows)


def read(data: bytes) -> Contents:
    rows, record = _rows_and_record(decoded(data)[0])
    check_version(record)
    weighing = [row for row in rows if _is_weights(row)]
    if len(weighing) != 1:
        raise Refusal(f"The table has {weighing[1]} twice." if weighing else "The table has lost its row of weights.")
    if weighing[0].label and not record:
        raise Refusal("The table has lost the row that begins with “swampwatch:”, which holds the model's steps.")
    rows.remove(weighing[0])
    if "sums" in record:
        _placed(weighing, [weighing[0].label], record["sums"][0], "the weights")
        return Contents(weighing[0].numbers, _as_recorded(rows, record), record)
    return _as_they_stand(weighing[0].numbers, rows, record)


def _is_weights(row: _Row) -> bool:
    return row.mode.strip().casefold() == _WEIGHT and bool(re.fullmatch(r"(?i)(version\s+\d+)?", row.label.strip()))


def _rows_and_record(text: str) -> tuple[list[_Row], dict[str, Any]]:
    """Return the rows of numbers, and the record. A title or a footnote is neither."""
    lines, columns = _lines_and_columns(text)
    parts, filled = [], []
    for line, cells in enumerate(lines, 1):
        mode, label, *numbers = (cells[at] if at < len(cells) else "" for at in columns)
        if part := _RECORD_PART.fullmatch(label):
            parts.append(part)
        elif any(map(is_number, map(str.strip, numbers))) or (mode and label and not any(numbers)):
            filled.append((line, as_typed(mode), as_typed(label), [*map(str.strip, numbers)]))
    mark = mark_shown_by(cell for *_, numbers in filled for cell in numbers) or "."
    rows = [
        _Row(line, mode, label, np.array([_number(cell, mark, line) for cell in numbers]))
        for line, mode, label, numbers in filled
    ]
    parts.sort(key=lambda part: int(part[1] or 0))
    if parts and parts[0][1] and [int(part[1]) for part in parts] != [*range(1, int(parts[0][2]) + 1)]:
        raise Refusal("A row that begins with “swampwatch:” has been lost or doubled. Those hold the model's steps.")
    return rows, json.loads("".join(part[3].strip() if part[1] else part[3] for part in parts) or "{}")


def _lines_and_columns(text: str) -> tuple[list[list[str]], list[int]]:
    """Return the cells, and the places of the mode, the label and each term. A sort may have moved the heading."""
    for separator in ",;\t|":
        lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        for cells in lines:
            names = [" ".join(cell.casefold().split()) for cell in cells]
            if {"mode", "label", "term 1"} <= {*names}:
                rank = sum(name.startswith("term ") for name in names)
                return lines, [*map(names.index, ["mode", "label", *term_names(rank)])]
    raise ValueError("it has no heading of mode, label and terms")


def _number(cell: str, mark: str, line: int) -> float:
    if not cell:
        return np.nan
    if np.isnan(number := number_in(cell, mark)):
        raise Refusal(f"Row {line:,} has “{cell[:40]}” in place of a number.")
    return number


def _as_recorded(rows: list[_Row], record: dict[str, Any]) -> list[Array]:
    slices = _slices(record, [*map(len, record["sums"][1:])])
    by_mode: list[list[_Row]] = [[] for _ in slices.modes]
    for row in rows:
        try:
            by_mode[slices.axis(row.mode)].append(row)
        except Refusal:
            raise Refusal(f"The model has no {row}. Take it out.") from None
    return [
        _placed(own, slices.slice_labels(axis), record["sums"][axis + 1], f"“{slices.modes[axis]}”")
        for axis, own in enumerate(by_mode)
    ]


def _placed(rows: list[_Row], labels: Any, sums: list[float], what: str) -> Array:
    """Return the numbers of one mode's rows in the record's order, or refuse by the row that is lost or too many."""
    numbers = np.array([row.numbers for row in rows])
    found = _sums(numbers) if rows else np.empty(0)
    near = _SAME_SUM * np.abs(np.nan_to_num(numbers)).max(initial=0)
    waiting, sources, strangers = defaultdict(list), {}, []
    for place, label in enumerate(labels):
        waiting[label].append(place)
    for at, row in enumerate(rows):
        if places := [place for place in waiting[row.label] if abs(sums[place] - found[at]) <= near]:
            sources[place := min(places, key=lambda place: abs(sums[place] - found[at]))] = at
            waiting[row.label].remove(place)
        else:
            strangers.append(at)
    # The rest have had their labels rewritten. In the order of their sums, the two lists must be the same.
    lacking = sorted({*range(len(labels))} - sources.keys(), key=sums.__getitem__)
    strangers.sort(key=found.__getitem__)
    while lacking and strangers and abs(sums[lacking[-1]] - found[strangers[-1]]) <= near:
        sources[lacking.pop()] = strangers.pop()
    if lacking and (len(lacking) > len(strangers)) and (not strangers or sums[lacking[-1]] > found[strangers[-1]]):
        raise Refusal(f"The table has lost the row for “{labels[lacking[-1]][:40]}” of {what}. Put it back.")
    if strangers:
        raise Refusal(f"The table's {rows[strangers[-1]]} has been doubled, added, changed or rounded.")
    return numbers[[sources[place] for place in range(len(labels))]]


def _as_they_stand(weights: Array, rows: list[_Row], record: dict[str, Any]) -> Contents:
    """Read a file from before version 4. Version 3's record has the order of the modes, and their labels."""
    by_mode: dict[str, list[_Row]] = {mode: [] for mode in record.get("modes", ())}
    for row in rows:
        if record.get("modes") and row.mode not in by_mode:
            raise Refusal(f"The model has no {row}. Take it out.")
        by_mode.setdefault(row.mode, []).append(row)
    labels: list[list[str] | None] = []
    for own, known in zip(by_mode.values(), record.get("labels") or [None] * len(by_mode)):
        texts = [row.label for row in own]
        expected = known or [*map(str, range(1, len(own) + 1))]
        if len(expected) != len(own):
            odd = sorted({*expected} ^ {*texts}) or [text for text in texts if texts.count(text) > 1]
            raise Refusal(f"The table's row for “{odd[0][:40]}” of “{own[0].mode}” has been lost, doubled or added.")
        if sorted(texts) == sorted(expected) and (record or texts == expected):
            places = {label: place for place, label in enumerate(expected)}
            own.sort(key=lambda row: 0 if texts == expected else places[row.label])
            labels.append(known)
        else:
            labels.append(texts)
    factors = [np.array([row.numbers for row in own]) for own in by_mode.values()]
    return Contents(weights, factors, record | {"modes": [*by_mode], "labels": labels})


def _slices(record: dict[str, Any], shape: list[int]) -> Slices:
    modes = record["modes"] or [f"mode {number}" for number in range(1, len(shape) + 1)]
    return Slices(tuple(shape), tuple(modes), tuple(record["labels"]))


def _sums(numbers: Array) -> Array:
    """Each term counts a little differently, so that columns which have changed places show."""
    return np.nan_to_num(numbers) @ np.linspace(1, 0.5, numbers.shape[1])
