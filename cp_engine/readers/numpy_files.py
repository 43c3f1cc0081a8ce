"""NumPy's .npy and .npz, and the sparse arrays that are saved as .npz. Nothing is ever unpickled."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO

import numpy as np
import scipy.sparse
from numpy.lib import format as npy

from cp_engine.inputs.labelled import LabelledTensor, labelled
from cp_engine.inputs.questions import Refusal
from cp_engine.readers.archives import opened_zip
from cp_engine.readers.companions import with_companions
from cp_engine.readers.offers import ABSENT_ARE_ZERO, NO_ARRAY, Names, Offer
from cp_engine.readers.reading import DECOMPRESSED, Reading


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    openers: dict[str, Callable[[], IO[bytes]]] = {"": partial(io.BytesIO, data)}
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        openers = {name[:-4]: partial(archive.open, name) for name in archive.namelist() if name.endswith(".npy")}
    headers = {name: _header(opener()) for name, opener in openers.items()}
    if {"data", "shape"} <= headers.keys() and headers.keys() & {"coords", "indptr", "row", "offsets"}:
        opened_zip(data, reading.limits)
        shape = tuple(int(size) for size in _load(openers["shape"]).values)
        return {"": Offer(shape, partial(_sparse, data, shape))}
    numeric = {name: shape for name, (shape, dtype) in headers.items() if dtype.kind in "biufc"}
    if any(dtype.hasobject for _, dtype in headers.values()) and not numeric:
        raise Refusal("The file holds pickled Python objects, which are never loaded. Save a plain array of numbers.")
    found = {name: Offer(shape, partial(_load, openers[name])) for name, shape in numeric.items()}
    for name, (shape, dtype) in headers.items():
        if dtype.kind in "US" and len(shape) == 1:
            reading.limits.check_bytes(shape[0] * dtype.itemsize, DECOMPRESSED)
            found[name] = Names(shape[0], partial(_array, openers[name]))
    return with_companions(dict.fromkeys(headers, NO_ARRAY) | found, reading)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    major, _ = npy.read_magic(file)
    shape, _, dtype = (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(file)
    return shape, dtype


def _load(opener: Callable[[], IO[bytes]]) -> LabelledTensor:
    return labelled(_array(opener))


def _array(opener: Callable[[], IO[bytes]]) -> np.ndarray:
    return npy.read_array(opener(), allow_pickle=False)


def _sparse(data: bytes, shape: tuple[int, ...]) -> LabelledTensor:
    """SciPy's, or the `sparse` library's, which has coordinates and no format."""
    parts = np.load(io.BytesIO(data), allow_pickle=False)
    if "format" in parts:
        array = scipy.sparse.load_npz(io.BytesIO(data))
        if hasattr(array, "check_format"):
            array.check_format()  # loading does not check that the indices are in range
        return labelled(array.toarray(), notes=[ABSENT_ARE_ZERO])
    values = np.full(shape, float(parts.get("fill_value", 0)))
    values[tuple(parts["coords"])] = labelled(parts["data"]).values
    return labelled(values)
