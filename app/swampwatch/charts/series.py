"""A few labelled series with intervals: the chart that most studies need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bokeh.models import Plot

from swampwatch.charts import layers
from swampwatch.charts.layers import GREY, LOOKS, Legend, Note


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[tuple[float, float, float, float]]
    """x, y, and the low and high ends of y's interval."""
    joined: bool = True


def series_chart(name: str, x: str, y: str, log: str, ticks: dict[float, str] | None = None) -> Plot:
    parts = [
        layers.lines(f"{name}-level", line_width=1.5, line_dash="dashed"),
        layers.lines(f"{name}-intervals", line_width=1.5, alpha=0.5),
        layers.lines(f"{name}-lines", line_width=2),
        layers.marks(f"{name}-points", size=9),
        layers.notes(f"{name}-notes"),
    ]
    plot = layers.chart(name, parts, x, y, log, hover=[f"{name}-points"])
    if ticks:
        layers.label_ticks(plot.xaxis[0], ticks)
    return plot


def series_frame(
    name: str,
    series: Sequence[Series],
    x_range: Sequence[float],
    y_range: Sequence[float],
    notes: Sequence[Note] = (),
    level: float | None = None,
) -> tuple[dict[str, Any], Legend]:
    lines, intervals, marks, legend = [], [], [], []
    for one, (colour, shape, symbol) in zip(series, LOOKS):
        if one.joined:
            lines.append(([p[0] for p in one.points], [p[1] for p in one.points], colour, one.label))
        intervals += [([x, x], [low, high], colour, f"interval: {one.label}") for x, _, low, high in one.points]
        marks += [(x, y, colour, shape, True, one.label) for x, y, *_ in one.points]
        legend.append((colour, symbol, one.label))
    frame = {
        f"data:{name}-level": layers.line_data([(x_range, [level, level], GREY, "")] if level else []),
        f"data:{name}-intervals": layers.line_data(intervals),
        f"data:{name}-lines": layers.line_data(lines),
        f"data:{name}-points": layers.mark_data(marks),
        f"data:{name}-notes": layers.note_data(notes),
        f"range:{name}-x": list(x_range),
        f"range:{name}-y": list(y_range),
    }
    return frame, legend
