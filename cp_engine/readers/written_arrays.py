"""Arrays as MATLAB and NumPy write them, and as people type them: nested lists of numbers, which may be ragged."""

import re
from typing import Any, NamedTuple

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, labelled
from cp_engine.inputs.questions import Refusal
from cp_engine.support.notation import counted

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)"
_AROUND = re.compile(
    r"^ *(?:>>>?|\.\.\.(?= +\S)|(?:Out|In) ?\[\d*\]:)|^ *[a-z_][\w.]* *=|(?<![\d.])[%#].*"
    r"|,? *(?:dtype|shape)=(?:\(.*?\)|[\w.']+)"
    r"|(?:np|numpy|torch|tl)\.(?=nan|inf)|(?:\w+\.)?(?:array|tensor|float\d+|int\d+)\(",
    re.IGNORECASE | re.MULTILINE,
)
"""Prompts, assignments, comments and the calls that wrap a list."""
_PAGE = re.compile(r"[\w.]*\( *:, *:((?:, *\d+)+) *\) *=")
"""MATLAB's heading for one matrix of an array."""
_CAT = re.compile(r"cat\( *3 *,")
_COLUMNS = re.compile(r"Columns? \d+(?: (?:through|and) \d+)?:?\r?$", re.MULTILINE)
_COMMON_FACTOR = re.compile(rf"\s*({_NUMBER}) *\* *\r?\n", re.IGNORECASE)


class Written(NamedTuple):
    lists: list[Any]
    is_tensor: bool
    """Whether the way that it is written says so. Otherwise its rows could be a fit's errors too."""
    from_matlab: tuple[int, ...] = ()
    """MATLAB's matrices lie along the last modes, and these are their sizes."""

    @property
    def order(self) -> int:
        return _depth(self.lists)

    def tensor(self) -> LabelledTensor:
        """Or a refusal that names the row which is too short or too long."""
        _check_even(self.lists)
        values = np.array(self.lists, dtype=float)
        if self.from_matlab:
            values = np.moveaxis(values.reshape(*self.from_matlab, *values.shape[1:]), (-2, -1), (0, 1))
        return labelled(values)


def written(text: str) -> Written | None:
    """Return None unless the text is numbers in rows or brackets."""
    text = _with_decimal_points("\n".join(text.replace("−", "-").splitlines()))
    if _PAGE.search(text):
        return _pages(text)
    if _CAT.search(text):
        matrices = _lists(_AROUND.sub(" ", _CAT.sub(" ", text.replace("...\n", " "))))
        return Written(matrices, True, (len(matrices),)) if matrices and _depth(matrices) == 3 else None
    if not (lists := _lists(text := _AROUND.sub(" ", text))):
        return None
    lists = lists[0] if len(lists) == 1 and isinstance(lists[0], list) else lists
    is_marked = re.search(r"\[[^]]*;|\[[\s(]*\[[\s(]*\[|\][\s),]*\[[\s(]*\[", text)
    return Written(lists, bool(is_marked) and _depth(lists) > 2)


def without_matlabs_layout(text: str) -> str:
    """Return a vector or a matrix that MATLAB has printed with a common factor, or in groups of columns, as rows."""
    body = re.sub(r"^\s*[\w.]+ *=", "", text)
    if _PAGE.search(text) or not (_COMMON_FACTOR.match(body) or _COLUMNS.search(body)):
        return text
    return "\n".join(" ".join(map(repr, row)) for row in _page(body))


def _with_decimal_points(text: str) -> str:
    """Where spaces alone part two numbers, a comma between digits belongs to a number."""
    if not (re.search(r"\d,\d+[ \t]+-?\d|\d[ \t]+-?\d+,\d", text)):
        return text
    if "." in text:
        return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    if not re.search(r"\d,(?!\d{3}\b)\d|\b0,\d", text):
        raise Refusal("A comma could mark thousands or decimals here. Write decimals with a point, and no thousands.")
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _pages(text: str) -> Written:
    _, *parts = _PAGE.split(text)
    places = [tuple(map(int, re.findall(r"\d+", place))) for place in parts[::2]]
    matrices = {place: _page(body) for place, body in zip(places, parts[1::2])}
    sizes = tuple(map(max, zip(*places)))
    if len(matrices) != len(places) or len(places) != np.prod(sizes):
        raise Refusal(f"The headings run to (:,:,{','.join(map(str, sizes))}), but some matrix is lacking or doubled.")
    return Written([matrices[place] for place in sorted(matrices)], True, sizes)


def _page(body: str) -> list[list[float]]:
    factor = _COMMON_FACTOR.match(body)
    parts = _COLUMNS.split(body[factor.end() if factor else 0 :])
    blocks = [_lists(_AROUND.sub(" ", part)) for part in parts if part.strip()]
    if not blocks or not all(blocks):
        raise Refusal("A matrix under one of the headings holds something other than numbers.")
    sides = [block[0] if _depth(block) == 3 else block for block in filter(None, blocks)]
    if len({*map(len, sides)}) > 1:
        raise Refusal("The groups of columns in one matrix do not have the same number of rows. Paste all of it.")
    rows = [[number for part in row for number in part] for row in zip(*sides)]
    return [[number * (float(factor[1]) if factor else 1) for number in row] for row in rows]


def _lists(text: str) -> list[Any] | None:
    """Return what stands at the top level: each pair of brackets, or else each group of lines between blank ones."""
    if "..." in text and "[[" in text:
        raise Refusal("The array has “...” where values were left out. Print all of them, as with `array.tolist()`.")
    if "[" not in text:
        groups = [_rows(group, "\n") for group in re.split(r"\n\s*\n|^ *[^\W\d]{4}.*\n", text, flags=re.MULTILINE)]
        return None if None in groups else [rows for rows in groups if rows]
    stack: list[list[Any]] = [[]]
    for token in re.findall(r"\[[^][]*\]|[][]|[^][]+", text):
        if token == "[":
            stack.append([])
        elif token == "]" and len(stack) > 1:
            stack[-2].append(stack.pop())
        elif token[0] == "[":
            is_wrapped = len(stack) > 1 or re.search(r", *\n", token)  # NumPy wraps a long row
            if not (rows := _rows(token[1:-1], ";" if is_wrapped else "[;\n]")):
                return None
            stack[-1].append(rows if len(rows) > 1 else rows[0])
        elif token.strip(" \t\n,;()"):
            return None
    return stack[0] if len(stack) == 1 else None


def _rows(text: str, row_end: str) -> list[list[float]] | None:
    rows = [re.findall(r"[^\s,;()]+", row) for row in re.split(row_end, text)]
    if not all(re.fullmatch(_NUMBER, word, re.IGNORECASE) for row in rows for word in row):
        return None
    return [[*map(float, row)] for row in rows if row]


def _depth(lists: Any) -> int:
    return 1 + max(map(_depth, lists), default=0) if isinstance(lists, list) else 0


def _check_even(lists: list[Any]) -> None:
    """Compare each level's lists with the commonest length there, from the outermost level to the rows."""
    level: list[tuple[tuple[int, ...], Any]] = [((), lists)]
    for depth in reversed(range(_depth(lists))):
        sizes = [len(each) if _depth(each) == depth + 1 else 1 for _, each in level]
        usual = max(set(sizes), key=lambda size: (sizes.count(size), size))
        for (place, each), size in zip(level, sizes):
            if size != usual or not isinstance(each, list):
                one, many = [("entry", "entries"), ("row", "rows"), ("matrix", "matrices")][min(depth, 2)]
                names = zip(["row", "matrix", *["block"] * len(place)][min(depth, 2) :], place[::-1])
                where = " of ".join(f"{name} {at + 1}" for name, at in names).capitalize()
                raise Refusal(f"{where} has {counted(size, one, many)}, where others have {usual}. Mend it.")
        level = [((*place, at), inner) for place, each in level for at, inner in enumerate(each)] if depth else []
