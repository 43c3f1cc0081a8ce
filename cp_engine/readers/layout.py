"""Where a table begins in the opening rows of a grid, among titles and comments, and what its header says."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from cp_engine.readers.pivots import spelled_out
from cp_engine.readers.reading import MAX_ORDER
from cp_engine.readers.totals import names_a_total
from cp_engine.readers.written_numbers import BLANKS, REPEATS, is_number

Row = list[str]
_SAMPLE = 50
"""Rows that show what kind a column is."""


@dataclass(frozen=True)
class Header:
    first: int
    """The first row of data."""
    names: Row = field(default_factory=list)
    """For each column; none if the table has no header."""
    above: Row = field(default_factory=list)
    """The row over it, where a pivot table names what its columns stand for."""
    keys: int = 0
    """In a header of several rows, how many columns label the rows."""
    levels: list[tuple[str, Row]] = field(default_factory=list)
    """And for each of those rows, its name and the label of each other column."""


def header_of(head: list[Row], is_matrix: bool) -> Header:
    places = [place for place, row in enumerate(head) if any(row)]
    rows = [head[place] for place in places]
    usual = Counter(map(_count, rows)).most_common(1)[0][0]
    at = 0
    while True:
        above = rows[at - 1] if at else []
        if not is_matrix and (found := _levels(rows[at:], above)):
            depth, names, keys, levels = found
            return Header(places[at + depth - 1] + 1, names, above, keys, levels)
        if at + 1 == len(rows) or not _is_title(rows[at], rows[at + 1 :], usual):
            break
        at += 1
    top, commented = rows[at], _commented_names(above, rows[at])
    if is_matrix and commented and all(map(is_number, filter(None, commented[1:]))):
        return Header(places[at], commented)
    if is_matrix or _is_header(top, rows[at + 1 :]):
        return Header(places[at] + 1, top, above)
    return Header(places[at], commented)


def is_comment(row: Row) -> bool:
    return next(filter(None, row), "").startswith(("#", "//", "```"))


def _commented_names(comment: Row, row: Row) -> Row:
    """NumPy's savetxt writes the header as a comment."""
    cells = [*filter(None, comment)]
    bare = [*filter(None, [cells[0].lstrip("# "), *cells[1:]])] if is_comment(comment) else []
    for names in (bare, " ".join(bare).split(), cells * bool(bare)):
        if len(names) == _count(row):
            return names
    return []


def _is_title(row: Row, below: list[Row], usual: int) -> bool:
    if is_comment(row) and not re.match(r"#\w", row[0]):
        return True
    if _count(row) == 1:
        return usual > 1 and not any(map(is_number, row))
    if _is_entry(row, below) or _names_only_values(row, below):
        return False
    if _count(row) < usual - 1:
        return True
    if 2 * sum(map(is_number, row)) > _count(row):  # wavelengths, above a row of units
        return False
    words = {*filter(is_word, below[0])}
    return len(words) >= max(usual, _count(below[0])) and not _is_entry(below[0], below[1:])


def _is_header(row: Row, below: list[Row]) -> bool:
    """A header has words above numbers, or words that name columns of labels and are not among those."""
    if _is_entry(row, below):
        return False
    numeric = _numeric(below)
    if not numeric or _names_only_values(row, below) or any(is_word(row[k]) for k in numeric):
        return True
    return any(is_word(cell) and _repeats(k, below) and not _recurs(k, row, below) for k, cell in enumerate(row))


def _names_only_values(row: Row, below: list[Row]) -> bool:
    """As pandas writes the header of a table whose index has no names: empty over the labels, and then distinct."""
    start = next(k for k, cell in enumerate(row) if cell)
    is_full = all(map(bool, below[0][:start])) if below else False
    return start > 0 and is_full and len({*filter(None, row)}) == _count(row) == _count(below[0]) - start > 1


def _is_entry(row: Row, below: list[Row]) -> bool:
    """Whether its labels come again in the rows below, even though its value may be a word, such as "about 12"."""
    again = [k for k, cell in enumerate(row) if cell and _recurs(k, row, below) and _repeats(k, below)]
    odd = [k for k, cell in enumerate(row) if is_word(cell) and k not in again]
    if any(is_word(row[k]) for k in again):
        return len(again) >= len(odd)
    if len(again) < 2 or len(odd) > 1:
        return False
    return not odd or (odd[0] in _numeric(below) and (odd[0] > 0 or bool(re.search(r"\d", row[0]))))


def _levels(rows: list[Row], above: Row) -> tuple[int, Row, int, list[tuple[str, Row]]] | None:
    """A header of several rows, as pivot tables have: how many, the columns' names, and `Header`'s keys and levels."""
    width = max(k for row in rows[:_SAMPLE] for k, cell in enumerate(row, 1) if cell)
    for keys in range(1, min(MAX_ORDER, width - 1)):
        for depth in range(1, min(MAX_ORDER, len(rows) - 1)):
            block, under = rows[:depth], rows[depth]
            if not all(row[keys] for row in block):
                break
            # pandas gives the names of the row labels a row of their own, which Excel shares with the last level.
            has_own_row = all(under[:keys]) and _count(under) == keys and keys + depth > 2
            has_own_row = has_own_row and all(_count(row[:keys]) < 2 for row in block)
            lowest = under if has_own_row else block[-1]
            if any(is_number(lowest[k]) or (lowest[k] and _recurs(k, lowest, rows[depth + 1 :])) for k in range(keys)):
                continue
            levels = spelled_out([np.array(row[keys:width], dtype=object) for row in block])
            labels = [*zip(*levels)]
            if len({*labels}) < len(labels) or not all(levels[-1]) or not (has_own_row or _is_nested(labels)):
                continue
            key_names = [next((row[k] for row in (lowest, *block) if row[k]), "") for k in range(keys)]
            own = ["".join(row[:keys]) if row is not lowest and any(lowest[:keys]) else "" for row in block]
            named_above = [*filter(None, above[keys:])]
            names = named_above if len(named_above) == depth else own
            joined = [*map(" ".join, labels)]
            return depth + has_own_row, [*key_names, *joined], keys, [*zip(names, map(list, levels))]
    return None


def _is_nested(labels: list[tuple[str, ...]]) -> bool:
    """Whether the last level's labels come again under each of the first, which is needed to tell columns apart."""
    plain = [each for each in labels if not any(map(names_a_total, each))]
    if len(plain) < 2 or len(plain[0]) < 2 or plain[0][0] != plain[1][0]:
        return False
    return len({each[-1] for each in plain}) <= REPEATS * len(plain) and len({p[1:] for p in plain}) < len(plain)


def _numeric(rows: list[Row]) -> list[int]:
    columns = zip(*rows[:_SAMPLE])
    return [k for k, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) >= sum(map(bool, cells)) > 0]


def _repeats(column: int, rows: list[Row]) -> bool:
    return len({row[column] for row in rows}) <= REPEATS * len(rows) + 1


def _recurs(column: int, row: Row, rows: list[Row]) -> bool:
    """In a row that is not a copy of this one, as the header of a joined file is."""
    return any(other[column] == row[column] and other != row for other in rows)


def _count(row: Row) -> int:
    return sum(map(bool, row))


def is_word(cell: str) -> bool:
    return cell.lower() not in BLANKS and not is_number(cell)
