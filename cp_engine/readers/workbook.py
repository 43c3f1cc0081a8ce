"""Tables in .xlsx, or a matrix on each sheet, through openpyxl."""

import io
import re
from typing import IO, Any
from xml.etree.ElementTree import iterparse

import numpy as np
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from cp_engine.inputs.labelled import label_text, quoted
from cp_engine.inputs.questions import Question, Refusal
from cp_engine.readers.archives import opened_zip
from cp_engine.readers.blocks import block_offers
from cp_engine.readers.grids import MAX_COLUMNS, Grid, ParsedTable, table_of
from cp_engine.readers.matrices import sample_of
from cp_engine.readers.offers import Offer
from cp_engine.readers.reading import KEEP_ALL, Reading
from cp_engine.readers.stacks import stacked
from cp_engine.readers.tables import check_has_rows, table_offers


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    sheets, hidden = grids(data, reading)
    if not hidden:
        return _offers(sheets, reading)
    try:
        found = _offers(sheets, reading)
    except Question:
        raise
    except Refusal as refusal:
        raise Question(f"{refusal} {hidden_note(hidden)}", [KEEP_ALL]) from refusal
    return {name: offer.noted(hidden_note(hidden), alternatives=[KEEP_ALL]) for name, offer in found.items()}


def hidden_note(sheets: list[str]) -> str:
    return f"Left out, as hidden in the workbook: {quoted(sheets)}."


def _offers(sheets: dict[str, Grid], reading: Reading) -> dict[str, Offer]:
    """With several tables, a value column is named as sheet/column."""
    if len(sheets) == 1 and (blocks := block_offers(next(iter(sheets.values())), reading)):
        return blocks
    tables = {title: table_of(grid, reading) for title, grid in sheets.items()}
    filled = [title for title, table in tables.items() if len(table.columns) > 2 and len(table.columns[0].codes) > 1]
    matrices = [title for title in filled if _is_labelled_matrix(tables[title])]
    if len(matrices) > max(1, len(filled) // 2) and not reading.modes:
        tensor = stacked((sample_of(title, title, grid, reading) for title, grid in sheets.items()), reading)
        return {"": Offer(tensor.shape, lambda: tensor)}
    found, refusals = {}, []
    for title in filled:
        try:
            found[title] = table_offers(tables[title], reading)
        except Refusal as refusal:  # such as a sheet that describes the samples
            refusals.append(refusal)
    if not found:
        for table in tables.values():
            check_has_rows(table)
        raise refusals[0] if refusals else Refusal("No sheet holds a table of three columns or more.")
    unread = [title for title in sheets if title not in found]
    notes = [f"Left out, as holding no long or wide table: {quoted(unread)}."] if unread else []
    return {
        f"{title}/{name}" if len(found) > 1 else name: offer.noted(*notes)
        for title, some in found.items()
        for name, offer in some.items()
    }


def grids(data: bytes, reading: Reading) -> tuple[dict[str, Grid], list[str]]:
    """Of the sheets that are not empty; and the names of those that are left out as hidden."""
    opened_zip(data, reading.limits)
    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
    reader.read()
    parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    awaits_calculation = re.search(rb'fullCalcOnLoad="(1|true)"', reader.archive.read(reader.parser.workbook_part_name))
    found, room = {}, reading.limits.entries
    hidden = [sheet.title for sheet in reader.wb.worksheets if sheet.sheet_state != "visible" and not reading.keep_all]
    for sheet in (sheet for sheet in reader.wb.worksheets if sheet.title not in hidden):
        if not (cells := _cells(sheet, room)).size:
            continue
        room -= cells.size
        merged, formulas = _merged_and_formulas(reader.archive.open(parts[sheet.title]))
        _check_calculated(sheet.title, formulas, bool(awaits_calculation))
        for left, top, right, bottom in map(range_boundaries, merged):
            if top <= len(cells) and left <= cells.shape[1] and (bottom > top or _is_label(cells, top, left, right)):
                cells[top - 1 : bottom, left - 1 : right] = cells[top - 1, left - 1]
        found[sheet.title] = Grid.of(cells)
    return found, hidden


def _is_label(cells: np.ndarray, row: int, left: int, right: int) -> bool:
    """Whether a cell that is merged along its row has neighbours there. One that is alone is a title."""
    return any(cells[row - 1, : left - 1]) or any(cells[row - 1, right:])


def _is_labelled_matrix(table: ParsedTable) -> bool:
    """Each row has a label of its own, and no later column holds labels that repeat."""
    first, second, *rest = table.columns
    has_words = any(not (column.has_numbers or column.blank.all()) for column in (second, *rest))
    is_numbered_table = first.counts_rows and first.parsed[0] == 0 and 2 * len(second.texts) <= len(first.codes)
    return len(first.texts) == len(first.codes) and not (has_words or is_numbered_table or table.header.levels)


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
