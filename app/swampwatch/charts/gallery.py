"""One run's trace columns in a stack of small charts, four stacks side by side on linked axes."""

from typing import Any

import numpy as np

from cp_engine.experiments.gallery import Gallery
from cp_engine.rules.deadline import Deadline
from cp_engine.trace import DEFAULT_CAP, LOWEST
from swampwatch.charts import layers
from swampwatch.charts.layers import BLUE, GREY, ORANGE
from swampwatch.charts.look_ahead import bound_layers, look_ahead_layers
from swampwatch.charts.specs import Axis, Chart

SLOTS = range(4)
ROWS = {
    "error": ("error by sweep", (LOWEST / 10, 10), (1, 1e-8, 1e-16)),
    "term": ("largest term ÷ tensor", (0.3, 30), (1, 10)),
    "elasticity": ("elasticity", (-1.1, 1.6), (-1, 0, 1)),
    "cosine": ("triple cosine", (-1.15, 1.15), (-1, 0, 1)),
    "condition": ("conditioning", (0.5, 1e9), (1, 1e4, 1e8)),
}
"""Label, range and ticks."""


def gallery_charts() -> list[Chart]:
    return [_small_chart(row, slot) for row in ROWS for slot in SLOTS]


def _small_chart(row: str, slot: int) -> Chart:
    name, (label, (low, _), ticks) = f"{row}-{slot}", ROWS[row]
    parts = [layers.lines(f"{name}-line", hover=True, line_width=2.25)]
    if row == "error":
        parts += [layers.marks(f"{name}-marks", size=10), *look_ahead_layers(name), *bound_layers(name, labelled=False)]
    if row == "elasticity":
        guides = layers.lines(f"{name}-guides", line_width=1, line_dash="dashed")
        parts = [guides, *parts, layers.marks(f"{name}-marks", size=10)]
    x = Axis("sweep", log=True, ticks=(1, 10, 100, 1000), visible=row == "error", shared="sweeps")
    return Chart(name, parts, x, Axis(label, log=low > 0, ticks=ticks, shared=row), small=True, crosshair=True)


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
        "elasticity": [(fired, test.threshold, ORANGE, "diamond", True, "the test fires")] if fired else [],
    }
    guides = [
        ([1, DEFAULT_CAP], [test.threshold] * 2, GREY, "threshold"),
        ([test.deadline] * 2, [-9, 9], GREY, "deadline"),
    ]
    for row, values in columns.items():
        frame[f"data:{row}-{slot}-line"] = layers.line_data([(sweeps, values, BLUE, gallery.spec.kind.value)])
        frame[f"range:{row}"] = list(ROWS[row][1])
    frame |= {f"data:{row}-{slot}-marks": layers.mark_data(rows) for row, rows in marks.items()}
    return frame | {
        f"data:elasticity-{slot}-guides": layers.line_data(guides),
        "range:sweeps": [0.9, DEFAULT_CAP * 1.1],
    }
