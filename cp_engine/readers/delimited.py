"""Long tables as text: CSV, TSV, and what R's write.table makes."""

import csv
import io
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from cp_engine.readers.cells import MAX_COLUMNS, Column, columns_of
from cp_engine.readers.long_table import table_offers
from cp_engine.readers.offers import Limits, Offer, Refusal, decoded


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    return table_offers(text_columns(decoded(data)), modes)


def text_columns(text: str, separators: str = "\t;|, ") -> list[Column]:
    """The separator is the first of these that splits most of the opening lines alike."""
    lines = list(islice(io.StringIO(text[:500_000]), 200))
    widths = {s: [len(row) for row in csv.reader(lines, delimiter=s, skipinitialspace=True) if row] for s in separators}
    separator = next((s for s in separators if 2 * sum(width > 1 for width in widths[s]) > len(widths[s])), ";")
    if (width := max(widths[separator], default=1)) > MAX_COLUMNS:
        raise Refusal(f"The table has over {MAX_COLUMNS} columns. Give a long table: a row for each entry.")
    grid = pd.read_csv(
        io.StringIO(text), sep=separator, header=None, names=range(width), dtype=object, na_filter=False,
        skip_blank_lines=False, skipinitialspace=True, index_col=False,
    )  # fmt: skip
    return columns_of(grid, separator)
