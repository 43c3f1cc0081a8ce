"""The few kinds of layer that every chart is made of, each with the function that fills it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from bokeh.models import Axis, CustomJSHover, CustomJSTickFormatter, FixedTicker, HoverTool, Plot

Columns = dict[str, list[Any]]
Legend = list[tuple[str, str, str]]
"""Colour, symbol and meaning."""
Note = tuple[float, float, str, str, str]
"""x, y, text, and the text's side that touches the point: horizontal, then vertical."""

# Distinct under the common kinds of colour blindness, on white and on near-black.
BLUE, ORANGE, GREEN, PURPLE, GREY, GOLD = "#2a82c4", "#d95f0e", "#12966f", "#b667a4", "#7d8792", "#a98600"
CLEAR = "#00000000"
LOWEST = 1e-16
"""Errors are drawn no lower, since a log axis has no zero."""
LOOKS = (
    (BLUE, "circle", "●"), (ORANGE, "square", "■"), (GREEN, "triangle", "▲"), (PURPLE, "diamond", "◆"),
    (GREY, "inverted_triangle", "▼"), (GOLD, "star", "★"),
)  # fmt: skip
"""Colour, marker and legend symbol for each of several series."""


def _holoviews() -> Any:
    """Imported only to draw: a server that has its drawings never needs it."""
    import holoviews
    import holoviews.plotting.bokeh  # registers the backend

    return holoviews


def _named(element: Any, name: str, **options: Any) -> Any:
    """The element holds two unlike samples, since HoloViews turns a constant column into a fixed style."""

    def hook(plot: Any, element: Any) -> None:
        source = plot.handles["source"]
        source.name, source.data = name, {column: [] for column in source.data}
        plot.handles["glyph_renderer"].name = f"{name}-layer"

    return element.opts(hooks=[hook], show_legend=False, backend="bokeh", **options)


def lines(name: str, **style: Any) -> Any:
    element = _holoviews().Contours(
        [{"x": [1, 2], "y": [1, 2], "color": colour} for colour in (BLUE, GREY)], vdims="color"
    )
    return _named(element, name, color="color", line_join="round", **style)


def line_data(rows: Iterable[tuple[Any, Any, str, str]]) -> Columns:
    """Rows of x values, y values, colour and hover label."""
    xs, ys, colours, labels = _columns(rows, 4)
    return {"xs": [*map(rounded, xs)], "ys": [*map(rounded, ys)], "color": colours, "label": labels}


def marks(name: str, size: int = 12, **style: Any) -> Any:
    samples = [(1, 1, BLUE, BLUE, "circle"), (2, 2, GREY, GREY, "square")]
    element = _holoviews().Scatter(samples, vdims=["y", "line_color", "fill_color", "marker"])
    mapped = {option: option for option in ("line_color", "fill_color", "marker")}
    return _named(element, name, size=size, line_width=1.75, **mapped, **style)


def mark_data(rows: Iterable[tuple[float, float, str, str, bool, str]]) -> Columns:
    """Rows of x, y, colour, marker shape, whether it is filled, and hover label."""
    x, y, colours, shapes, filled, labels = _columns(rows, 6)
    fills = [colour if solid else CLEAR for colour, solid in zip(colours, filled)]
    return {
        "x": rounded(x),
        "y": rounded(y),
        "line_color": colours,
        "fill_color": fills,
        "marker": shapes,
        "label": labels,
    }


def notes(name: str) -> Any:
    element = _holoviews().Labels(
        [(1, 1, "a", "left", "top"), (2, 2, "b", "right", "bottom")], vdims=["text", "text_align", "text_baseline"]
    )
    return _named(element, name, text_align="text_align", text_baseline="text_baseline", text_font_size="13px")


def note_data(rows: Iterable[Note]) -> Columns:
    x, y, texts, aligns, baselines = _columns(rows, 5)
    return {"x": rounded(x), "y": rounded(y), "text": texts, "text_align": aligns, "text_baseline": baselines}


def chart(
    name: str,
    layers: Sequence[Any],
    x: str,
    y: str,
    log: str = "xy",
    hover: Sequence[str] = (),
    most_ticks: int = 9,
    **options: Any,
) -> Plot:
    """Render the layers. Frames set the ranges `name-x` and `name-y`; `hover` names the layers with read-outs."""
    overlay = _holoviews().Overlay(layers).opts(
        logx="x" in log, logy="y" in log, xlabel=x, ylabel=y, xlim=(1, 10), ylim=(1, 10), responsive=True,
        show_grid=True, show_legend=False, toolbar=None, default_tools=[], title="", backend="bokeh", **options,
    )  # fmt: skip
    plot = _holoviews().render(overlay, backend="bokeh")
    plot.update(
        name=name, tags=[x, y],
        sizing_mode="stretch_both", tools=[], background_fill_color=None, border_fill_color=None,
        outline_line_color=None, output_backend="canvas", min_border_right=14, min_border_top=8,
    )  # fmt: skip
    plot.x_range.name, plot.y_range.name = f"{name}-x", f"{name}-y"
    for axis in plot.axis:
        axis.update(axis_label_text_font_style="normal", minor_tick_line_color=None)
        axis.update(axis_label_text_font_size="13px", major_label_text_font_size="12px")
    for side, axis in zip("xy", plot.axis):
        if side in log:  # the page's script picks the ticks, since Bokeh's turn linear over a short range
            axis.ticker = FixedTicker(name=f"{name}-{side}-ticks", tags=[most_ticks])
    plot.xaxis.formatter = CustomJSTickFormatter(code="return Swampwatch.number(tick, 5)")
    plot.yaxis.formatter = CustomJSTickFormatter(code="return Swampwatch.number(tick)")
    if hover:
        readable = CustomJSHover(code="return Swampwatch.number(value, Number(format))")
        plot.add_tools(
            HoverTool(
                renderers=[plot.select_one({"name": f"{layer}-layer"}) for layer in hover],
                tooltips=f'<div style="color:#1c232b"><b>@label</b><br>{x}: $snap_x{{5}}<br>{y}: $snap_y{{3}}</div>',
                formatters={"$snap_x": readable, "$snap_y": readable},
                line_policy="nearest",
                limit=1,
            )
        )
    return plot


def label_ticks(axis: Axis, labels: dict[float, str]) -> None:
    axis.ticker, axis.major_label_overrides = list(labels), labels


def shrink(plot: Plot, x_ticks: Sequence[float], y_ticks: Sequence[float] | None) -> None:
    """Make a small multiple, whose title is in the page. All keep one left margin, so that they line up."""
    plot.update(min_border_left=38, min_border_right=4, min_border_top=4, min_border_bottom=4)
    for axis, ticks in zip(plot.axis, (x_ticks, y_ticks)):
        axis.update(axis_label=None, major_label_text_font_size="10px", major_tick_out=2, major_label_standoff=2)
        if ticks is None:
            axis.ticker.desired_num_ticks = 3
        else:
            axis.ticker = FixedTicker(ticks=list(ticks))
    for grid, axis in zip(plot.grid, plot.axis):
        grid.ticker = axis.ticker


def rounded(values: Any) -> list[float | None]:
    """Five significant digits, which is all that a chart can show. None breaks a line."""
    return [float(f"{v:.5g}") if v - v == 0 else None for v in np.asarray(values, dtype=float).tolist()]


def _columns(rows: Iterable[tuple[Any, ...]], count: int) -> list[list[Any]]:
    return [list(column) for column in zip(*rows)] or [[] for _ in range(count)]
