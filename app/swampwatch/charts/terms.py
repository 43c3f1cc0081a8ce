"""The terms themselves: a bar for each term in a few entries of the tensor. The bars of an entry add up to the fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cp_engine.experiments.snapshots import Snapshots
from swampwatch.charts import layers
from swampwatch.charts.layers import GREY, LOOKS
from swampwatch.charts.specs import Axis, Chart


def terms_chart(name: str, large: bool = False) -> Chart:
    parts = [layers.lines(f"{name}-bars", line_width=9 if large else 4), layers.lines(f"{name}-entries", line_width=2)]
    x, y = Axis("entry", ticks="whole" if large else ()), Axis("value", most_ticks=6 if large else 3)
    return Chart(name, parts, x, y, small=not large)


def terms_reach(films: Sequence[Snapshots]) -> float:
    return 1.1 * max(1.0, *(float(np.abs(film.terms).max()) for film in films))


def terms_frame(name: str, film: Snapshots, reach: float) -> dict[str, Any]:
    places, rank = np.arange(1, len(film.entries) + 1), film.terms.shape[2]

    def bars(still: np.ndarray) -> layers.Columns:
        return layers.line_data(
            (np.repeat(places + 0.2 * (r - (rank - 1) / 2), 3), np.outer(still[:, r], [0, 1, np.nan]).ravel().round(2),
             LOOKS[r][0], f"term {r + 1}")
            for r in range(rank)
        )  # fmt: skip

    entries = [([x - 0.45, x + 0.45], [y, y], GREY, "the tensor") for x, y in zip(places, film.entries)]
    return {
        f"data:{name}-bars": bars(film.terms[-1]),
        f"film:{name}-bars": {"sweeps": film.sweeps.tolist(), "ys": [bars(still)["ys"] for still in film.terms]},
        f"data:{name}-entries": layers.line_data(entries),
        f"range:{name}-x": [0.4, len(places) + 0.6],
        f"range:{name}-y": [-reach, reach],
    }


def no_terms(name: str) -> dict[str, Any]:
    empty = {f"data:{name}-{layer}": layers.line_data([]) for layer in ("bars", "entries")}
    return empty | {f"film:{name}-bars": None, f"range:{name}-x": [0.4, 9.6], f"range:{name}-y": [-1.1, 1.1]}
