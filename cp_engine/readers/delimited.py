"""Tables as text: CSV, TSV, and what R's write.table makes."""

import csv
import io
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from cp_engine.inputs.labelled import Refusal
from cp_engine.readers.cells import MAX_COLUMNS, Grid, columns_of
from cp_engine.readers.offers import MAX_ENTRIES, Limits, Offer, decoded
from cp_engine.readers.tables import table_offers
from cp_engine.readers.written_numbers import is_number


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    return table_offers(columns_of(grid_of(decoded(data))), modes)


def grid_of(text: str, separators: str = "\t;|, ") -> Grid:
    """The separator is the first of these that splits most of the opening lines alike."""
    lines = list(islice(io.StringIO(text[:500_000]), 200))
    widths = {s: [len(row) for row in csv.reader(lines, delimiter=s, skipinitialspace=True) if row] for s in separators}
    separator = next((s for s in separators if 2 * sum(width > 1 for width in widths[s]) > len(widths[s])), ";")
    if (width := max(widths[separator], default=1)) > MAX_COLUMNS:
        raise Refusal(f"The table is over the limit of {MAX_COLUMNS:,} columns. Give a row for each entry.")
    if width * text.count("\n") > max(len(text), MAX_ENTRIES):
        raise Refusal(f"One line has {width:,} cells, and most have far fewer. Give every row the same columns.")
    _check_last_line(text, separator, width)
    cells = pd.read_csv(
        io.StringIO(text), sep=separator, header=None, names=range(width), dtype=object, na_filter=False,
        skip_blank_lines=False, skipinitialspace=True, index_col=False,
    )  # fmt: skip
    return Grid(cells, separator)


def _check_last_line(text: str, separator: str, width: int) -> None:
    """One that breaks off after a number, with cells to spare and no line end, may have lost digits too."""
    before, last = ["", *text[-200_000:].rsplit("\n", 2)][-2:]
    full, short = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in (before, last))
    if len(full) == width > len(short) > 1 and is_number(short[-1]) and is_number(short[0]) == is_number(full[0]):
        raise Refusal(
            f"The last line has {len(short)} of its {width} cells, so the file seems cut short. Save it again."
        )
