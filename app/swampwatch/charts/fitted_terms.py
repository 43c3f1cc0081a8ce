"""One start's fitted terms over the true ones: at its stop in the upper row, and left running in the lower."""

from functools import lru_cache
from typing import Any

import numpy as np

from cp_engine.experiments.term_films import UNIT, TermFilm
from swampwatch.charts import layers
from swampwatch.charts.layers import BLUE, GREEN, GREY, ORANGE
from swampwatch.charts.specs import Axis, Chart

_ROW = 2 * UNIT
"""From the lower row's zero to the upper's."""
_COLOURS = (BLUE, GREEN, ORANGE)


def fitted_chart() -> Chart:
    parts = [
        layers.lines("fitted-true", line_width=5, alpha=0.55),
        layers.marks("fitted-stopped", 3),
        layers.marks("fitted-running", 3),
    ]
    return Chart("fitted", parts, Axis("term", visible=False), Axis("value", visible=False))


@lru_cache(maxsize=128)
def fitted_frame(film: TermFilm) -> dict[str, Any]:
    """The pieces that no stop changes."""
    places, bars = np.repeat(_places(film), 3).tolist(), []
    for height in (0, _ROW):
        ends = [y for value in film.true.ravel().tolist() for y in (height, height + value, None)]
        bars.append(ends)
    snapshots = [_heights(film, snapshot, 0) for snapshot in range(len(film.sweeps))]
    return {
        "data:fitted-true": {"xs": [places] * 2, "ys": bars, "color": [GREY] * 2, "label": ["true term"] * 2},
        "data:fitted-running": _fitted(film, -1, 0),
        "film:fitted-running": {"sweeps": film.sweeps.tolist(), "y": snapshots},
        "range:fitted-x": [0, len(film.true)],
        "range:fitted-y": [-UNIT, _ROW + UNIT],
    }


def snapshot_at(film: TermFilm, sweep: int) -> int:
    """The snapshot nearest to this sweep, on a log axis."""
    return int(np.abs(np.log(film.sweeps / sweep)).argmin())


def stopped_frame(film: TermFilm, snapshot: int) -> dict[str, Any]:
    return {"data:fitted-stopped": _fitted(film, snapshot, _ROW)}


def _fitted(film: TermFilm, snapshot: int, height: int) -> layers.Columns:
    colours = np.repeat(_COLOURS, film.true.shape[1]).tolist()
    looks = {"line_color": colours, "fill_color": colours, "marker": ["circle"] * len(colours)}
    return {"x": _places(film), "y": _heights(film, snapshot, height), "label": ["fitted"] * len(colours), **looks}


def _heights(film: TermFilm, snapshot: int, height: int) -> list[int | None]:
    """A true term that has no fitted partner gets no dots."""
    terms = film.fitted[..., snapshot].tolist()
    return [height + value if any(term) else None for term in terms for value in term]


def _places(film: TermFilm) -> list[float]:
    """Each term takes one unit of the axis, with a gap between its three vectors."""
    count, entries = film.true.shape
    steps = np.arange(entries) + np.arange(entries) // (entries // 3)
    return (np.arange(count)[:, None] + 0.08 + 0.84 * steps / steps[-1]).round(3).ravel().tolist()
