"""One mode's loadings, a series for each term, over the file's own labels."""

from collections.abc import Sequence
from itertools import cycle
from os.path import commonprefix

import numpy as np

from cp_engine.inputs.labelled import label_numbers
from cp_engine.readers.label_order import is_sequence
from cp_engine.support.notation import number
from swampwatch.figure.marks import SERIES, Dots, Line, Mark, rounded
from swampwatch.figure.plot import Axis, Key, Plot

Labels = Sequence[str] | None

_MOST_POINTS, _MOST_MARKED, _LONGEST_LABEL, _MOST_TICKS = 600, 60, 12, 300
_MOST_SPACED = 100_000


def loadings_plot(
    factor: np.ndarray,
    labels: Labels,
    numbers: np.ndarray | None = None,
    joined: bool = True,
    setting: str = "",
    whole: bool = False,
) -> Plot:
    """A `whole` one has plain lines through every point, and few ticks, for a painter that thins neither."""
    xs, marks = _places(len(factor), numbers), list[Mark]()
    for term, (column, (tone, shape)) in enumerate(zip(factor.T, cycle(SERIES)), 1):
        drawn, name = np.argsort(xs) if whole else _along(xs, column), f"term {term}"
        texts = [f"{name} at {labels[at] if labels else at + 1}: {number(column[at], 3)}" for at in drawn.tolist()]
        if joined:
            dot = shape if len(xs) <= _MOST_MARKED and not whole else None
            marks.append(Line(xs[drawn], column[drawn], tone, name, texts=texts, shape=dot, dashed=term > len(SERIES)))
        else:
            marks.append(
                Dots(
                    xs[drawn],
                    column[drawn],
                    tone,
                    name,
                    texts=texts,
                    shape=shape,
                    size="small",
                    hollow=term > len(SERIES),
                )
            )
    return Plot(*_axes(factor, xs, slice_ticks(xs, labels, 5 if whole else _MOST_TICKS)), marks, setting)


def halves_plot(
    first: np.ndarray, second: np.ndarray, labels: Labels, numbers: np.ndarray | None, setting: str
) -> Plot:
    xs, marks = _places(len(first), numbers), list[Mark]()
    for half, factor in (("first", first), ("second", second)):
        for term, (column, (tone, _)) in enumerate(zip(factor.T, cycle(SERIES)), 1):
            at = _along(xs, np.nan_to_num(column))
            marks.append(Line(xs[at], column[at], tone, f"term {term}, {half} half", tag=half, dashed=factor is second))
    return Plot(*_axes(np.hstack([first, second]), xs, slice_ticks(xs, labels)), marks, setting)


def _places(size: int, numbers: np.ndarray | None) -> np.ndarray:
    """Slices stand at their labels' values, if those are numbers that a chart's five digits can tell apart."""
    is_spaced = numbers is not None and size <= _MOST_SPACED and len({*rounded(numbers)}) == size
    return numbers if numbers is not None and is_spaced else np.arange(1, size + 1)


def _along(xs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The places to draw, from left to right."""
    order = np.argsort(xs)
    return order[outline(values[order])]


def _axes(factor: np.ndarray, xs: np.ndarray, ticks: dict[float, str]) -> tuple[Axis, Axis]:
    low, high = min(0.0, float(np.nanmin(factor))), max(0.0, float(np.nanmax(factor)))
    across, up = 0.06 * float(np.ptp(xs)) or 1.0, 0.05 * (high - low) or 1.0
    x = slice_axis("slice", (xs.min() - across, xs.max() + across), ticks)
    return x, Axis("loading", (low - up, high + up))


def slice_axis(label: str, ends: tuple[float, float], ticks: dict[float, str]) -> Axis:
    texts = [*ticks.values()]
    are_names = label_numbers(texts) is None and not is_sequence(texts)
    return Axis(label, ends, ticks=ticks, shows="ticks", names=are_names)


def outline(values: np.ndarray) -> np.ndarray:
    """The places to draw. Of a long series, they are the lowest and the highest of each stretch, so no peak is lost."""
    if len(values) <= _MOST_POINTS:
        return np.arange(len(values))
    stretches = np.array_split(np.arange(len(values)), _MOST_POINTS // 2)
    extremes = [places[pick(values[places])] for places in stretches for pick in (np.argmin, np.argmax)]
    return np.unique([0, *extremes, len(values) - 1])


def slice_ticks(xs: np.ndarray, labels: Labels, most: int = _MOST_TICKS) -> dict[float, str]:
    """Labels by their place on the axis. The page shows as many as it has room for."""
    places = range(0, len(xs), -(-len(xs) // most))
    texts = shortened([labels[at] if labels else str(at + 1) for at in places])
    return {float(xs[at]): text for at, text in zip(places, texts)}


def loadings_legend(weights: np.ndarray) -> list[Key]:
    looks = enumerate(zip(weights.tolist(), cycle(SERIES)), 1)
    return [Key(*look, f"term {term}, size {number(weight, 3)}", term > len(SERIES)) for term, (weight, look) in looks]


def shortened(texts: list[str]) -> list[str]:
    """Long labels are cut to the part where they begin to differ."""
    if (longest := max(map(len, texts))) <= _LONGEST_LABEL:
        return texts
    shared = len(commonprefix(texts).rstrip("0123456789")) if len(texts) > 1 else 0  # noqa: RUF071
    start = min(shared, longest - _LONGEST_LABEL + 1) if shared > 2 else 0
    cut = [f"…{text[start:]}" if start else text for text in texts]
    short = [text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…" for text in cut]
    if len(set(short)) == len(set(texts)):
        return short
    return [text if len(text) <= _LONGEST_LABEL else f"{text[:5]}…{text[-6:]}" for text in cut]
