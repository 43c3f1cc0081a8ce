"""Long tables in .xlsx, through openpyxl."""

import datetime
import io
import zipfile
from collections.abc import Sequence
from typing import Any

import openpyxl
import pandas as pd

from cp_engine.readers.cells import MAX_COLUMNS, Column, columns_of
from cp_engine.readers.long_table import table_offers
from cp_engine.readers.offers import Limits, Offer, Refusal, label_text


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    """With several tables, a value column is named as sheet/column."""
    limits.check_bytes(
        sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist()), " once it is decompressed"
    )
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sheets = {sheet.title: _columns(sheet, limits) for sheet in book.worksheets}
    tables = {title: columns for title, columns in sheets.items() if len(columns) > 2 and len(columns[0].codes) > 3}
    if len(tables) < 2:
        return table_offers(max((tables or sheets).values(), key=len), modes)
    found, refusals = dict[str, Offer](), []
    for title, columns in tables.items():
        try:
            found |= {f"{title}/{name}": offer for name, offer in table_offers(columns, modes).items()}
        except Refusal as refusal:  # such as a sheet that describes the samples
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def _columns(sheet: Any, limits: Limits) -> list[Column]:
    sheet.reset_dimensions()  # the declared ones may be wrong, or huge
    rows, width = [], 0
    for row in sheet.iter_rows(values_only=True):
        rows.append([*map(_text, row[:MAX_COLUMNS])])
        width = max(width, len(rows[-1]))
        if any(cell is not None for cell in row[MAX_COLUMNS:]) or len(rows) * width > limits.entries:
            raise Refusal(f"Sheet “{sheet.title}” has over {MAX_COLUMNS} columns or {limits.entries:,} cells. Trim it.")
    return (
        columns_of(pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=object), "\t") if width else []
    )


def _text(cell: object) -> str:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return "" if cell is None else label_text(cell)
