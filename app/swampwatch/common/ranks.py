"""The best error at each rank, which is all that the ratio rule sees."""

from collections.abc import Mapping

import numpy as np

from cp_engine.trace import LOWEST
from swampwatch.common.curves import decades, error_axis
from swampwatch.figure.marks import Dots, Line, Mark, Tone
from swampwatch.figure.plot import Axis, Plot

Errors = Mapping[int, float]


def ranks_plot(
    errors: Errors, named: int | None, tone: Tone, setting: str = "", behind: tuple[str, Errors] = ("", {})
) -> Plot:
    """The named rank gets a ring. `behind` is drawn dashed for comparison, and comes with its name."""
    (name, others), ranks = behind, list(errors)
    ours, theirs = (np.maximum([*curve.values()], LOWEST) for curve in (errors, others))
    marks: list[Mark] = [Line(list(others), theirs, "grey", name, tag="behind", dashed=True)] if others else []
    marks.append(Line(ranks, ours, tone, "best start", tag="best", shape="circle"))
    if named in ranks:
        marks.append(Dots(named or 0, ours[ranks.index(named or 0)], tone, tag="named", size="large", hollow=True))
    x = Axis("rank", (min(ranks) - 0.3, max(ranks) + 0.3), ticks={rank: str(rank) for rank in ranks})
    low, high = decades([min(*ours, *theirs, 1) / 1.5, max(*ours, *theirs, 0) * 1.5])
    y = error_axis(low, high, "label")
    return Plot(x, y, marks, setting)
