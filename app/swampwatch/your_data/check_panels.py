"""The checks on a fit -> the pieces of the Your data page that show them, and their files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np

from cp_engine.checks.outliers import Outliers, outliers
from cp_engine.checks.split_half import SplitHalf
from cp_engine.models.seeing import as_the_model_sees
from cp_engine.readers import LabelledTensor
from cp_engine.support.notation import listed, number
from cp_engine.support.plain_text import csv_bytes
from cp_engine.support.progress import Progress
from cp_engine.tensors import Array, compose
from cp_engine.verdicts.evidence import Evidence
from swampwatch.figure.plot import Plot
from swampwatch.shell.frame import Html, Parts
from swampwatch.shell.markup import part
from swampwatch.your_data.heatmaps import MOST_CELLS, heatmap
from swampwatch.your_data.loadings import halves_plot
from swampwatch.your_data.outliers import NAMED, outliers_plot

MAPS = ("data", "fit", "residual")
_MOST_OPTIONS = 300


@dataclass(slots=True)
class Halves(Parts):
    halves_says: Html | None = None
    replication: Html = ""
    halves: list[Plot] = field(default_factory=list)
    half_title: list[Html] = field(default_factory=list)


@dataclass(slots=True)
class Misfit(Parts):
    outliers: Plot
    outlying: Html
    slice_choice: Html
    maps_key: Html
    map: dict[str, Plot]
    scale: dict[str, Html]


def halves(tensor: LabelledTensor, found: SplitHalf | str, rank: int, split: int, setting: str) -> Halves:
    instead = part("your_data.other_modes", "Split", _longer_modes(tensor, split, max(4, 2 * rank)))
    if isinstance(found, str):
        return Halves(part("your_data.read", found) + instead)
    says = part("your_data.read", found.explanation) + instead * found.is_too_few
    axes = [] if found.is_too_few else [axis for axis in range(len(tensor.modes)) if axis != found.mode]
    first, second = ((), ()) if found.is_too_few else found.halves
    return Halves(
        says,
        part("your_data.replication", found, instead),
        [halves_plot(first[axis], second[axis], tensor.labels[axis], tensor.numbers(axis), setting) for axis in axes],
        [part("your_data.read", tensor.modes[axis]) for axis in axes],
    )


def misfit(tensor: LabelledTensor, fit: Evidence, axis: int, wanted: int, setting: str, progress: Progress) -> Misfit:
    """`wanted` counts the slices from 1. Any other number shows the one with the largest residual."""
    found = outliers(tensor, fit, axis)
    shown = _shown(found, wanted)
    progress(0.5)
    modes, matrices = _slice(tensor, fit, axis, shown)
    labels = tensor.labels[modes[0]], tensor.labels[modes[1]] if len(modes) == 2 else None
    limits = {name: float(np.nanmax(np.abs(matrices["data" if name == "fit" else name]))) or 1.0 for name in MAPS}
    table = part("your_data.outlying", found, list(dict.fromkeys([shown, *found.order[:NAMED]])), shown)
    return Misfit(
        outliers_plot(found, shown, setting),
        table + part("your_data.no_leverage", found, _longer_modes(tensor, axis, fit.rank + 1)),
        part("your_data.slice_choice", found, sorted({shown, *found.order[:_MOST_OPTIONS]}), shown),
        part("your_data.read", _maps_key(tensor, modes, axis, shown, max(matrices["data"].shape) > MOST_CELLS)),
        {name: heatmap(values, limits[name], labels, setting) for name, values in matrices.items()},
        {name: part("your_data.scale", number(-limit), number(limit)) for name, limit in limits.items()},
    )


def misfit_files(tensor: LabelledTensor, fit: Evidence, axis: int, wanted: int) -> dict[str, Callable[[], bytes]]:
    """Every number behind those pictures, with its labels."""

    def one_map(name: str) -> bytes:
        modes, matrices = _slice(tensor, fit, axis, _shown(outliers(tensor, fit, axis), wanted))
        columns = map(", ".join, product(*map(tensor.slice_labels, modes[1:])))
        rows = zip(tensor.slice_labels(modes[0]), matrices[name].tolist())
        return csv_bytes([[tensor.modes[modes[0]], *columns], *([label, *row] for label, row in rows)])

    def leverages() -> bytes:
        found = outliers(tensor, fit, axis)
        rows = zip(found.labels, found.leverage.tolist(), found.residual.tolist())
        return csv_bytes([[found.mode, "leverage", "share of the residual"], *rows])

    return {f"{name}-map.csv": partial(one_map, name) for name in MAPS} | {"outliers.csv": leverages}


def halves_files(tensor: LabelledTensor, found: SplitHalf) -> dict[str, Callable[[], bytes]]:
    def one_mode(axis: int) -> bytes:
        first, second = (half[axis] for half in found.halves)
        names = [f"term {r + 1}, {half} half" for half in ("first", "second") for r in range(first.shape[1])]
        rows = zip(tensor.slice_labels(axis), np.hstack([first, second]).tolist())
        return csv_bytes([[tensor.modes[axis], *names], *([label, *row] for label, row in rows)])

    axes = (axis for axis in range(len(tensor.modes)) if axis != found.mode)
    return {f"halves-{place}.csv": partial(one_mode, axis) for place, axis in enumerate(axes)}


def _longer_modes(tensor: LabelledTensor, axis: int, least: int) -> dict[int, str]:
    """The others with so many slices, by their number from 1."""
    return {
        other + 1: mode for other, mode in enumerate(tensor.modes) if other != axis and tensor.shape[other] >= least
    }


def _shown(found: Outliers, wanted: int) -> int:
    return wanted - 1 if 1 <= wanted <= len(found.labels) else int(found.residual.argmax())


def _slice(tensor: LabelledTensor, fit: Evidence, axis: int, place: int) -> tuple[list[int], dict[str, Array]]:
    """Its modes, and each of the maps. A slice with more than two modes is unfolded, and a matrix is taken whole."""
    tensor = as_the_model_sees(tensor, fit)
    modes = [mode for mode in range(len(tensor.modes)) if mode != axis]
    if len(modes) > 1:
        data = np.moveaxis(tensor.values, axis, 0)[place]
        fitted = compose([fit.factors[mode] for mode in modes], fit.weights * fit.factors[axis][place])
    else:
        modes, data, fitted = [0, 1], tensor.values, compose(fit.factors, fit.weights)
    return modes, {name: values.reshape(len(data), -1) for name, values in zip(MAPS, (data, fitted, data - fitted))}


def _maps_key(tensor: LabelledTensor, modes: list[int], axis: int, place: int, is_thinned: bool) -> str:
    across, *up = (f"“{tensor.modes[mode]}”" for mode in modes)
    what = f"Slice “{tensor.label(axis, place)}” of {tensor.modes[axis]}" if axis not in modes else "The matrix"
    thinned = " A cell stands for several entries, and shows the largest." if is_thinned else ""
    return f"{what} has {across} across and {listed(up, 'by')} up.{thinned}"
