"""The two text formats that share .tns: Tensor Toolbox's, with a header, and FROSTT's, without."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, labelled
from cp_engine.inputs.questions import Refusal
from cp_engine.readers.offers import ABSENT_ARE_ZERO, Claim, Offer
from cp_engine.readers.reading import Reading
from cp_engine.readers.text import decoded
from cp_engine.support import notation
from cp_engine.tensors import Array, compose

Shape = tuple[int, ...]


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    text = "\n".join(decoded(data)[0].splitlines())
    kind = _line(text, 0)[1][0].lower()
    if kind not in ("tensor", "matrix", "sptensor", "ktensor"):
        entries, notes = _entries(text, 0, len(_line(text, 0)[1]))
        shape = tuple(int(size) for size in entries[:, :-1].max(axis=0))
        return {"": Offer(shape, partial(_scattered, text, 0, entries, shape, notes))}
    shape = _counts(text, 2, *_counts(text, 1, 1))
    if kind == "matrix":
        by_columns = Offer(shape, partial(_matrix, text, shape, "F"), Claim.ON_REQUEST)
        return {"by rows": Offer(shape, partial(_matrix, text, shape, "C")), "by columns": by_columns}
    load = {"tensor": _dense, "sptensor": _sparse, "ktensor": _kruskal}[kind]
    return {"": Offer(shape, partial(load, text, shape))}


def _dense(text: str, shape: Shape) -> LabelledTensor:
    return labelled(_all_numbers(text, 3, math.prod(shape)).reshape(shape, order="F"))


def _matrix(text: str, shape: Shape, order: Literal["C", "F"]) -> LabelledTensor:
    note = (
        f"The values are assumed to be in {'row' if order == 'C' else 'column'} order. Tools differ: pyttb writes "
        "a matrix row by row, and MATLAB's Tensor Toolbox column by column, which the variable “by columns” reads."
    )
    return labelled(_all_numbers(text, 3, math.prod(shape)).reshape(shape, order=order), notes=[note])


def _sparse(text: str, shape: Shape) -> LabelledTensor:
    (count,) = _counts(text, 3, 1)
    entries, notes = _entries(text, 4, len(shape) + 1) if count else (np.empty((0, len(shape) + 1)), [])
    _check_count(len(entries), count)
    if (beyond := (entries[:, :-1] > shape).any(axis=1)).any():
        line = _line(text, 4 + int(beyond.argmax()))[0]
        raise Refusal(
            f"Line {line} has an index beyond the header's size of {notation.shape(shape)}. Mend one of them."
        )
    return _scattered(text, 4, entries, shape, notes)


def _kruskal(text: str, shape: Shape) -> LabelledTensor:
    (rank,) = _counts(text, 3, 1)
    values = _all_numbers(re.sub(r"(?im)^\s*matrix\s+2\s+\d+\s+\d+", "", text), 4, rank * (1 + sum(shape)))
    weights, *factors = np.split(values.reshape(-1, rank), np.cumsum([1, *shape[:-1]]))
    return labelled(compose(factors, weights[0]), notes=[f"The file holds {rank} terms, which were multiplied out."])


def _scattered(text: str, skip: int, entries: Array, shape: Shape, notes: list[str]) -> LabelledTensor:
    places, values = np.ravel_multi_index(tuple(entries[:, :-1].T.astype(np.int64) - 1), shape), np.zeros(shape)
    if len(firsts := np.unique(places, return_index=True)[1]) < len(places):
        line, words = _line(text, skip + int(np.setdiff1d(np.arange(len(places)), firsts)[0]))
        raise Refusal(f"Line {line} repeats the entry ({', '.join(words[:-1])}). Keep one line for each entry.")
    values.flat[places] = entries[:, -1]
    return labelled(values, notes=[ABSENT_ARE_ZERO, *notes])


def _entries(text: str, skip: int, width: int) -> tuple[Array, list[str]]:
    """Lines of indices, made to count from 1, and then a value. A lone index of 0 is taken for a slip."""
    try:
        entries = np.loadtxt(io.StringIO(text), skiprows=_line(text, skip)[0] - 1, ndmin=2).reshape(-1, width)
        if len(_line(text, skip)[1]) != width or width < 3:
            raise ValueError(width)
    except Refusal:
        raise
    except ValueError:
        line = next((n for n, words in _lines(text, skip) if len(words) != width or not _are_numbers(words)), 1)
        raise Refusal(f"Line {line} should hold an index for each mode and then a value, split by spaces.") from None
    indices, notes = entries[:, :-1], []
    if (indices == 0).sum() > 1:
        indices += 1
        notes = ["Some indices are 0, so all are taken to count from 0."]
    if (bad := ~((indices >= 1) & (indices < 2**53) & (indices == np.floor(indices))).all(axis=1)).any():
        line = _line(text, skip + int(bad.argmax()))[0]
        raise Refusal(f"Line {line} has an index that is not a whole number from 1 up. The rest count from 1.")
    return entries, notes


def _all_numbers(text: str, skip: int, count: int) -> Array:
    try:
        values = np.fromiter((float(word) for _, words in _lines(text, skip) for word in words), float)
    except ValueError:
        line = next(n for n, words in _lines(text, skip) if not _are_numbers(words))
        raise Refusal(f"Line {line} holds something that is not a number. Use NaN for a missing entry.") from None
    _check_count(len(values), count)
    return values


def _check_count(found: int, declared: int) -> None:
    if found != declared:
        raise Refusal(f"The header declares {declared:,} values and the file holds {found:,}. Save it again.")


def _counts(text: str, index: int, how_many: int) -> Shape:
    line, words = _line(text, index)
    if len(words) != how_many or not all(word.isdecimal() for word in words):
        raise Refusal(f"Line {line} should hold {notation.counted(how_many, 'whole number')}. Mend the header.")
    return tuple(map(int, words))


def _lines(text: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that is not blank or a comment."""
    split = (match[1].split() for match in re.finditer(r"(?m)^([^#\n]*).*$", text))
    return islice(((number, words) for number, words in enumerate(split, 1) if words), skip, None)


def _line(text: str, index: int) -> tuple[int, list[str]]:
    if not (found := next(_lines(text, index), None)):
        raise Refusal("The file ends before its data does. Save it again.")
    return found


def _are_numbers(words: list[str]) -> bool:
    try:
        [*map(float, words)]
    except ValueError:
        return False
    return True
