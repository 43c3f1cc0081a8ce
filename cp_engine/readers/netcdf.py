"""NetCDF 3 and 4, through the netCDF4 library, which masks and unpacks values by the format's conventions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import netCDF4
import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, labelled
from cp_engine.readers.hdf5 import opened
from cp_engine.readers.offers import DECOMPRESSED, Limits, Offer


def offers(data: bytes, limits: Limits, modes: Sequence[str]) -> dict[str, Offer]:
    """A variable in a group is named as group/variable."""
    if not data.startswith(b"CDF"):
        opened(data).close()
    variables = dict(_variables(netCDF4.Dataset("in memory", memory=bytes(data)), ""))
    describing = {
        name
        for variable in variables.values()
        for attribute in ("coordinates", "bounds")
        for name in str(getattr(variable, attribute, "")).split()
    }
    return {
        path: Offer(variable.shape, partial(_load, variable, limits))
        for path, variable in variables.items()
        if getattr(variable.datatype, "kind", "O") in "biuf" and variable.name not in describing
    }


def _variables(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    yield from ((prefix + name, variable) for name, variable in group.variables.items())
    for name, child in group.groups.items():
        yield from _variables(child, f"{prefix}{name}/")


def _load(variable: Any, limits: Limits) -> LabelledTensor:
    labels = [_labels(variable.group(), name, size, limits) for name, size in zip(variable.dimensions, variable.shape)]
    return labelled(variable[...], variable.dimensions, labels)


def _labels(group: Any, name: str, size: int, limits: Limits) -> Any:
    while group is not None and name not in group.variables:
        group = group.parent
    if group is None or (coordinate := group.variables[name]).shape[:1] != (size,):
        return None
    limits.check_bytes(coordinate.size, DECOMPRESSED)
    values = np.ma.getdata(coordinate[...])
    if values.dtype == "S1" and values.ndim == 2:
        return netCDF4.chartostring(values)
    if values.ndim > 1:
        return None
    try:
        return netCDF4.num2date(values, coordinate.units, getattr(coordinate, "calendar", "standard"))
    except (AttributeError, ValueError, OverflowError):  # not a time
        return values
