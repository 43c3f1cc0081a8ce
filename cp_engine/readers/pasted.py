"""Text that may be a small tensor or a fit's errors. Where it could be either, or is plainly neither, this asks."""

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.readers import read_files
from cp_engine.readers.delimited import holds_slices
from cp_engine.readers.error_logs import ErrorLog, check_bytes, read_log
from cp_engine.readers.offers import Ambiguous
from cp_engine.readers.reading import Reading
from cp_engine.readers.written_arrays import Written, without_matlabs_layout, written

_KINDS = (Answer("Read it as a tensor", "holds", "tensor"), Answer("Read it as a fit's errors", "holds", "errors"))
_MOSTLY = 0.9
"""The share of a run's steps that must not rise. A line search or rounding may raise a few."""


def read_pasted(name: str, text: str, reading: Reading) -> LabelledTensor | ErrorLog:
    check_bytes(len(text))
    text = without_matlabs_layout(text)
    array = None if reading.holds == "errors" else written(text)
    is_certain = array is not None and array.is_tensor
    if not is_certain and reading.holds != "errors" and holds_slices(text):
        return read_files({f"{name}.txt": text.encode()}, reading)
    if array is None or not (is_certain or _is_a_tensor(array, text, reading)):
        return read_log(text, reading.variable)
    tensor = array.tensor()
    reading.limits.check_shape(tensor.shape)
    return tensor


def _is_a_tensor(array: Written, text: str, reading: Reading) -> bool:
    rows = _rows_of(array.lists)
    if len(rows) == 1 or max(map(len, rows)) == 1:  # one list of numbers
        return False
    if reading.holds:
        return True
    try:
        log = read_log(text, reading.variable)
        is_trace = log.is_headed or all(_falls(trace.error) for trace in log.traces)
    except Ambiguous as columns:
        is_trace = array.order == 2 and all(_falls(read_log(text, name).traces[0].error) for name in columns.choices)
    except Refusal:
        is_trace = False
    if is_trace:
        return False
    if array.order > 2:
        return True
    raise Question("These rows could be a matrix or a fit's errors, but they do not fall as errors do.", _KINDS)


def _rows_of(lists: list) -> list[list[float]]:  # type: ignore[type-arg]
    if not any(isinstance(each, list) for each in lists):
        return [lists]
    return [row for each in lists if isinstance(each, list) for row in _rows_of(each)]


def _falls(errors: np.ndarray) -> bool:
    """Whether they look like a run: they fall at once and then seldom rise, and are neither zero nor whole numbers."""
    known = errors[~np.isnan(errors)]
    steps = np.diff(known)
    if len(steps) < 2 or (known % 1 == 0).all() or not known[:3].all():
        return False
    return bool((steps[:2] < 0).all() and np.mean(steps <= 0) >= _MOSTLY)
