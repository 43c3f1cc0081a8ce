"""Matrices of one size in one grid, with blank rows between them -> a tensor with a slice for each."""

import math
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from cp_engine.inputs.labelled import rises_or_falls
from cp_engine.inputs.questions import Refusal
from cp_engine.readers.grids import HEAD_ROWS, Grid
from cp_engine.readers.label_order import natural
from cp_engine.readers.layout import Row, is_word
from cp_engine.readers.matrices import SampleMatrix, sample_of
from cp_engine.readers.offers import Offer
from cp_engine.readers.reading import KEEP_ALL, Reading
from cp_engine.readers.stacks import stacked
from cp_engine.readers.written_numbers import is_number, number_in

_FULL_GRID = 0.8
"""The share of a grid's cells that rows must fill, for some columns to be a table's keys and no accident."""
_FEWEST_LABELS = 3
"""So many numbers that are the same in every block, and rise or fall throughout, are labels and no accident."""


@dataclass(frozen=True)
class Block:
    title: str
    line: int
    """That of its first row, from 1."""
    rows: list[Row]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), max(place for row in self.rows for place, cell in enumerate(row, 1) if cell)

    @property
    def counts_sweeps(self) -> bool:
        """Whether it could be one run of an error trace, whose first column counts from 0 or 1."""
        counts = [row[0] for row in self.rows if is_number(row[0])]
        is_counted = any(counts == [*map(str, range(first, first + len(counts)))] for first in (0, 1))
        return len(counts) >= _FEWEST_LABELS and is_counted and self.shape[1] == 2


def block_offers(grid: Grid, reading: Reading) -> dict[str, Offer]:
    """Return the stack of the grid's matrices, or nothing if it is not laid out so."""
    if reading.modes or not (blocks := blocks_of(grid)):
        return {}
    has_header, has_row_labels = _labelled_sides(blocks, reading.keep_all)
    if has_header and any(_keys_of([block]) for block in blocks):
        raise Refusal(
            "Each part between blank lines is a long table of its own. Join them into one, with a column that names "
            "the sample."
        )
    titles = [block.title for block in blocks]
    are_titled = all(titles) and len(set(titles)) == len(titles)
    names = titles if are_titled else [*map(str, range(1, len(blocks) + 1))]
    samples = (_sample(block, name, has_header, has_row_labels, grid, reading) for block, name in zip(blocks, names))
    tensor = stacked(samples, reading)
    labels = [
        own if is_given else None for own, is_given in zip(tensor.labels, (are_titled, has_row_labels, has_header))
    ]
    tensor = replace(tensor, labels=tuple(labels)).noted("Each matrix between blank lines is one sample.")
    if _labelled_sides(blocks, keep_all=True) != (has_header, has_row_labels):
        note = "Numbers that open every matrix alike were taken as its labels."
        tensor = tensor.noted(note, alternatives=[KEEP_ALL])
    return {"": Offer(tensor.shape, lambda: tensor)}


def blocks_of(grid: Grid) -> list[Block]:
    """Return two matrices or more, or else none. The rest of a long grid is read only if its opening looks so."""
    blocks = _parted(grid.head)
    if len(grid.head) == HEAD_ROWS and len(blocks) > 1 and _is_of_numbers(blocks[0]):
        cells = grid.below(0).astype(object).fillna("")
        blocks = _parted([[str(cell).strip() for cell in row] for row in cells.to_numpy().tolist()])
    if len(blocks) < 2 or len({block.shape for block in blocks}) > 1 or min(blocks[0].shape) < 2:
        return []
    have_headers = {any(map(is_word, block.rows[0][1:])) for block in blocks}
    are_matrices = len(have_headers) == 1 and all(map(_is_of_numbers, blocks))
    return blocks if are_matrices and not _is_one_table(blocks) else []


def _parted(rows: list[Row]) -> list[Block]:
    """A row with one cell is a title, and so is one of words above a matrix that has no row labels."""
    indent = min((next(place for place, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
    blocks, title = [], ""
    for is_filled, numbered in groupby(enumerate(rows, 1), key=lambda pair: any(pair[1])):
        lines = [(line, row[indent:]) for line, row in numbered] if is_filled else []
        while lines and _is_title(lines[0][1], [row for _, row in lines[1:]]):
            title = " ".join(filter(None, lines.pop(0)[1])).strip("#: ")
        if lines:
            blocks.append(Block(title, lines[0][0], [row for _, row in lines]))
            title = ""
    return blocks


def _is_title(row: Row, below: list[Row]) -> bool:
    cells = [*filter(None, row)]
    if len(cells) == 1 or (cells[0] == "#" and not all(map(is_number, cells[1:])) and is_number(cells[-1])):
        return True
    if not is_word(row[0]):
        return False
    if not below or len(cells) < sum(map(bool, below[-1])) - 1:
        return not is_number(cells[-1]) or len(cells) == 2 or bool(below)
    # Where spaces part the cells, “Slice 2” is two of them. It is no row if the others have no labels.
    is_numbered = len(cells) == 2 and (is_number(cells[1]) or len(cells[1]) == 1)
    return is_numbered and not is_word(below[-1][0])


def _is_of_numbers(block: Block) -> bool:
    """Past its first row and column, which may be labels. A few words, such as ND, are asked about later."""
    cells = [cell for row in block.rows[1:] for cell in row[1:] if cell]
    has_column_of_words = len(block.rows) > 2 and any(all(map(is_word, c)) for c in [*zip(*block.rows[1:])][1:])
    return 2 * sum(map(is_number, cells)) > len(cells) and not has_column_of_words


def _keys_of(blocks: list[Block]) -> list[Row]:
    """Return the columns that give each row its own cell of a grid, as a long table's keys do. There may be none."""
    rows = [row[: blocks[0].shape[1]] for block in blocks for row in block.rows if not any(map(is_word, row[1:]))]
    columns = [list(column) for column in zip(*rows)]
    repeating = [column for column in columns if 1 < len(set(column)) <= len(rows) / 2]
    for count in range(2, min(len(repeating), len(columns) - 1) + 1):
        keys = repeating[:count]
        cells = math.prod(len(set(column)) for column in keys)
        if len(set(zip(*keys))) == len(rows) >= _FULL_GRID * cells:
            return keys
    return []


def _is_one_table(blocks: list[Block]) -> bool:
    """A table may have a blank line after each group, so that one of its keys changes only there.

    Small whole numbers can do that by chance. So with no header, the rows must also come in the keys' order.
    """
    if not (keys := _keys_of(blocks)):
        return False
    if any(map(is_word, blocks[0].rows[0][1:])):
        return True
    places = [tuple(map(natural, place)) for place in zip(*keys)]
    return places == sorted(places) and len(set(keys[0][: len(blocks[0].rows)])) == 1


def _labelled_sides(blocks: list[Block], keep_all: bool) -> tuple[bool, bool]:
    """Return whether the first row holds labels, and whether the first column does."""
    corner = blocks[0].rows[0][0]
    tops = [block.rows[0][: block.shape[1]] for block in blocks]
    is_worded = all(map(is_word, tops[0][1:]))
    beside_corner = [top[1:] for top in tops]
    if not corner or (is_word(corner) and not is_worded and _are_shared(beside_corner)):
        return True, True
    has_header = is_worded or (not keep_all and (_are_an_axis(tops) or _are_an_axis(beside_corner)))
    sides = [[row[0] for row in block.rows[has_header:]] for block in blocks]
    if all(map(is_word, sides[0])):
        return has_header, True
    return has_header, not keep_all and (_are_shared(sides) if is_worded else _are_an_axis(sides))


def _are_shared(lines: list[Row]) -> bool:
    """Whether the same row or column of every block has distinct cells, most of which all the others have too."""
    are_distinct = all(len(set(line)) == len(line) for line in lines)
    return are_distinct and 2 * len(set(lines[0]).intersection(*lines)) > len(lines[0])


def _are_an_axis(lines: list[Row]) -> bool:
    """Whether the same row or column of every block holds the same numbers, which rise or fall throughout."""
    first = lines[0]
    if len(first) < _FEWEST_LABELS or any(line != first for line in lines):
        return False
    return rises_or_falls([number_in(cell, "." if "." in cell else ",") for cell in first])


def _sample(
    block: Block, name: str, has_header: bool, has_row_labels: bool, grid: Grid, reading: Reading
) -> SampleMatrix:
    """A matrix with no labels is given numbers for them, so that it is read as any other. It keeps its line numbers."""
    rows = [row[: block.shape[1]] for row in block.rows]
    if not has_header:
        rows = [[f"c{place}" for place in range(len(rows[0]))], *rows]
    if not has_row_labels:
        rows = [[f"r{place}", *row] for place, row in enumerate(rows)]
    cells = np.array(rows, dtype=object)
    own = replace(Grid.of(cells), separator=grid.separator, first_line=block.line - (not has_header))
    return sample_of(block.title or f"the matrix at line {block.line}", name, own, reading)
