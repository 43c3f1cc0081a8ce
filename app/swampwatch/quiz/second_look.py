"""What a player sees before the second guess: the terms' sizes, the expected floor and the pencil's eigenvalues."""

import numpy as np

from cp_engine.support.notation import listed, number
from cp_engine.tensors import EXACT
from swampwatch.common.curves import sweep_axis
from swampwatch.common.eigenvalues import eigenvalues_plot
from swampwatch.figure.marks import ANY, SERIES, Guide, Line, Mark
from swampwatch.figure.plot import BLANK, Axis, Plot
from swampwatch.quiz.rounds import QuizRound

_LOOKS_BACK = 5
"""The sizes are read out at the last sweep in view, and at one that is so many times earlier."""


def described(shown: QuizRound, last: float) -> tuple[str, str]:
    """Say in words what the two charts show, and no more than that."""
    sweeps, sizes = shown.sweeps[shown.sweeps <= last], shown.sizes[shown.sweeps <= last]
    earlier = int(np.searchsorted(sweeps, sweeps[-1] / _LOOKS_BACK))
    at = [f"At sweep {sweeps[row]:,} they are {listed([*map(number, sizes[row])])}." for row in (earlier, -1)]
    values = [
        f"{value.real:.3g}" + (f" {'plus' if value.imag > 0 else 'minus'} {abs(value.imag):.2g} i" * bool(value.imag))
        for value in np.sort_complex(shown.pencil.eigenvalues).tolist()
    ]
    eigenvalues = f"The eigenvalues are {listed(values)}." if values else "This data gives no eigenvalues."
    return f"The terms' sizes are in units of the data's. {' '.join(at)}", eigenvalues


def sizes_plot(shown: QuizRound, last: float, setting: str) -> Plot:
    sweeps, sizes = shown.sweeps[shown.sweeps <= last], shown.sizes[shown.sweeps <= last]
    lines = [Line(sweeps, each, SERIES[r][0], f"term {r + 1}", tag="sizes") for r, each in enumerate(sizes.T)]
    y = Axis("size ÷ data", (min(0.5, sizes.min()) / 1.3, 1.3 * max(2, sizes.max())), log=True)
    return Plot(sweep_axis(sweeps[-1]), y, lines, setting)


def floor_marks(shown: QuizRound) -> list[Mark]:
    """A log axis has no place for a floor of zero, so the caption tells of that one."""
    floor = Guide(ANY, shown.floor, "theory", "expected floor", tag="floor", text="the expected floor", dashed=True)
    return [floor] if shown.floor > EXACT else []


def pencil_plot(shown: QuizRound, setting: str) -> Plot:
    """Its dots have one colour whatever they show, since reading them is the player's job."""
    values = np.asarray(shown.pencil.eigenvalues)
    return eigenvalues_plot(values, "ink", setting) if len(values) else BLANK
