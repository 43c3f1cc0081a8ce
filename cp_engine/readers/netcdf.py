"""NetCDF 3 and 4, through the netCDF4 library, which masks and unpacks values by the format's conventions."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import netCDF4
import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, labelled
from cp_engine.readers.hdf5 import opened
from cp_engine.readers.offers import Offer
from cp_engine.readers.reading import DECOMPRESSED, KEEP_ALL, Limits, Reading
from cp_engine.support.notation import counted

_MARKS_OF_MISSING = {"_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"}


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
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
        path: Offer(variable.shape, partial(_load, variable, reading))
        for path, variable in variables.items()
        if getattr(variable.datatype, "kind", "O") in "biuf" and variable.name not in describing
    }


def _variables(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    yield from ((prefix + name, variable) for name, variable in group.variables.items())
    for name, child in group.groups.items():
        yield from _variables(child, f"{prefix}{name}/")


def _load(variable: Any, reading: Reading) -> LabelledTensor:
    """A variable that declares no mark of a missing value has its type's default one, which may be a true reading."""
    sides = zip(variable.dimensions, variable.shape)
    labels = [_labels(variable.group(), name, size, reading.limits) for name, size in sides]
    declared = sorted(_MARKS_OF_MISSING & {*variable.ncattrs()})
    variable.set_auto_mask(bool(declared) or not reading.keep_all)
    values = variable[...]
    tensor = labelled(values, variable.dimensions, labels)
    if not (count := int(np.ma.count_masked(values))):
        return tensor
    missing = f"{counted(count, 'entry is', 'entries are')} missing"
    if declared:
        return tensor.noted(f"{missing}, by the variable's own {' and '.join(declared)}.")
    fill = netCDF4.default_fillvals[variable.dtype.str[1:]]
    return tensor.noted(
        f"{missing}, as {fill:.12g} is NetCDF's mark of a value never written.", alternatives=[KEEP_ALL]
    )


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
