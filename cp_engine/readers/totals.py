"""Slices that only sum up the others. One is left out where its name says so and its values prove it."""

import re
from itertools import product

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, quoted
from cp_engine.readers.reading import KEEP_ALL
from cp_engine.support.notation import listed
from cp_engine.tensors import Array

_TOTAL = re.compile(
    r"\b((sub)?total[es]?|totaal|sum(a|me)?|somme|gesamt\w*|ergebnis|result|all|overall|mean|average|avg|mittelwert"
    r"|moyenne)\b",
    re.IGNORECASE,
)
_MOST_DECIMALS = 9


def names_a_total(label: str) -> bool:
    return not label.isdecimal() and bool(_TOTAL.search(label.replace("_", " ")))


def without_totals(tensor: LabelledTensor) -> LabelledTensor:
    named = [[at for at, label in enumerate(labels or ()) if names_a_total(label)] for labels in tensor.labels]
    named = [places if size - len(places) > 1 else [] for places, size in zip(named, tensor.shape)]
    if not any(named):
        return tensor
    proven, whole, gone = _proven(tensor.values, named), tensor, []
    for axis, places in enumerate(named):
        mode = whole.modes[axis]
        if totals := [at for at in places if proven.get((axis, at))]:
            gone.append(f"{quoted([whole.label(axis, at) for at in totals])} of {mode}")
            tensor = tensor.taken(axis, np.delete(np.arange(whole.shape[axis]), totals))
        if others := [whole.label(axis, at) for at in places if proven.get((axis, at)) is False]:
            tensor = tensor.noted(f"Kept in {mode}, as neither the sum nor the mean of the rest: {quoted(others)}.")
    if not gone:
        return tensor
    return tensor.noted(f"Left out, as summing up the rest: {listed(gone)}.", alternatives=[KEEP_ALL])


def _proven(values: Array, named: list[list[int]]) -> dict[tuple[int, int], bool]:
    """Return the totals that the values bear out, by axis and place.

    A grand total with no subtotals shows only where it crosses another mode's total.
    """
    plain = [np.delete(np.arange(size), places) for size, places in zip(values.shape, named)]
    data, proven = values[np.ix_(*plain)], dict[tuple[int, int], bool]()
    crossings = sorted(product(*([None, *places] for places in named)), key=lambda one: -one.count(None))
    for crossing in crossings[1:]:
        slices = [(axis, at) for axis, at in enumerate(crossing) if at is not None]
        if all(each in proven for each in slices):
            continue
        totals = values[np.ix_(*(rest if at is None else [at] for rest, at in zip(plain, crossing)))]
        if not np.isnan(totals).all():
            proven = dict.fromkeys(slices, _sums_up(totals, data, tuple(axis for axis, _ in slices))) | proven
    return proven


def _sums_up(totals: Array, data: Array, axes: tuple[int, ...]) -> bool:
    """To the rounding of the digits that are written. Whole numbers are taken to add up exactly."""
    sums, counts = np.nansum(data, axes, keepdims=True), (~np.isnan(data)).sum(axes, keepdims=True)
    step, total_step = _rounding(data), _rounding(totals)
    slack = 1e-9 * np.nansum(np.abs(data), axes, keepdims=True) + (total_step / 2 if total_step < 1 else 0)
    slack += counts * step / 2 if step < 1 else 0
    is_sum = not (np.abs(totals - sums) > slack).any()
    return is_sum or not (np.abs(totals * counts - sums) > slack + counts * total_step / 2).any()


def _rounding(values: Array) -> float:
    known = values[np.isfinite(values)]
    return next((10.0**-n for n in range(_MOST_DECIMALS) if (np.round(known, n) == known).all()), 0.0)
