"""One mode's loadings, a line for each term, over the file's own labels."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from cp_engine.notation import number
from swampwatch.charts import layers
from swampwatch.charts.layers import LOOKS, Legend
from swampwatch.charts.specs import Axis, Chart

_MOST_POINTS, _MOST_MARKED = 600, 60


def loadings_chart(name: str) -> Chart:
    parts = [layers.lines(f"{name}-lines", hover=True, line_width=2), layers.marks(f"{name}-points", 6, hover=True)]
    return Chart(name, parts, Axis("slice", ticks="from frame"), Axis("loading"))


def loadings_frame(name: str, factor: np.ndarray, labels: Sequence[str] | None) -> dict[str, Any]:
    size = len(factor)
    texts = labels or [f"{place:,}" for place in range(1, size + 1)]
    drawn = np.arange(0, size, -(-size // _MOST_POINTS))
    lines, marks = [], []
    for term, (column, (colour, shape, _)) in enumerate(zip(factor.T, cycle(LOOKS)), 1):
        lines.append((drawn + 1, column[drawn], colour, f"term {term}"))
        if size <= _MOST_MARKED:
            marks += [
                (i + 1, y, colour, shape, term <= len(LOOKS), f"term {term}, {texts[i]}") for i, y in enumerate(column)
            ]
    low, high = min(0.0, float(factor.min())), max(0.0, float(factor.max()))
    room = max(3, 36 // (2 + min(12, max(map(len, texts)))))
    return {
        f"data:{name}-lines": layers.line_data(lines),
        f"data:{name}-points": layers.mark_data(marks),
        f"labels:{name}": {str(i + 1): _short(texts[i]) for i in range(0, size, -(-size // room))},
        f"range:{name}-x": [1 - 0.04 * size, 1.04 * size],
        f"range:{name}-y": [low - 0.05 * (high - low), high + 0.05 * (high - low)],
    }


def loadings_legend(weights: np.ndarray) -> Legend:
    looks = enumerate(zip(weights.tolist(), cycle(LOOKS)), 1)
    return [(colour, symbol, f"term {term}, size {number(weight, 3)}") for term, (weight, (colour, _, symbol)) in looks]


def _short(text: str) -> str:
    return text if len(text) <= 12 else f"{text[:11]}…"
