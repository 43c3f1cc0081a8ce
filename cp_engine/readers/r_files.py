"""R's .rds and .RData, through rdata, which runs no R code: arrays, data frames, and lists of matrices."""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import rdata
import xarray as xr

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled
from cp_engine.inputs.questions import Refusal
from cp_engine.readers.archives import inflated
from cp_engine.readers.companions import with_companions
from cp_engine.readers.grids import Grid, table_of
from cp_engine.readers.matrices import SampleMatrix
from cp_engine.readers.offers import Claim, Names, Offer, refused
from cp_engine.readers.reading import DECOMPRESSED, Reading
from cp_engine.readers.stacks import stacked
from cp_engine.readers.tables import table_offers

_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
"""rdata would undo these itself, but with no bound on the size."""
_CLASSES = {
    **rdata.conversion.DEFAULT_CLASS_MAP,
    "Date": lambda days, _: pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D"),
    "POSIXct": lambda seconds, attributes: _clock_times(seconds, attributes),
}


def offers(data: bytes, reading: Reading) -> dict[str, Offer]:
    while opener := next((opener for magic, opener in _COMPRESSIONS.items() if data.startswith(magic)), None):
        data = inflated(opener(io.BytesIO(data)), reading.limits)

    def bounded(name: bytes, state: Any) -> Any:
        """A sequence such as 1:1e9 is stored as three numbers."""
        if name.startswith(b"compact"):
            reading.limits.check_bytes(8 * int(state.value[0]), DECOMPRESSED)
        return rdata.parser.DEFAULT_ALTREP_MAP[name](state)

    with warnings.catch_warnings(action="ignore"):  # of classes that it does not know, which stay plain lists
        expanders = {name: partial(bounded, name) for name in rdata.parser.DEFAULT_ALTREP_MAP}
        parsed = rdata.parser.parse_data(bytes(data), altrep_constructor_dict=expanders)
        _simplify(parsed.object)
        content = rdata.conversion.convert(parsed, _CLASSES)
    is_workspace = data.startswith(b"RD")
    found = (
        offer
        for name, value in (content.items() if is_workspace else [("", content)])
        for offer in _offers(str(name), value, reading)
    )
    return with_companions(dict(found), reading, usual_fold="first")


def _clock_times(seconds: np.ndarray, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    """Return the times as R prints them, in their own zone. They keep their offset if the clocks went back."""
    zone = str(next(iter(attributes.get("tzone", ())), "")) or "UTC"
    times = pd.to_datetime(np.ma.filled(seconds.astype(float), np.nan), unit="s", utc=True).tz_convert(zone)
    on_the_clock = times.tz_localize(None)
    return on_the_clock if on_the_clock.nunique() == times.nunique() else times


def _simplify(root: Any) -> None:
    """Take out two ordinary things on which rdata fails: functions, and the names of `dimnames` that lack a part."""
    nodes = [root]
    while nodes:
        node = nodes.pop()
        if node.info.type.name == "CLO":
            node.info.type, node.value, node.attributes = rdata.parser.RObjectType.NILVALUE, None, None
        parts = node.value if isinstance(node.value, list | tuple) and node.info.type.name != "STR" else ()
        nodes += [part for part in (*parts, node.attributes) if isinstance(part, rdata.parser.RObject)]
        tag = node.tag and (node.tag.referenced_object or node.tag)
        if tag and tag.info.type.name == "SYM" and tag.value.value == b"dimnames" and parts[0].attributes:
            names = {name.value for name in parts[0].attributes.value[0].value}
            if len(names) < len(parts[0].value) or any(labels.value is None for labels in parts[0].value):
                parts[0].attributes = None


def _offers(name: str, value: Any, reading: Reading) -> Iterator[tuple[str, Offer]]:
    """A part of a list is named as list/part."""
    prefix = f"{name}/" if name else ""
    if isinstance(value, pd.DataFrame):
        try:
            found = table_offers(table_of(_grid(value), reading), reading)
            yield from ((prefix + key, offer) for key, offer in found.items())
        except Refusal as refusal:
            yield name, refused(str(refusal))
    elif _is_array(value):
        yield name, Offer(value.shape, partial(_load, value))
    elif isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.ndim == 1:
        yield name, Names(len(value), value.tolist)
    elif isinstance(value, dict | list):
        parts = {str(key): part for key, part in (value.items() if isinstance(value, dict) else enumerate(value, 1))}
        matrices = [(key, *_sample(key, part)) for key, part in parts.items()]
        shapes = [matrix.shape for *_, matrix in matrices if matrix]
        # A model's loadings are a list of matrices too, but they differ in their rows or are called A, B and C.
        if len(shapes) == len(parts) > 1 and [*parts] != [*"ABC"] and 2 * max(map(shapes.count, shapes)) > len(shapes):
            samples = [SampleMatrix.of(*each) for each in matrices]
            yield name, Offer((len(shapes), *shapes[0]), partial(stacked, samples, reading), Claim.STACK)
            return
        for key, part in parts.items():
            yield from _offers(prefix + key, part, reading)


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray | xr.DataArray) and value.dtype.kind in "biufc"


def _load(array: Any) -> LabelledTensor:
    """rdata makes up the names dim_0, dim_1…"""
    tensor = as_labelled(array)
    return labelled(tensor.values, ["" if name.startswith("dim_") else name for name in tensor.modes], tensor.labels)


def _sample(key: str, part: Any) -> tuple[str, LabelledTensor | None]:
    """A plain matrix, or one of eemR's and staRdom's, with its label."""
    if isinstance(part, Mapping) and {"x", "em", "ex", "sample"} <= part.keys():
        matrix = labelled(_load(part["x"]).values, ["em", "ex"], [part["em"], part["ex"]])
        return label_text(part["sample"][0]), matrix
    return key, _load(part) if _is_array(part) and part.ndim == 2 else None


def _grid(table: pd.DataFrame) -> Grid:
    texts = table.astype(object).map(lambda cell: "NA" if pd.isna(cell) else label_text(cell))
    return Grid.of(np.array([[*map(str, table.columns)], *texts.to_numpy().tolist()], dtype=object))
