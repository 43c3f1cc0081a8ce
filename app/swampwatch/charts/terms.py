"""The terms themselves: a bar for each term in a few entries of the tensor. The bars of an entry add up to the fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import Plot

from cp_engine.gallery import Gallery
from swampwatch.charts import layers
from swampwatch.charts.layers import GREY, LOOKS


def terms_chart(name: str) -> Plot:
    parts = [layers.lines(f"{name}-bars", line_width=4), layers.lines(f"{name}-entries", line_width=2)]
    plot = layers.chart(name, parts, "entry", "value", log="")
    layers.shrink(plot, (), None)
    return plot


def terms_reach(galleries: Sequence[Gallery]) -> float:
    return 1.1 * max(1.0, *(float(np.abs(gallery.terms).max()) for gallery in galleries))


def terms_frame(name: str, gallery: Gallery, reach: float) -> dict[str, Any]:
    places, rank = np.arange(1, len(gallery.entries) + 1), gallery.spec.rank

    def bars(still: np.ndarray) -> layers.Columns:
        return layers.line_data(
            (np.repeat(places + 0.2 * (r - (rank - 1) / 2), 3), np.outer(still[:, r], [0, 1, np.nan]).ravel().round(2),
             LOOKS[r][0], f"term {r + 1}")
            for r in range(rank)
        )  # fmt: skip

    entries = [([x - 0.45, x + 0.45], [y, y], GREY, "the tensor") for x, y in zip(places, gallery.entries)]
    return {
        f"data:{name}-bars": bars(gallery.terms[-1]),
        f"film:{name}-bars": {"sweeps": gallery.stills.tolist(), "ys": [bars(still)["ys"] for still in gallery.terms]},
        f"data:{name}-entries": layers.line_data(entries),
        f"range:{name}-x": [0.4, len(places) + 0.6],
        f"range:{name}-y": [-reach, reach],
    }
