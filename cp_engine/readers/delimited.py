"""Tables as text: CSV, TSV, and what R's write.table makes. pandas does the parsing."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from cp_engine.inputs.questions import Refusal
from cp_engine.readers.blocks import block_offers, blocks_of
from cp_engine.readers.grids import HEAD_ROWS, MAX_COLUMNS, Grid, table_of
from cp_engine.readers.offers import Offer
from cp_engine.readers.reading import MAX_ENTRIES, Reading
from cp_engine.readers.tables import table_offers
from cp_engine.readers.text import decoded, with_encodings
from cp_engine.readers.written_numbers import REPEATS, is_number, mark_shown_by

_HEAD_CHARACTERS = 1_000_000
_LONG_TABLE = 20_000
"""Lines. Under this, every cell can be kept as text at no cost that shows."""
_SAMPLED, _FEW_REPEATS = 3000, 30
"""So few repeats among so many cells drawn at random show a column of over 150,000 distinct ones."""


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    text, encoding = decoded(data, reading.encoding)
    grid = grid_of(text)
    found = block_offers(grid, reading) or table_offers(table_of(grid, reading), reading)
    return {name: with_encodings(offer, [encoding]) for name, offer in found.items()}


def holds_slices(text: str) -> bool:
    """Whether it is matrices with blank lines between them, and not several runs of a trace."""
    try:
        blocks = blocks_of(grid_of(text))
    except (Refusal, csv.Error):
        return False
    return bool(blocks) and not all(block.counts_sweeps for block in blocks)


def grid_of(text: str, separators: str = "\t;|, ") -> Grid:
    """The separator is the first of these that splits the opening lines, or those that hold most of their text."""
    if "\r" in text and "\n" not in text:
        text = text.replace("\r", "\n")
    lines = text[:_HEAD_CHARACTERS].split("\n")
    lines = [f"{line}\n" for line in lines[: min(HEAD_ROWS, len(lines) - (len(text) > _HEAD_CHARACTERS))]]
    separator = next((s for s in separators if _splits(lines, s)), ";")
    rows = [[cell.strip() for cell in row] for row in _rows(lines, separator)]
    if (width := max(map(len, rows), default=MAX_COLUMNS + 1)) > MAX_COLUMNS:
        raise Refusal(f"The table is over the limit of {MAX_COLUMNS:,} columns. Give a row for each entry.")
    if width * (count := text.count("\n")) > max(len(text), MAX_ENTRIES):
        raise Refusal(f"One line has {width:,} cells, and most have far fewer. Give every row the same columns.")
    _check_last_line(text, separator, width)
    head = [row + [""] * (width - len(row)) for row in rows]
    below = partial(_long_body if count > _LONG_TABLE else _body, text.encode(), separator, width)
    return Grid(head, below, separator, lambda: [*map(len, _reader(io.StringIO(text, newline=""), separator))])


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    return list(_reader(lines, separator))


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _splits(lines: list[str], separator: str) -> bool:
    split = [row for row in _rows(lines, separator) if len(row) > 1]
    is_most_lines = 2 * len(split) > sum(bool(line.strip()) for line in lines)
    width, alike = Counter(map(len, split)).most_common(1)[0] if split else (0, 0)
    return is_most_lines or (alike > 2 and 2 * width * alike > sum(len(line.split()) for line in lines))


def _body(data: bytes, separator: str, width: int, first: int, **options: Any) -> pd.DataFrame:
    options = {"dtype": object, "na_filter": False} | options
    return pd.read_csv(
        io.BytesIO(data), sep=separator, header=None, names=range(width), skiprows=first, skip_blank_lines=False,
        skipinitialspace=True, index_col=False, low_memory=False, **options,
    )  # fmt: skip


def _long_body(data: bytes, separator: str, width: int, first: int) -> pd.DataFrame:
    """A column whose numbers hardly repeat holds no labels, so its text is never made."""
    read = partial(_body, data, separator, width, first)
    starts = {data.rfind(b"\n", 0, at) + 1 for at in np.random.default_rng(0).integers(len(data), size=_SAMPLED)}
    lines = [data[start : data.find(b"\n", start)].decode() for start in starts]
    sample = islice(zip_longest(*_rows(lines, separator), fillvalue=""), width)
    filled = {k: [cell for cell in cells if cell[-1:].isdigit()] for k, cells in enumerate(sample)}
    marks = {k: mark_shown_by(cells) for k, cells in filled.items() if len(cells) - len({*cells}) < _FEW_REPEATS}
    marks = {k: mark for k, mark in marks.items() if 10 * len(filled[k]) > len(lines)}
    decimal = "," if "," in marks.values() else "."
    body = read(
        dtype={k: object for k in range(width) if k not in marks}, decimal=decimal,
        na_filter=True, keep_default_na=False, na_values={k: ["", "NA", "NaN", "nan"] for k in marks},
    )  # fmt: skip
    numeric = {k: body[k] for k in marks if body[k].dtype.kind in "iuf"}
    doubtful = [k for k, cells in numeric.items() if marks[k] != decimal and (cells % 1 > 0).any()]
    if len(numeric) > 1:  # the labels of a very long mode hardly repeat in a sample either
        doubtful += [k for k, cells in numeric.items() if cells.nunique() <= REPEATS * cells.count()]
    if doubtful:
        body[sorted({*doubtful})] = read(usecols=sorted({*doubtful}))
    return body


def _check_last_line(text: str, separator: str, width: int) -> None:
    """One that breaks off after a number, with cells to spare and no line end, may have lost digits too."""
    before, last = ["", *text[-200_000:].rsplit("\n", 2)][-2:]
    full, short = (next(iter(_rows([line], separator)), []) for line in (before, last))
    if len(full) == width > len(short) > 1 and is_number(short[-1]) and is_number(short[0]) == is_number(full[0]):
        raise Refusal(
            f"The last line has {len(short)} of its {width} cells, so the file seems cut short. Save it again."
        )
