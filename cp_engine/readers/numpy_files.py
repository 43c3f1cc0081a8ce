"""NumPy's .npy and .npz. Nothing is ever unpickled."""

import io
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO

import numpy as np
from numpy.lib import format as npy

from cp_engine.readers.offers import LabelledTensor, Limits, Offer, Refusal, labelled


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    openers: dict[str, Callable[[], IO[bytes]]] = {"": partial(io.BytesIO, data)}
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        openers = {name[:-4]: partial(archive.open, name) for name in archive.namelist() if name.endswith(".npy")}
    headers = {name: _header(opener()) for name, opener in openers.items()}
    numeric = {name: shape for name, (shape, dtype) in headers.items() if dtype.kind in "biufc"}
    if not numeric and any(dtype.hasobject for _, dtype in headers.values()):
        raise Refusal("The file holds pickled Python objects, which are never loaded. Save a plain array of numbers.")
    return {name: Offer(shape, partial(_load, openers[name])) for name, shape in numeric.items()}


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    major, _ = npy.read_magic(file)
    shape, _, dtype = (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(file)
    return shape, dtype


def _load(opener: Callable[[], IO[bytes]]) -> LabelledTensor:
    return labelled(npy.read_array(opener(), allow_pickle=False))
