"""Tables in .xlsx, or a matrix on each sheet, through openpyxl."""

import io
import re
from collections.abc import Sequence
from typing import IO, Any
from xml.etree.ElementTree import iterparse

import numpy as np
import pandas as pd
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from cp_engine.inputs.labelled import Refusal, label_text
from cp_engine.readers.archives import opened_zip
from cp_engine.readers.cells import MAX_COLUMNS, Grid, columns_of
from cp_engine.readers.matrices import matrix_of, stacked
from cp_engine.readers.offers import Limits, Offer
from cp_engine.readers.tables import table_offers


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    """With several tables, a value column is named as sheet/column."""
    sheets = grids(data, limits)
    columns = {title: columns_of(grid) for title, grid in sheets.items()}
    filled = [title for title, found in columns.items() if len(found) > 2 and len(found[0].codes) > 1]
    if len(filled) < 2:
        return table_offers(columns[filled[0]] if filled else [], modes)
    matrices = [title for title in filled if _is_labelled_matrix(sheets[title])]
    if len(matrices) > max(1, len(filled) // 2) and not modes:
        tensor = stacked(((title, title, _matrix(title, grid)) for title, grid in sheets.items()), limits)
        return {"": Offer(tensor.shape, lambda: tensor)}
    tables, refusals = {}, []
    for title in filled:
        try:
            tables[title] = table_offers(columns[title], modes)
        except Refusal as refusal:  # such as a sheet that describes the samples
            refusals.append(refusal)
    if not tables:
        raise refusals[0]
    if len(tables) == 1:
        return tables.popitem()[1]
    return {f"{title}/{name}": offer for title, found in tables.items() for name, offer in found.items()}


def grids(data: bytes, limits: Limits) -> dict[str, Grid]:
    """Of the sheets that are not empty."""
    opened_zip(data, limits)
    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
    reader.read()
    parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    awaits_calculation = re.search(rb'fullCalcOnLoad="(1|true)"', reader.archive.read(reader.parser.workbook_part_name))
    found, room = {}, limits.entries
    for sheet in reader.wb.worksheets:
        if not (cells := _cells(sheet, room)).size:
            continue
        room -= cells.size
        merged, formulas = _merged_and_formulas(reader.archive.open(parts[sheet.title]))
        _check_calculated(sheet.title, formulas, bool(awaits_calculation))
        for left, top, right, bottom in map(range_boundaries, merged):
            if top <= len(cells) and left <= cells.shape[1] and (bottom > top or _is_label(cells, top, left, right)):
                cells[top - 1 : bottom, left - 1 : right] = cells[top - 1, left - 1]
        found[sheet.title] = Grid(pd.DataFrame(cells, dtype=object), "\t")
    return found


def _is_label(cells: np.ndarray, row: int, left: int, right: int) -> bool:
    """Whether a cell that is merged along its row has neighbours there. One that is alone is a title."""
    return any(cells[row - 1, : left - 1]) or any(cells[row - 1, right:])


def _is_labelled_matrix(grid: Grid) -> bool:
    """Each row has a label of its own, and no later column holds labels that repeat."""
    first, *rest = columns_of(grid, is_matrix=True)
    words = [column for column in rest if column.measured_share <= 0.5 and not column.blank.all()]
    numbers_rows = first.texts == [*map(str, range(len(first.codes)))] and 2 * len(rest[0].texts) <= len(first.codes)
    return len(first.texts) == len(first.codes) and not words and not numbers_rows


def _matrix(title: str, grid: Grid) -> Any:
    try:
        return matrix_of(grid)
    except Refusal as refusal:
        raise Refusal(f"In sheet “{title}”: {refusal}") from refusal


def _cells(sheet: Any, room: int) -> np.ndarray:
    sheet.reset_dimensions()  # the declared ones may be wrong, or huge
    rows, width = [], 0
    for row in sheet.iter_rows():
        texts = [*map(_text, row)]
        while texts and not texts[-1]:
            texts.pop()
        rows.append(texts)
        width = max(width, len(texts))
        if width > MAX_COLUMNS or len(rows) * width > room:
            raise Refusal(
                f"Sheet “{sheet.title}” is over the limit of {MAX_COLUMNS:,} columns or {room:,} cells. Trim it."
            )
    return np.array([row + [""] * (width - len(row)) for row in rows], dtype=object)


def _text(cell: Any) -> str:
    """2020.10 is stored as 2020.1, with a format that shows two decimals. No digit that is stored is ever lost."""
    if isinstance(cell.value, float) and (decimals := re.fullmatch(r"0\.(0+)", cell.number_format)):
        shown = f"{cell.value:.{len(decimals[1])}f}"
        return shown if float(shown) == cell.value else label_text(cell.value)
    return "" if cell.value is None else label_text(cell.value)


def _merged_and_formulas(part: IO[bytes]) -> tuple[list[str], dict[str, str | None]]:
    """The merged ranges, and each formula's stored value. openpyxl gives neither when it streams a sheet's values."""
    merged, formulas = [], {}
    for _, node in iterparse(part):
        tag = node.tag.rpartition("}")[2]
        if tag == "mergeCell":
            merged.append(node.attrib["ref"])
        elif tag == "c" and node.find("{*}f") is not None:
            stored = node.findtext("{*}v")
            formulas[node.get("r", "")] = stored if node.get("t") == "str" else stored or None
        elif tag == "row":
            node.clear()
    return merged, formulas


def _check_calculated(title: str, formulas: dict[str, str | None], awaits_calculation: bool) -> None:
    """Libraries that write a formula store no value for it, or a zero and a request to calculate."""
    lacking = [cell for cell, stored in formulas.items() if stored is None]
    if awaits_calculation and set(formulas.values()) == {"0"}:
        lacking = list(formulas)
    if lacking:
        raise Refusal(
            f"Cell {lacking[0]} of sheet “{title}” holds a formula with no stored value. "
            "Open the workbook in a spreadsheet and save it, so that its formulas are calculated."
        )
