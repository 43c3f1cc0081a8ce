"""Other libraries' tensors and tables -> a labelled tensor. They are known by what they offer, so none is imported."""

import math
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled, quoted
from cp_engine.inputs.questions import Refusal
from cp_engine.support.notation import shape

MOST_DENSE_ENTRIES = 100_000_000
"""A sparse tensor or a table is written out in full, which at this size takes 800 MB."""
_MOST_KEYS = 6


def as_labelled(given: Any) -> LabelledTensor:
    if isinstance(given, LabelledTensor):
        return given
    if isinstance(given, np.ndarray):
        return labelled(given)
    if isinstance(given, str | PathLike):
        raise Refusal("This is a path or a text, not a tensor. To read a file, give `read_tensor(path)`.")
    if hasattr(given, "data_vars"):
        return _from_dataset(given)
    if hasattr(given, "dims") and hasattr(given, "coords"):
        labels = [given[dim].values if dim in given.coords else None for dim in given.dims]
        picked_by = [label_text(each.values[()]) for each in given.coords.values() if not each.ndim]
        return replace(labelled(given.values, [*map(str, given.dims)], labels), name=", ".join(picked_by))
    if hasattr(given, "iloc"):
        return _from_pandas(given)
    if hasattr(given, "toarray"):  # SciPy
        return labelled(_fitting_in_memory(given).toarray())
    if type(given).__module__.startswith("pyttb") and hasattr(given, "full"):
        return labelled(_fitting_in_memory(given).full().data)
    if isinstance(given, list | tuple) and given and not np.isscalar(given[0]):
        return _stacked([*map(as_labelled, given)])
    try:
        array = np.asanyarray(given)
    except (TypeError, ValueError, RuntimeError):
        array = np.array(None)
    if array.dtype == object:
        raise Refusal(
            f"This {type(given).__name__} is not an array of numbers. Give a NumPy array, with NaN for what is missing."
        )
    return labelled(array)


def _from_dataset(dataset: Any) -> LabelledTensor:
    if len(names := list(dataset.data_vars)) != 1:
        raise Refusal(f"The Dataset has {len(names)} variables. Give one, as `dataset[name]`, or `dataset.to_array()`.")
    return as_labelled(dataset[names[0]])


def _from_pandas(table: Any) -> LabelledTensor:
    """A mode for each level of the index and the columns, in the order of appearance. A lone column is no mode."""
    frame = table.to_frame() if table.ndim == 1 else table
    if frame.empty:
        raise Refusal("The table is empty. Give it a row for each entry.")
    if words := [str(name) for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]:
        raise Refusal(
            f"The table holds no real numbers under {quoted(words)}. If those name the slices, give "
            "`table.set_index([...])` with every such key."
        )
    if keys := _key_columns(frame):
        raise Refusal(f"The table's columns {quoted(keys)} look like keys. Give `table.set_index({keys})`.")
    labels, places = [], []
    for axis, index in enumerate(frame.axes[: 1 if frame.shape[1] == 1 else 2]):
        if index.nlevels > 1 and index.has_duplicates:
            raise Refusal(f"The table holds {index[index.duplicated()][0]} twice. Keep one, or average them.")
        for level in range(index.nlevels):
            codes, names = index.get_level_values(level).factorize(use_na_sentinel=False)
            if index.nlevels == 1:
                codes, names = np.arange(len(index)), index
            labels.append(names)
            places.append(codes[None, :] if axis else codes[:, None])
    modes = ["" if name is None else label_text(name) for index in frame.axes for name in index.names][: len(labels)]
    _check_dense(sizes := [*map(len, labels)])
    values = np.full(sizes, np.nan)
    values[tuple(places)] = frame.to_numpy(dtype=float, na_value=np.nan)
    return labelled(values, modes, labels)


def _key_columns(frame: Any) -> list[str]:
    """Named columns at the left of a table with no index, whose few values place its rows in a nearly full grid."""
    if frame.index.names != [None] or frame.index.dtype.kind != "i" or not isinstance(frame.columns[0], str):
        return []
    levels = frame.iloc[:, :_MOST_KEYS].nunique().tolist()
    for count in range(2, min(len(levels) + 1, frame.shape[1])):
        is_grid = max(levels[:count]) < len(frame) and math.prod(levels[:count]) <= 2 * len(frame)
        if is_grid and not frame.iloc[:, :count].duplicated().any():
            return list(frame.columns[:count])
    return []


def _stacked(slices: list[LabelledTensor]) -> LabelledTensor:
    first = slices[0]
    for place, other in enumerate(slices):
        if other.shape != first.shape:
            raise Refusal(
                f"Item {place} of the list is {shape(other.shape) or 'a number'}, and item 0 is {shape(first.shape)}. "
                "Give slices of one shape. For weights and factors, give the tensor that they add up to."
            )
        if other.labels != first.labels:
            raise Refusal(f"Item {place} of the list has other labels than item 0. Put them all on one grid.")
    modes = ["" if name == f"mode {number}" else name for number, name in enumerate(first.modes, 1)]
    return labelled(np.stack([each.values for each in slices]), ["", *modes], [None, *first.labels])


def _fitting_in_memory(sparse: Any) -> Any:
    _check_dense(sparse.shape)
    return sparse


def _check_dense(sizes: Any) -> None:
    if math.prod(map(int, sizes)) > MOST_DENSE_ENTRIES:
        raise Refusal(
            f"Written out in full, this tensor is {shape(sizes)}, and the limit is {MOST_DENSE_ENTRIES:,} entries. "
            "Give a part of it."
        )
