"""The second opinion, drawn over error curves: where each stopped fit can really go, and the proven floor."""

from collections.abc import Sequence
from typing import Any

from cp_engine.diagnosis import Diagnosis
from cp_engine.notation import number
from cp_engine.opinions import Opinion
from swampwatch.charts import layers
from swampwatch.charts.layers import GREEN, LOWEST, PURPLE, Legend

LEGEND: Legend = [(GREEN, "⇣", "look-ahead"), (PURPLE, "━", "proven floor")]


def opinion_layers(name: str) -> list[Any]:
    return [
        layers.lines(f"{name}-floor", line_width=2),
        layers.lines(f"{name}-ahead", line_width=2, line_dash="dotted"),
        layers.marks(f"{name}-reached", size=11),
        layers.notes(f"{name}-floor-note"),
    ]


def opinion_frame(
    name: str,
    opinion: Opinion | Diagnosis | None = None,
    stops: Sequence[tuple[int, float]] = (),
    reached: Sequence[float] = (),
    cap: int = 0,
    labelled: bool = False,
) -> dict[str, Any]:
    """A look-ahead is drawn straight down, since its steps are not sweeps. Without an opinion, nothing is drawn."""
    drops = [(sweep, max(error, LOWEST), max(low, LOWEST)) for (sweep, error), low in zip(stops, reached)]
    floors = [opinion.error_floor] if opinion else []
    return {
        f"data:{name}-ahead": layers.line_data(([x, x], [top, low], GREEN, "look-ahead") for x, top, low in drops),
        f"data:{name}-reached": layers.mark_data(
            (x, low, GREEN, "inverted_triangle", True, "Gauss-Newton from this stop") for x, _, low in drops
        ),
        f"data:{name}-floor": layers.line_data(
            ([1, cap], [max(f, LOWEST)] * 2, PURPLE, "proven floor") for f in floors
        ),
        f"data:{name}-floor-note": layers.note_data(
            (cap, max(floor, LOWEST), f"proven floor: {number(floor)}", "right", "top" if floor > 1e-14 else "bottom")
            for floor in floors * labelled
        ),
    }
