"""The sweep at which the deadline test fires, for every start of each kind of run."""

from collections.abc import Sequence
from typing import Any

from cp_engine.experiments.gallery import Gallery, Kind
from cp_engine.rules.deadline import Deadline
from cp_engine.trace import DEFAULT_CAP
from swampwatch.charts import layers
from swampwatch.charts.layers import BLUE, GREY, ORANGE
from swampwatch.charts.specs import Axis, Chart

LEGEND = [
    (BLUE, "●", "hit"),
    (ORANGE, "▼", "false alarm"),
    (GREY, "■", "fires late"),
    (GREY, "○", "never fires (at its last sweep)"),
]


def strip_chart() -> Chart:
    parts = [
        layers.lines("strip-deadline", line_width=2, line_dash="dashed"),
        layers.marks("strip-runs", size=8, hover=True),
        layers.notes("strip-notes"),
    ]
    x = Axis("firing sweep", log=True, most_ticks=4)
    return Chart("strip", parts, x, Axis("row", visible=False), hover_values=False)


def strip_frame(galleries: Sequence[Gallery], test: Deadline) -> dict[str, Any]:
    marks, notes = [], [(test.deadline, 0.72, " deadline", "left", "middle")]
    for row, gallery in enumerate(galleries):
        kind, firings = gallery.spec.kind, gallery.fired(test).tolist()
        notes.append((11, 0.45 - row, kind.value, "left", "middle"))
        for run, (sweep, length) in enumerate(zip(firings, gallery.lengths.tolist())):
            if test.says_boundary(sweep):
                colour, shape = (BLUE, "circle") if kind is Kind.SWAMP else (ORANGE, "inverted_triangle")
            else:
                colour, shape = GREY, "square" if sweep else "circle"
            what = f"fires at sweep {sweep:,}" if sweep else f"never fires in {length:,} sweeps"
            y = 0.3 - row - 0.6 * run / len(firings)
            marks.append((sweep or length, y, colour, shape, bool(sweep), f"{kind} run {run + 1} {what}"))
    return {
        "data:strip-runs": layers.mark_data(marks),
        "data:strip-deadline": layers.line_data([([test.deadline] * 2, [1, -len(galleries)], GREY, "deadline")]),
        "data:strip-notes": layers.note_data(notes),
        "range:strip-x": [min(10, test.window), DEFAULT_CAP * 1.3],
        "range:strip-y": [0.55 - len(galleries), 0.85],
    }
