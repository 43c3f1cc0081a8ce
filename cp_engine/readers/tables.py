"""A table with key columns and one or more value columns -> a tensor. Absent rows are missing entries."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from cp_engine.inputs.labelled import LabelledTensor, Refusal, labelled, quoted
from cp_engine.readers.cells import Column
from cp_engine.readers.keys import Key, cells, distinct, likely_keys, told_apart
from cp_engine.readers.offers import Claim, Offer, named

ALL_COLUMNS = "all columns"
"""The variable that reads a wide table's value columns as one more mode."""
_NO_TABLE = (
    "This is not a long table or a wide one. Give two key columns or more, and then the values. "
    "If it is one sample's matrix, give all the samples' files together."
)


def table_offers(every_column: list[Column], modes: Sequence[str]) -> dict[str, Offer]:
    every_column = [column for column in every_column if column.name or not column.blank.all()]
    repeated = [name for name, count in Counter(column.name for column in every_column).items() if name and count > 1]
    columns = [column for column in every_column if not column.blank.all()]
    if len(columns) > 3 and _numbers_rows(columns):
        columns = columns[1:]
    seen = set[str]()
    for place, column in enumerate(columns, 1):
        if not column.name or column.name in seen:
            column.name = f"{column.name or 'column'} {place}"
        seen.add(column.name)
    every = {column.name: Key.of(column) for column in columns}
    keys = [every[named(list(every), mode)] for mode in modes] or likely_keys(list(every.values()))
    rest = [key for key in every.values() if key not in keys]
    numeric = [key for key in rest if key.holds_values]
    numeric = [key for key in numeric if not _is_identifier(key)] or numeric
    if not numeric or len(keys) < 2:
        raise Refusal(_NO_TABLE)
    keys = told_apart(keys)
    # A number that one mode determines, such as a sample's weight, describes that mode.
    measured = [value for value in numeric if not any(distinct([key, value]) == key.size for key in keys)] or numeric
    values, shape = [value.column for value in measured], tuple(key.size for key in keys)
    unused = [key.column for key in rest if key not in measured]
    found = {value.name: Offer(shape, partial(_tensor, keys, [value], unused)) for value in values}
    if len(values) == 1:
        return found
    across = _across(every_column, values, [*keys, *filter(_is_identifier, rest)])
    claim = Claim.PLAIN if _is_series(values) else found[values[0].name].claim
    load = partial(_wide, keys, across, [column for column in unused if column not in across], repeated)
    return {ALL_COLUMNS: Offer((*shape, len(across)), load, claim), **found}


def _numbers_rows(columns: list[Column]) -> bool:
    """Whether the first column only numbers the rows."""
    first, count = columns[0], len(columns[0].codes)
    if len(first.texts) < count or not first.name:
        return len(first.texts) == count
    counting = first.texts in ([*map(str, range(start, start + count))] for start in (0, 1))
    return counting and any(c.numeric_share > 0.5 and 2 * len(c.texts) > count for c in columns[1:])


def _is_identifier(key: Key) -> bool:
    is_named_so = re.search(r"(?i:(^|[\W_])(id|index|no|nr)\.?$)|[a-z]I[Dd]$", key.column.name)
    return bool(is_named_so) and key.size == len(key.codes) and all(map(str.isdecimal, key.column.texts))


def _stem(column: Column) -> str:
    """“em250” -> “em#”."""
    return re.sub(r"\d+([.,]\d+)?", "#", column.name)


def _is_series(columns: list[Column]) -> bool:
    """Whether they are named by numbers alone, as wavelengths or years are, and so plainly make a mode."""
    stems = {*map(_stem, columns)}
    return len(columns) > 2 and len(stems) == 1 and stems != {"column #"}


def _across(columns: list[Column], values: list[Column], others: list[Key]) -> list[Column]:
    """The value columns, with those among them or named like them that happen to be constant or empty."""
    stems, taken = {*map(_stem, values)}, {key.column for key in others} - {*values}
    among = set(columns[columns.index(values[0]) : columns.index(values[-1]) + 1])
    numeric = (column for column in columns if column.measured_share > 0.5 or column.blank.all())
    return [column for column in numeric if column not in taken and (column in among or _stem(column) in stems)]


def _wide(keys: list[Key], values: list[Column], unused: list[Column], repeated: list[str]) -> LabelledTensor:
    if repeated:
        raise Refusal(f"Several columns are named {quoted(repeated[:1])}. Give each its own name, in one header row.")
    return _tensor(keys, values, unused)


def _tensor(keys: list[Key], values: list[Column], unused: list[Column]) -> LabelledTensor:
    _refuse_empty_labels(keys)
    _refuse_duplicates(keys)
    _refuse_stray_labels(keys)
    places, labels, order_notes = zip(*(key.in_order() for key in keys))
    array = np.full([*(key.size for key in keys), len(values)], np.nan)
    array[places] = np.column_stack([value.numbers()[value.codes] for value in values])
    modes, notes = [key.column.name for key in keys], [note for some in order_notes for note in some]
    if unused:
        notes.append(f"Not used, since the modes already tell the rows apart: {quoted([c.name for c in unused])}.")
    if percentages := [value.name for value in values if value.is_percentage]:
        notes.append(f"The percentages under {quoted(percentages)} are read as shares of 1.")
    if len(values) == 1:
        return labelled(array[..., 0], modes, labels, notes)
    return labelled(array, [*modes, "column"], [*labels, [value.name for value in values]], notes)


def _refuse_empty_labels(keys: list[Key]) -> None:
    for column in (key.column for key in keys):  # among words, NA may be a label
        if (empty := column.blank if column.numeric_share == 1 else np.array(column.texts, dtype=object) == "").any():
            raise Refusal(f"{column.where(empty)} is no label. Every row needs one in each mode's column.")


def _refuse_duplicates(keys: list[Key]) -> None:
    places = cells(keys)
    if (repeats := pd.Series(places).duplicated().to_numpy()).any():
        row = int(repeats.argmax())
        name = ", ".join(f"{k.column.name} = {k.column.texts[k.column.codes[row]][:40]}" for k in keys)
        lines = keys[0].column.lines[[int((places == places[row]).argmax()), row]]
        raise Refusal(f"Lines {lines[0]} and {lines[1]} are duplicates: both hold {name}. Keep one, or average them.")


def _refuse_stray_labels(keys: list[Key]) -> None:
    """A label used once, in an otherwise full table that lacks just that row, is a slip and not a new slice."""
    for key in keys:
        counts, fibres = np.bincount(key.codes), cells([other for other in keys if other is not key])
        lone, usual = counts[key.codes] == 1, int((counts > 1).sum())
        if (
            lone.any()
            and usual
            and np.median(counts[counts > 1]) >= 3
            and len(lone) >= 0.95 * usual * (fibres.max() + 1)
        ):
            stray = lone & (np.bincount(fibres[~lone], minlength=fibres.max() + 1)[fibres] < usual)
            if stray.any():
                flagged = np.arange(len(key.column.texts)) == key.column.codes[stray.argmax()]
                raise Refusal(f"{key.column.where(flagged)} is used nowhere else, so it looks like a slip. Mend it.")
