"""NetCDF 3 and 4, through xarray, with their names and coordinates."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr

from cp_engine.readers.hdf5 import opened
from cp_engine.readers.offers import LabelledTensor, Limits, Offer, labelled

_DEFAULT_FILL = 9.969209968386869e36
"""What NetCDF puts in a float that was never written, with no attribute to say so."""


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    classic = data.startswith(b"CDF")
    if not classic:  # xarray loads coordinates and text as it opens a file
        for node in opened(data).values():
            if getattr(node, "size", 0) and (node.ndim == 1 or node.dtype.kind not in "biufc"):
                limits.check_shape(node.shape)
    engine = "scipy" if classic else "h5netcdf"
    dataset = xr.open_dataset(
        io.BytesIO(data), engine=engine, decode_times=False, decode_timedelta=False, decode_coords="all"
    )
    return {
        str(name): Offer(array.shape, partial(_load, array))
        for name, array in dataset.data_vars.items()
        if array.dtype.kind in "biufc"
    }


def _load(array: xr.DataArray) -> LabelledTensor:
    labels = [_labels(array[dim]) if dim in array.coords else None for dim in array.dims]
    tensor = labelled(array.to_numpy(), [*map(str, array.dims)], labels)
    return replace(tensor, values=np.where(tensor.values == _DEFAULT_FILL, np.nan, tensor.values))


def _labels(coordinate: xr.DataArray) -> np.ndarray:
    try:
        values = xr.decode_cf(coordinate.coords.to_dataset())[coordinate.name].to_numpy()
    except ValueError:  # a calendar or unit that NumPy's dates cannot hold: keep the file's numbers
        return coordinate.to_numpy()
    return np.datetime_as_string(values, unit="auto") if values.dtype.kind == "M" else values
