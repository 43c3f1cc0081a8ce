"""How the story draws its running example, and how it links to the same tensor on Explore."""

from collections.abc import Sequence
from typing import Literal
from urllib.parse import urlencode

import numpy as np

from cp_engine.problems import PLANTED_RANK
from cp_engine.store.grid import Setting
from cp_engine.tensors import Array, compose
from swampwatch.figure.marks import SERIES, Area, Line, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.shell.state import as_text
from swampwatch.story.computing.mixture import TENSOR

TONES = [tone for tone, _ in SERIES[:PLANTED_RANK]]
"""Of the terms, from the strongest to the weakest."""
MODES = ("a", "b", "c")


def described(setting: Setting, *names: str) -> str:
    """With those of its values that a figure's control leaves alone."""
    values = (f"{name} {as_text(getattr(setting, name))}" for name in ("size", *names))
    return ", ".join([f"tensor {TENSOR + 1} of the overlapping peaks", *values])


def explore_link(setting: Setting, **others: object) -> str:
    values = {name: getattr(setting, name) for name in ("family", "size", "noise", "cosine", "spread")}
    return "?" + urlencode({name: as_text(value) for name, value in (values | {"tensor": TENSOR + 1} | others).items()})


def terms(weights: Array, factors: Array) -> list[Array]:
    return [compose(list(factors[:, :, [term]]), weight) for term, weight in enumerate(weights)]


def with_positive_peaks(factors: Array) -> Array:
    """Unit vectors by mode, entry and term, each turned so that most of it lies above zero."""
    return (
        factors
        / np.linalg.norm(factors, axis=1, keepdims=True)
        * np.where(factors.sum(axis=1, keepdims=True) < 0, -1, 1)
    )


def true_vectors(true: Array, low: float) -> dict[str, Plot]:
    """A panel for each mode."""
    places, plots = np.arange(1, true.shape[1] + 1), {}
    x, y = Axis("entry", (1, places[-1]), ticks=(), shows="grid"), Axis("value", (low, 0.75), ticks=(), shows="grid")
    for mode, factor in zip(MODES, with_positive_peaks(true)):
        columns = enumerate(zip(factor.T, TONES), 1)
        shapes = [Area(places, curve, tone, f"true term {r}", tag="true", smooth=True) for r, (curve, tone) in columns]
        plots[mode] = Plot(x, y, shapes)
    return plots


def fitted_vectors(factors: Array, held: Sequence[str] = ()) -> dict[str, list[Mark]]:
    places = np.arange(1, factors.shape[1] + 1)
    marks: dict[str, list[Mark]] = {}
    for mode, factor in zip(MODES, with_positive_peaks(factors).round(3)):
        width: Literal["thin", "normal"] = "thin" if mode in held else "normal"
        marks[mode] = [
            Line(places, curve, tone, f"term {r}", tag="fitted", width=width, smooth=True)
            for r, (curve, tone) in enumerate(zip(factor.T, TONES), 1)
        ]
    return marks
