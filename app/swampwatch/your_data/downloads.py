"""Factors and traces as files."""

from collections.abc import Callable, Sequence
from functools import partial

from cp_engine.models.contents import term_names
from cp_engine.models.files import ENDINGS, as_bytes
from cp_engine.models.model import Model
from cp_engine.support.plain_text import csv_bytes, csv_text
from cp_engine.trace import COLUMNS, Trace


def factor_files(model: Model) -> dict[str, Callable[[], bytes]]:
    """Return the model's downloads by name. Each is written when it is asked for."""
    whole = {f"factors{ending}": partial(_model_file, model, ending) for ending in ENDINGS}
    return whole | {f"loadings-{axis}.csv": partial(_loadings_csv, model, axis) for axis in range(len(model.factors))}


def _model_file(model: Model, ending: str) -> bytes:
    return as_bytes(model.contents(), ending)


def _loadings_csv(model: Model, axis: int) -> bytes:
    rows = ([label, *row] for label, row in zip(model.slices.slice_labels(axis), model.factors[axis].tolist()))
    return csv_bytes([[model.slices.modes[axis], *term_names(len(model.weights))], *rows])


def traces_csv(traces: Sequence[Trace]) -> bytes:
    rows = (
        [start, sweep, *values]
        for start, trace in enumerate(traces, 1)
        for sweep, values in enumerate(zip(*(getattr(trace, column).tolist() for column in COLUMNS)), 1)
    )
    return csv_text([["start", "sweep", *COLUMNS], *rows]).encode()
