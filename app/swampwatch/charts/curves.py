"""Error against sweep: solid up to each stop, faint beyond."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from cp_engine.experiments.error_curves import Cut, ErrorCurves, Outcome
from cp_engine.experiments.grid import FIXED_DELTAS
from cp_engine.notation import number, span
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.tool_defaults import TOOL_DEFAULTS
from cp_engine.trace import FAR, LOWEST
from swampwatch.charts import layers
from swampwatch.charts.layers import BLUE, GOLD, GREEN, GREY, ORANGE, PURPLE, Legend, Note
from swampwatch.charts.specs import Axis, Chart, Layer

_TIMED = ["whole", "kept", "stops", "others", "notes", "curves-ahead", "curves-reached"]
"""The layers that playback cuts at its sweep, where a page has them."""
_LOOKS = {
    Outcome.EARLY: (ORANGE, "inverted_triangle", "▼"),
    Outcome.SHORT: (ORANGE, "diamond", "◆"),
    Outcome.SETTLED: (BLUE, "circle", "●"),
    Outcome.UNSTOPPED: (GREY, "square", "□"),
}
_EXTRA_LOOKS = (
    (PURPLE, "diamond", "◇"), (GREEN, "triangle", "△"), (BLUE, "plus", "✚"),
    (ORANGE, "star", "☆"), (GREEN, "circle", "○"), (PURPLE, "x", "✕"),
    (GOLD, "hex", "⬡"), (BLUE, "square", "□"), (ORANGE, "cross", "+"), (GOLD, "inverted_triangle", "▽"),
    (GREY, "asterisk", "✳"),
)  # fmt: skip


NOISE_LAYERS = (layers.lines("levels", line_dash="dashed", line_width=1.5), layers.notes("level-notes"))
PINNED_LAYERS = (layers.lines("pinned", hover=True, line_width=2, line_dash="dashed"), layers.marks("pinned-stops"))
OTHER_RULES_LAYER = layers.marks("others", size=15, hover=True)


def curves_chart(*extra_layers: Layer) -> Chart:
    parts = [
        layers.lines("whole", hover=True, line_width=1.5, alpha=0.7),
        layers.lines("kept", line_width=3),
        *extra_layers,
        layers.marks("stops", hover=True),
        layers.notes("notes"),
    ]
    return Chart("curves", parts, Axis("sweep", log=True), Axis("relative error", log=True))


def other_rules(marks: str, kind: type[Rule], window: int) -> Sequence[Rule]:
    """The rules that the "Also mark" control adds."""
    if marks == "deltas":
        return list(dict.fromkeys(kind.from_dials(delta, window) for delta in FIXED_DELTAS))

    return TOOL_DEFAULTS if marks == "tools" else ()


def runs_frame(runs: ErrorCurves, noise: float = 0, zoom: bool = False, floor: float = 0) -> dict[str, Any]:
    """The pieces that no stopping rule changes."""
    lowest = max(min(end.error for end in runs.cuts(Usual())), LOWEST)
    bottom = 10 ** math.floor(math.log10(min(lowest, noise or 1, floor or 1) / 1.5)) if zoom else LOWEST / 2
    return {
        "data:whole": _whole_lines(runs, GREY),
        "timed": {"last": runs.cap, "sources": _TIMED},
        "range:curves-x": [0.95, runs.cap * 1.15],
        "range:curves-y": [bottom, 1.5 * max(1.0, float(np.nanmax(runs.curves)))],
    }


def noise_frame(noise: float, cap: int) -> dict[str, Any]:
    levels = [noise] if noise else []
    return {
        "data:levels": layers.line_data(([1, cap], [level, level], GREY, "noise level") for level in levels),
        "data:level-notes": layers.note_data((1.05, level, "\nnoise level", "left", "middle") for level in levels),
    }


def others_frame(runs: ErrorCurves, others: Sequence[Rule]) -> dict[str, Any]:
    marks = [
        (*_point(cut), colour, shape, False, f"{other.label}, start {start}")
        for other, (colour, shape, _) in zip(others, cycle(_EXTRA_LOOKS))
        for start, cut in _marked(runs, other)
    ]
    return {"data:others": layers.mark_data(marks)}


def stops_frame(runs: ErrorCurves, rule: Rule, neutral: bool = False) -> dict[str, Any]:
    """The page draws each whole curve solid up to its marker. `neutral` markers pass no judgement."""
    cuts, stops = runs.cuts(rule), []
    for start, cut in enumerate(cuts, 1):
        colour, shape, _ = _EXTRA_LOOKS[0] if neutral else _LOOKS[cut.outcome]
        label = "stopped here" if neutral else f"start {start}: {cut.outcome}"
        stops.append((*_point(cut), colour, shape, cut.outcome is not Outcome.UNSTOPPED, label))
    return {
        "data:stops": layers.mark_data(stops),
        "data:notes": layers.note_data([] if neutral else _story(cuts, runs.cuts(Usual()), runs.cap)),
    }


def pinned_frame(runs: ErrorCurves | None = None, rule: Rule | None = None) -> dict[str, Any]:
    """Earlier curves, kept for comparison. Without runs, nothing is drawn."""
    cuts = runs.cuts(rule) if runs and rule else []
    return {
        "data:pinned": _whole_lines(runs, GOLD, "pinned ") if runs else layers.line_data([]),
        "data:pinned-stops": layers.mark_data((*_point(cut), GOLD, "circle", False, "pinned stop") for cut in cuts),
    }


def _whole_lines(runs: ErrorCurves, colour: str, prefix: str = "") -> layers.Columns:
    lines = enumerate(zip(runs.curves, runs.cuts(Usual())), 1)
    return layers.line_data(
        (*_until(runs.sweeps, curve, end), colour, f"{prefix}start {n}") for n, (curve, end) in lines
    )


def curves_legend(runs: ErrorCurves, rule: Rule, others: Sequence[Rule]) -> Legend:
    shown = {cut.outcome for cut in runs.cuts(rule)}
    legend = [(colour, symbol, str(outcome)) for outcome, (colour, _, symbol) in _LOOKS.items() if outcome in shown]
    for other, (colour, _, symbol) in zip(others, cycle(_EXTRA_LOOKS)):
        sweeps = [cut.sweep for _, cut in _marked(runs, other)]
        when = f"sweep {span(min(sweeps), max(sweeps))}" if sweeps else "never"
        legend.append((colour, symbol, f"{other.label}: {when}"))
    return legend


def _marked(runs: ErrorCurves, rule: Rule) -> list[tuple[int, Cut]]:
    """The starts that the rule stops, or that reach its own cap."""
    cuts = enumerate(runs.cuts(rule), 1)
    return [(start, cut) for start, cut in cuts if cut.outcome is not Outcome.UNSTOPPED or cut.sweep == rule.cap]


def _story(cuts: list[Cut], ends: list[Cut], cap: int) -> list[Note]:
    """Labels on the start that lost the most by stopping."""
    cut, end = max(zip(cuts, ends), key=lambda pair: pair[0].error / max(pair[1].error, LOWEST))
    if cut.outcome is not Outcome.EARLY or cut.error < FAR * end.error:
        return []
    side = "right" if cut.sweep > cap**0.8 else "center"
    stopped = f"stopped here, at {number(cut.error)}"
    stopped = f"{stopped}\n\n" if cut.error < 0.02 else f"\n\n{stopped}"  # curves fall, so above if there is room
    return [
        (*_point(cut), stopped, side, "middle"),
        (*_point(end), f"left running, it reaches {number(end.error, 1)}   ", "right", "middle"),
    ]


def _point(cut: Cut) -> tuple[int, float]:
    return cut.sweep, max(cut.error, LOWEST)


def _until(sweeps: np.ndarray, curve: np.ndarray, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    before, (sweep, error) = np.searchsorted(sweeps, cut.sweep), _point(cut)
    return np.append(sweeps[:before], sweep), np.append(np.maximum(curve[:before], LOWEST), error)
