"""A few labelled series with intervals: the chart that most studies need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from swampwatch.charts import layers
from swampwatch.charts.layers import GREY, LOOKS, Legend, Note
from swampwatch.charts.specs import Axis, Chart


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[tuple[float, float, float, float]]
    """x, y, and the low and high ends of y's interval."""
    joined: bool = True


def series_chart(name: str, x: str, y: str, log: str, ticks: dict[float, str] | None, extras: Sequence[str]) -> Chart:
    """`extras` names which of "lines", "level" and "notes" it has."""
    parts = [
        layers.lines(f"{name}-intervals", line_width=1.5, alpha=0.5),
        layers.marks(f"{name}-points", size=9, hover=True),
    ]
    if "lines" in extras:
        parts.insert(1, layers.lines(f"{name}-lines", line_width=2))
    if "level" in extras:
        parts.insert(0, layers.lines(f"{name}-level", line_width=1.5, line_dash="dashed"))
    if "notes" in extras:
        parts.append(layers.notes(f"{name}-notes"))
    return Chart(name, parts, Axis(x, "x" in log, ticks or "auto"), Axis(y, "y" in log))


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
        f"data:{name}-intervals": layers.line_data(intervals),
        f"data:{name}-points": layers.mark_data(marks),
        f"range:{name}-x": list(x_range),
        f"range:{name}-y": list(y_range),
    }
    if lines:
        frame[f"data:{name}-lines"] = layers.line_data(lines)
    if level:
        frame[f"data:{name}-level"] = layers.line_data([(x_range, [level, level], GREY, "")])
    if notes:
        frame[f"data:{name}-notes"] = layers.note_data(notes)
    return frame, legend
