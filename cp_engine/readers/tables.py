"""A table with key columns and one or more value columns -> a tensor. Absent rows are missing entries."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from cp_engine.inputs.labelled import LabelledTensor, labelled, quoted
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.readers.cells import Column
from cp_engine.readers.grids import ParsedTable
from cp_engine.readers.keys import (
    ONE_LABEL,
    KeyColumn,
    cells,
    determines,
    distinct,
    likely_keys,
    with_spellings_settled,
)
from cp_engine.readers.label_order import ordered
from cp_engine.readers.offers import Claim, NoTable, Offer, named
from cp_engine.readers.pivots import with_row_labels
from cp_engine.readers.reading import KEEP_ALL, Reading
from cp_engine.readers.totals import names_a_total
from cp_engine.readers.written_numbers import REPEATS, is_number

ALL_COLUMNS = "all columns"
"""The variable that reads a wide table's value columns as one more mode."""
_NO_TABLE = (
    "This is not a long table or a wide one. Give two key columns or more, and then the values. "
    "If it is one sample's matrix, give it labels in its first row and column."
)

Levels = list[tuple[str, list[str]]]
"""The modes that run across the value columns: each one's name, and its label for each column."""


@dataclass(frozen=True)
class _Parts:
    """What each column of a table is."""

    keys: list[KeyColumn]
    values: list[Column]
    describing: list[Column]
    """Numbers that one mode determines, such as a sample's weight."""
    words: list[Column]
    doubtful: list[Column] = field(default_factory=list)
    """Those of `describing` that stand among a wide table's value columns, and so may be data as well."""


def check_has_rows(table: ParsedTable) -> None:
    if table.header.names and not table.columns:
        raise Refusal("It has a header and no rows under it. Save it again with its data.")


def table_offers(table: ParsedTable, reading: Reading) -> dict[str, Offer]:
    if table.fault:
        raise Refusal(table.fault)
    check_has_rows(table)
    repeated = [name for name, count in Counter(c.name for c in table.columns).items() if name and count > 1]
    parts = _parts(_uniquely_named(with_row_labels(_without_row_numbers(table))), table.header.keys, reading)
    shape, load = tuple(key.size for key in parts.keys), partial(_tensor, table, parts, reading)
    filled = [value for value in parts.values if not value.blank.all()]
    found = {value.name: Offer(shape, partial(load, [value], [])) for value in filled}
    if len(parts.values) == 1:
        return found
    table.check_short_rows(reading)
    if repeated:
        problem = f"Several columns are named {quoted(repeated[:1])}. Give each its own name."
        return {ALL_COLUMNS: Offer((*shape, len(parts.values)), partial(_refuse, problem)), **found}
    levels = table.header.levels or [(_name_across(table, len(shape)), [value.name for value in parts.values])]
    is_one_mode = table.header.levels or levels[0][0] or _is_series(parts.values)
    if len(filled) == 1 and not is_one_mode:
        return found
    shape += tuple(len({*labels}) for _, labels in levels if len({*labels}) > 1)
    claim = Claim.PLAIN if is_one_mode else found[filled[0].name].claim
    return {ALL_COLUMNS: Offer(shape, partial(load, parts.values, levels), claim), **found}


def _refuse(problem: str) -> LabelledTensor:
    raise Refusal(problem)


def _without_row_numbers(table: ParsedTable) -> list[Column]:
    """pandas and R add a column of them each time that a table is read and saved."""
    columns = table.columns
    while len(columns) > 3 and not table.header.keys and _numbers_rows(*columns):
        columns = columns[1:]
    return columns


def _numbers_rows(first: Column, *rest: Column) -> bool:
    count = len(first.codes)
    if re.fullmatch(r"(Unnamed: [\d.]+)?", first.name):
        return len(first.texts) == count
    return first.counts_rows and any(column.is_measured and 2 * len(column.texts) > count for column in rest)


def _uniquely_named(columns: list[Column]) -> list[Column]:
    seen: dict[str, Column] = {}
    for place, column in enumerate(columns, 1):
        name = column.name if column.name and column.name not in seen else f"{column.name or 'column'} {place}"
        seen[name] = column if name == column.name else replace(column, name=name)
    return list(seen.values())


def _parts(columns: list[Column], stated_keys: int, reading: Reading) -> _Parts:
    """A column that is no key and holds any number is data, however many of its cells say ND."""
    unwanted = {named([column.name for column in columns], name) for name in reading.leave_out}
    columns = [column for column in columns if column.name not in unwanted]
    every = {column.name: KeyColumn.of(column) for column in columns}
    keys = [every[named(list(every), mode)] for mode in reading.modes] or list(every.values())[:stated_keys]
    keys = keys or likely_keys([key for key in every.values() if not key.column.blank.all()])
    if stated_keys:
        return _Parts(keys, columns[stated_keys:], [], [])
    rest = [key for key in every.values() if key not in keys]
    numeric = [key for key in rest if key.column.is_measured or key.column.has_numbers]
    if not numeric or len(keys) < 2:
        raise NoTable(_NO_TABLE)
    varying = [key for key in numeric if not _is_identifier(key) and not any(determines(k, key) for k in keys)]
    values = [key.column for key in (numeric if reading.keep_all else varying or numeric)]
    if len(values) > 1:
        values = _with_their_like(values, [key.column for key in rest if not _is_identifier(key)], columns)
    others = [key.column for key in rest if key.column not in values and not key.column.blank.all()]
    describing = [key.column for key in numeric if key.column in others]
    words = [column for column in others if column not in describing]
    if len(values) < 2 or _is_series(values):
        return _Parts(keys, values, describing, words)
    past_the_keys = columns[max(columns.index(key.column) for key in keys) + 1 :]
    among = [
        key.column
        for key in numeric
        if key.column in describing and key.column in past_the_keys and not _is_identifier(key)
    ]
    values = [column for column in columns if column in values or (column in among and _is_mostly_zero(column))]
    describing = [column for column in describing if column not in values]
    return _Parts(keys, values, describing, words, [column for column in among if column not in values])


def _is_mostly_zero(column: Column) -> bool:
    """As the count of a species is that is absent, or present at one site. A weight or a latitude is not."""
    return 2 * int(np.count_nonzero(np.nan_to_num(column.parsed)[column.codes])) <= len(column.codes)


def _with_their_like(values: list[Column], rest: list[Column], columns: list[Column]) -> list[Column]:
    """A wide table's column may happen to be constant or empty. It is data if it stands or is named like the others."""
    first, last, stems = columns.index(values[0]), columns.index(values[-1]), {*map(_stem, values)}
    among, after = {*columns[first : last + 1]}, set() if _is_series(values) else {*columns[last:]}
    return [
        column
        for column in rest
        if (column.is_measured or column.has_numbers or column.blank.all())
        and (column in among or _stem(column) in stems or (column in after and len(column.texts) == 1))
    ]


def _is_identifier(key: KeyColumn) -> bool:
    is_named_so = re.search(r"(?i:(^|[\W_])(id|index|no|nr)\.?$)|[a-z]I[Dd]$", key.column.name)
    return bool(is_named_so) and key.size == len(key.codes) and bool((key.column.parsed % 1 == 0).all())


def _stem(column: Column) -> str:
    """“em250” -> “em#”."""
    return re.sub(r"\d+([.,]\d+)?", "#", column.name)


def _is_series(columns: list[Column]) -> bool:
    """Whether they are named by numbers alone, as wavelengths or years are, and so plainly make a mode."""
    stems = [_stem(column) for column in columns if not names_a_total(column.name)]
    return len(stems) > 2 and len({*stems}) == 1 and stems[0] != "column #"


def _name_across(table: ParsedTable, keys: int) -> str:
    """Excel writes it over the first value column, and nothing over the others."""
    names = table.header.above[min(keys, len(table.columns) - 1) :]
    return names[0] if any(names[:1]) and not any(names[1:]) and not is_number(names[0]) else ""


def _tensor(
    table: ParsedTable, parts: _Parts, reading: Reading, values: list[Column], levels: Levels
) -> LabelledTensor:
    if levels and parts.doubtful:
        doubtful = [column.name for column in parts.doubtful]
        raise Question(
            f"The numbers under {quoted(doubtful)} depend on one mode alone. They may be data, or describe its slices.",
            [
                replace(KEEP_ALL, title="Take them as data"),
                Answer("Leave them out", "leave_out", (*reading.leave_out, *doubtful)),
            ],
        )
    _refuse_empty_labels(parts.keys)
    keys, twins = zip(*(with_spellings_settled(k, [o for o in parts.keys if o is not k], reading) for k in parts.keys))
    _refuse_duplicates(list(keys))
    _refuse_stray_labels(list(keys))
    modes, labels, places, notes = [], [], [], []
    for key in keys:
        order, is_unsure = ordered(list(key.labels))
        modes.append(key.column.name)
        labels.append(order)
        places.append(pd.Index(order, dtype=object).get_indexer(key.labels)[key.codes][:, None])
        if is_unsure:
            notes.append(f"The dates in “{modes[-1]}” read day first or month first, so they keep the file's order.")
    for name, across in (level for level in levels if len({*level[1]}) > 1):
        codes, order = pd.factorize(np.array(across, dtype=object))
        modes.append(name or "column")
        labels.append(order)
        places.append(codes[None, :])
    array = np.full([*map(len, labels)], np.nan)
    array[tuple(places)] = np.column_stack([value.numbers() for value in values])
    if percentages := [value.name for value in values if value.is_percentage]:
        notes.append(f"The percentages under {quoted(percentages)} are read as shares of 1.")
    tensor = labelled(array, modes, labels, notes)
    if parts.words:
        keyed = tuple(key.column.name for key in keys)
        groups = [column.name for column in parts.words if 1 < len(column.texts) <= REPEATS * len(column.codes)]
        others = [Answer(f"Take “{name}” as a mode too", "modes", (name, *keyed)) for name in groups]
        names = quoted([column.name for column in parts.words])
        tensor = tensor.noted(f"Not used, since the modes already tell the rows apart: {names}.", alternatives=others)
    for mode, alike in zip(modes, twins):
        if alike:
            tensor = tensor.noted(f"In “{mode}”, {quoted(alike)} are kept apart.", alternatives=[ONE_LABEL])
    if parts.describing:
        names = quoted([column.name for column in parts.describing])
        tensor = tensor.noted(
            f"Left out, as only describing a row or a mode's slices: {names}.", alternatives=[KEEP_ALL]
        )
    return tensor.noted(*table.left_out, alternatives=[KEEP_ALL] * bool(table.left_out))


def _refuse_empty_labels(keys: list[KeyColumn]) -> None:
    for column in (key.column for key in keys):  # among words, NA may be a label
        if (empty := column.blank if column.is_numeric else column.texts == "").any():
            raise Refusal(f"{column.where(empty)} is no label. Every row needs one in each mode's column.")


def _refuse_duplicates(keys: list[KeyColumn]) -> None:
    if distinct(keys) < len(keys[0].codes):
        places = cells(keys)
        row = int(pd.Series(places).duplicated().to_numpy().argmax())
        name = ", ".join(f"{key.column.name} = {key.column.text(row)[:40]}" for key in keys)
        lines = keys[0].column.lines[[int((places == places[row]).argmax()), row]]
        raise Refusal(f"Lines {lines[0]} and {lines[1]} are duplicates: both hold {name}. Keep one, or average them.")


def _refuse_stray_labels(keys: list[KeyColumn]) -> None:
    """A label used once, in an otherwise full table that lacks just that row, is a slip and not a new slice."""
    for key in keys if len(keys) > 1 else ():
        counts = np.bincount(key.codes)
        once = [code for code in np.flatnonzero(counts == 1).tolist() if not names_a_total(str(key.labels[code]))]
        if not once or not (usual := int((counts > 1).sum())) or np.median(counts[counts > 1]) < 3:
            continue
        fibres, lone = pd.factorize(cells([other for other in keys if other is not key]))[0], np.isin(key.codes, once)
        stray = lone & (np.bincount(fibres[~lone], minlength=fibres.max() + 1)[fibres] < usual)
        if stray.any() and len(lone) >= 0.95 * usual * (fibres.max() + 1):
            flagged = np.arange(len(key.column.texts)) == key.column.codes[stray.argmax()]
            raise Refusal(f"{key.column.where(flagged)} is used nowhere else, so it looks like a slip. Mend it.")
