"""MAT files: v5 through SciPy, v7.3 through h5py. Both can hold Tensor Toolbox and DataSet objects."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import matfile_version, varmats_from_mat

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled
from cp_engine.inputs.questions import Refusal
from cp_engine.readers.companions import with_companions
from cp_engine.readers.hdf5 import opened
from cp_engine.readers.offers import NO_ARRAY, Claim, Names, Offer
from cp_engine.readers.reading import DECOMPRESSED, KEEP_ALL, Limits, Reading
from cp_engine.tensors import compose

Field = Callable[[str], np.ndarray]
"""Loads one field of an object, as SciPy would give it."""
Shape = tuple[int, ...]

_NUMERIC = {"double", "single", "logical", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}
_COMPRESSED = 15


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    is_hdf5 = matfile_version(io.BytesIO(data))[0] == 2
    found = dict(_hdf5_offers(opened(data), "", reading) if is_hdf5 else _classic_offers(data, reading))
    if all(offer is NO_ARRAY or isinstance(offer, Names) for offer in found.values()):
        raise Refusal(
            "The file holds no array that can be read; text, tables and uneven cells are not. Save `double(X)`."
        )
    return with_companions(found, reading, usual_fold="first")


def _classic_offers(data: bytes, reading: Reading) -> Iterator[tuple[str, Offer]]:
    def variable(name: str) -> Any:
        _check_inflated(data, reading.limits)
        return loadmat(io.BytesIO(data), variable_names=[name], spmatrix=False)[name]

    def plain(name: str) -> LabelledTensor:
        return as_labelled(variable(name))

    for name, shape, kind in _listing(data):
        if kind in (*_NUMERIC, "sparse"):
            yield name, Offer(shape, partial(plain, name))
        elif kind in ("object", "struct") and shape == (1, 1):
            yield from _record_offers(name, variable(name), reading)  # an object's header does not give its size
        elif kind in ("cell", "struct", "char"):
            content = variable(name)
            fields = {f"{name}.{key}": content[key] for key in content.dtype.names or ()} or {name: content}
            yield from ((key, _stack_offer(items)) for key, items in fields.items())
        else:
            yield name, NO_ARRAY


def _stack_offer(items: np.ndarray) -> Offer:
    """A cell array, or one field of a struct array, with a matrix or a name for each sample."""
    texts = [np.ravel(item) for item in items.ravel("F")]
    if len(texts) > 1 and all(text.dtype.kind == "U" and text.size == 1 for text in texts):
        return Names(len(texts), lambda: [text[0] for text in texts])
    matrices = [item for item in items.ravel("F") if isinstance(item, np.ndarray) and item.dtype.kind in "biuf"]
    if len(matrices) < max(2, items.size) or len({item.shape for item in matrices}) > 1 or min(matrices[0].shape) < 2:
        return NO_ARRAY
    return Offer((len(matrices), *matrices[0].shape), partial(as_labelled, matrices), Claim.STACK)


def _listing(data: bytes) -> list[tuple[str, Shape, str]]:
    """SciPy fails to list a `string`, `table` or `datetime`, which has no shape, so each variable is listed alone.

    The one with no name is the workspace in which MATLAB keeps their contents.
    """
    if matfile_version(io.BytesIO(data))[0] == 0:
        return whosmat(io.BytesIO(data))
    listing: list[tuple[str, Shape, str]] = []
    for name, part in varmats_from_mat(io.BytesIO(data)):
        with suppress(TypeError):
            listing += whosmat(part) if name else []
    return listing


def _check_inflated(data: bytes, limits: Limits) -> None:
    """Add up the size that each variable's own tag declares."""
    tag, at, total = struct.Struct("<II" if data[126:128] == b"IM" else ">II"), 128, 0
    while data[126:128] in (b"IM", b"MI") and at < len(data):
        kind, size = tag.unpack_from(data, at)
        head = data[at + 8 : at + 1032]
        total += tag.unpack(zlib.decompressobj().decompress(head, 8))[1] if kind == _COMPRESSED else size
        at += 8 + size
    limits.check_bytes(total, DECOMPRESSED)


def _record_offers(name: str, record: np.ndarray, reading: Reading) -> Iterator[tuple[str, Offer]]:
    fields = {key: record[key].flat[0] for key in record.dtype.names or ()}
    fields = {key: value for key, value in fields.items() if isinstance(value, np.ndarray)}
    if offer := _object_offer({key: value.shape for key, value in fields.items()}, fields.__getitem__, reading):
        yield name, offer
        return
    for key, value in fields.items():
        if value.dtype.kind in "biufc":
            yield f"{name}.{key}", Offer(value.shape, partial(labelled, value))
        elif value.dtype.names and value.size == 1:
            yield from _record_offers(f"{name}.{key}", value, reading)
        else:
            yield f"{name}.{key}", _stack_offer(value)


def _hdf5_offers(group: h5py.Group, prefix: str, reading: Reading) -> Iterator[tuple[str, Offer]]:
    def plain(node: h5py.Dataset) -> LabelledTensor:
        return labelled(node[()].T)

    for name, node in group.items():
        if isinstance(node, h5py.Dataset):
            is_numeric = _class_of(node) in _NUMERIC and "MATLAB_empty" not in node.attrs
            if is_numeric:
                yield prefix + name, Offer(node.shape[::-1], partial(plain, node))
            elif _holds_text(node):
                yield prefix + name, _stack_offer(_hdf5_field(group, reading.limits, name))
            else:
                yield prefix + name, NO_ARRAY
        elif not name.startswith("#") and "MATLAB_sparse" not in node.attrs and prefix.count(".") < 3:
            shapes = {key: child.shape[::-1] for key, child in node.items() if isinstance(child, h5py.Dataset)}
            offer = _object_offer(shapes, partial(_hdf5_field, node, reading.limits), reading)
            yield from [(prefix + name, offer)] if offer else _hdf5_offers(node, f"{prefix}{name}.", reading)


def _hdf5_field(group: h5py.Group, limits: Limits, key: str | h5py.Reference) -> np.ndarray:
    """HDF5 holds MATLAB's axes reversed, text as code points, and cells as references."""
    node = group[key]
    if "MATLAB_empty" in node.attrs:
        return np.empty((0, 0))
    limits.check_bytes(node.nbytes, DECOMPRESSED)
    array = node[()].T
    if _class_of(node) == "char":
        return np.array(["".join(map(chr, row)) for row in array])
    if array.dtype == object:
        return np.frompyfunc(partial(_hdf5_field, group.file, limits), 1, 1)(array)
    return array


def _holds_text(node: h5py.Dataset) -> bool:
    """A character matrix, or a cell array of texts."""
    if _class_of(node) != "cell" or "MATLAB_empty" in node.attrs:
        return _class_of(node) == "char"
    return all(_class_of(node.file[reference]) == "char" for reference in node[()].ravel())


def _class_of(node: h5py.Dataset) -> str:
    return label_text(node.attrs.get("MATLAB_class", ""))


def _object_offer(shapes: Mapping[str, Shape], field: Field, reading: Reading) -> Offer | None:
    """Objects are known by their fields, since a struct made from one keeps them."""
    if "data" in shapes and (keep_lists := next((key for key in ("include", "includ") if key in shapes), None)):
        return Offer(shapes["data"], partial(_dataset, field, "" if reading.keep_all else keep_lists, set(shapes)))
    if {"data", "size"} <= shapes.keys():
        return Offer(shapes["data"], lambda: labelled(field("data")))
    if {"subs", "vals", "size"} <= shapes.keys():
        shape = tuple(int(size) for size in field("size").ravel())
        return Offer(shape, partial(_sparse, field, shape))
    if {"lambda", "u"} <= shapes.keys():
        factors = [np.asarray(factor, dtype=float) for factor in field("u").ravel()]
        return Offer(tuple(map(len, factors)), lambda: labelled(compose(factors, field("lambda").ravel())))
    return None


def _sparse(field: Field, shape: Shape) -> LabelledTensor:
    values, places = np.zeros(shape), field("subs").astype(np.int64).reshape(-1, len(shape)) - 1
    values.flat[np.ravel_multi_index(places.T, shape)] = labelled(field("vals")).values.ravel()
    return labelled(values)


def _dataset(field: Field, keep_lists: str, keys: set[str]) -> LabelledTensor:
    """Each of a DataSet's cell arrays has a row a mode, whose first cell is the one in use."""

    def by_mode(key: str) -> list[Any]:
        cells = field(key) if key in keys else np.empty((0, 1))
        firsts = [np.ravel(row.flat[0]) for row in cells.reshape(len(cells), cells.size // max(len(cells), 1))]
        return (firsts + [np.empty(0)] * data.ndim)[: data.ndim]

    data = field("data")
    kept = [
        rows.astype(np.int64) - 1 if rows.size else np.arange(n) for rows, n in zip(by_mode(keep_lists), data.shape)
    ]
    labels = [
        next((texts[rows] for texts in options if len(texts) == size), None)
        for *options, rows, size in zip(by_mode("label"), by_mode("axisscale"), kept, data.shape)
    ]
    values = data[np.ix_(*kept)]
    tensor = labelled(values, [label_text(title[0]) if title.size else "" for title in by_mode("title")], labels)
    note = f"The DataSet's keep-lists leave out {data.size - values.size:,} entries."
    return tensor.noted(note, alternatives=[KEEP_ALL]) if values.size < data.size else tensor
