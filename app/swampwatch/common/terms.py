"""The terms themselves: their sizes, and a bar for each in a few entries. The bars of an entry add up to the fit."""

from collections.abc import Sequence

import numpy as np

from swampwatch.common.curves import sweep_axis
from swampwatch.common.snapshots import Snapshots
from swampwatch.figure.marks import SERIES, Bars, Dots, Line, Mark
from swampwatch.figure.plot import Axis, Plot


def sizes_plot(film: Snapshots, setting: str) -> Plot:
    lines = [
        Line(film.sweeps, sizes, SERIES[r][0], f"term {r + 1}", tag="sizes") for r, sizes in enumerate(film.sizes.T)
    ]
    y = Axis("size ÷ data", (min(0.5, film.sizes.min()) / 1.3, 1.3 * max(2, film.sizes.max())), log=True)
    return Plot(sweep_axis(film.sweeps[-1]), y, lines, setting)


def terms_reach(films: Sequence[Snapshots]) -> float:
    return 1.1 * max(1.0, *(float(np.abs(film.terms).max()) for film in films))


def terms_plot(film: Snapshots, reach: float, setting: str) -> Plot:
    entries, terms = np.arange(1, len(film.entries) + 1), film.terms.astype(float).round(2).transpose(2, 0, 1)
    marks: list[Mark] = [
        Bars(entries, values[-1], SERIES[r][0], f"term {r + 1}", tag="bars", dodge=(r, len(terms)),
             film=(film.sweeps.tolist(), values.tolist()))
        for r, values in enumerate(terms)
    ]  # fmt: skip
    marks.append(Dots(entries, film.entries, "ink", "the tensor", tag="entries", size="small"))
    x = Axis("entry", (0.4, len(entries) + 0.6), ticks=(), shows="grid")
    return Plot(x, Axis("value", (-reach, reach), shows="ticks"), marks, setting)
