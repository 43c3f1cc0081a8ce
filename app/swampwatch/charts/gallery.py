"""One run's trace columns in a stack of small charts, four stacks side by side on linked axes."""

from typing import Any

import numpy as np
from bokeh.models import CrosshairTool, Plot, Span

from cp_engine.deadline import Deadline
from cp_engine.gallery import CAP, Gallery
from swampwatch.charts import layers
from swampwatch.charts.layers import BLUE, GREY, LOWEST, ORANGE
from swampwatch.charts.opinion import opinion_layers

SLOTS = range(4)
ROWS = {
    "error": ("error by sweep", (LOWEST / 10, 10), (1, 1e-8, 1e-16)),
    "term": ("largest term ÷ tensor", (0.3, 30), (1, 10)),
    "elasticity": ("elasticity", (-1.1, 1.6), (-1, 0, 1)),
    "cosine": ("triple cosine", (-1.15, 1.15), (-1, 0, 1)),
    "condition": ("conditioning", (0.5, 1e9), (1, 1e4, 1e8)),
}
"""Label, range and ticks."""


def gallery_charts() -> dict[str, Plot]:
    charts: dict[str, Plot] = {}
    hover_line = Span(dimension="height", line_color=GREY, line_width=1.5, name="hover-line")
    for row, (label, (low, _), ticks) in ROWS.items():
        for slot in SLOTS:
            name = f"{row}-{slot}"
            parts = [
                layers.lines(f"{name}-guides", line_width=1, line_dash="dashed"),
                layers.lines(f"{name}-line", line_width=2.25),
                layers.marks(f"{name}-marks", size=10),
                *(opinion_layers(name) if row == "error" else ()),
            ]
            plot = charts[name] = layers.chart(name, parts, "sweep", label, "xy" if low > 0 else "x", [f"{name}-line"])
            plot.x_range, plot.y_range = charts["error-0"].x_range, charts[f"{row}-0"].y_range
            plot.hover.mode = "vline"
            plot.add_tools(CrosshairTool(overlay=hover_line))
            layers.shrink(plot, (1, 10, 100, 1000), ticks)
            plot.xaxis.visible = row == "error"
    return charts


def window_stop(gallery: Gallery) -> tuple[int, float]:
    """The point on the drawn curve where δ = 10⁻² stops it."""
    sweep = int(gallery.window_stop)
    return sweep, max(float(np.interp(sweep, gallery.sweeps, gallery.trace.error)), LOWEST)


def gallery_frame(slot: int, gallery: Gallery, test: Deadline) -> dict[str, Any]:
    trace, sweeps, fired = gallery.trace, gallery.sweeps, int(gallery.fired(test)[gallery.shown])
    columns = {
        "error": np.maximum(trace.error, LOWEST),
        "term": trace.largest_term,
        "elasticity": gallery.elasticity(test),
        "cosine": trace.cosine,
        "condition": trace.condition,
    }
    frame: dict[str, Any] = {}
    marks = {
        "error": [(*window_stop(gallery), GREY, "circle", False, "δ = 10⁻² stops")],
        "elasticity": [(fired, test.threshold, ORANGE, "diamond", True, "the test fires")] * bool(fired),
    }
    guides = [([1, CAP], [test.threshold] * 2, GREY, "threshold"), ([test.deadline] * 2, [-9, 9], GREY, "deadline")]
    for row, values in columns.items():
        frame[f"data:{row}-{slot}-line"] = layers.line_data([(sweeps, values, BLUE, gallery.spec.kind.value)])
        frame[f"data:{row}-{slot}-marks"] = layers.mark_data(marks.get(row, []))
        frame[f"range:{row}-0-y"] = list(ROWS[row][1])
    return frame | {f"data:elasticity-{slot}-guides": layers.line_data(guides), "range:error-0-x": [0.9, CAP * 1.1]}
