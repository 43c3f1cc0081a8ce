"""Any HDF5 file's arrays, by their paths, with the names and scales of their dimensions."""

from functools import partial

import h5py
import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled
from cp_engine.inputs.questions import Refusal
from cp_engine.readers import matlab, netcdf
from cp_engine.readers.companions import with_companions
from cp_engine.readers.hdf5 import opened
from cp_engine.readers.offers import Names, Offer
from cp_engine.readers.reading import KEEP_ALL, Reading
from cp_engine.support.notation import counted

_NETCDF_MARKS = {"_NCProperties", "_FillValue", "missing_value", "valid_range", "scale_factor", "add_offset"}


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    """MATLAB and NetCDF write HDF5 too, with conventions that change what its values mean."""
    if data.startswith(b"MATLAB"):
        return matlab.offers(data, reading)
    file = opened(data)
    nodes = {"": file}
    file.visititems(lambda name, node: nodes.update({name: node}))
    attributes = {key for node in nodes.values() for key in node.attrs}
    if "pandas_type" in attributes:
        raise Refusal("The file is a store of pandas, whose tables are not read. Save the table as CSV.")
    if attributes & _NETCDF_MARKS:
        return netcdf.offers(data, reading)
    arrays = {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset) and node.shape is not None}
    numeric = {name: node for name, node in arrays.items() if node.dtype.kind in "biufc"}
    found = {name: Offer(node.shape, partial(_load, node, reading.keep_all)) for name, node in numeric.items()}
    for name, node in arrays.items():
        if node.ndim == 1 and h5py.check_string_dtype(node.dtype) and node.nbytes <= reading.limits.bytes:
            found[name] = Names(len(node), partial(node.__getitem__, ()))
    return with_companions(found, reading)


def _load(node: h5py.Dataset, keep_all: bool) -> LabelledTensor:
    scales = [dim[0] if len(dim) and dim[0].shape == (size,) else None for dim, size in zip(node.dims, node.shape)]
    names = [
        label_text(dim.label) or (scale.name.split("/")[-1] if scale else "") for dim, scale in zip(node.dims, scales)
    ]
    values, labels = node[...], [scale[()] if scale else None for scale in scales]
    if keep_all or not node.fillvalue or not (unwritten := values == node.fillvalue).any():  # 0 may well be data
        return labelled(values, names, labels)
    note = f"{counted(int(unwritten.sum()), 'entry is', 'entries are')} missing, as the fill value {node.fillvalue:g}."
    return labelled(np.ma.array(values, mask=unwritten), names, labels).noted(note, alternatives=[KEEP_ALL])
