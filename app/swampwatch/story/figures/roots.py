"""The eigenvalues of a target's two slices, as it crosses the wall."""

import numpy as np

from cp_engine.support.notation import number
from swampwatch.figure.marks import ANY, Dots, Guide
from swampwatch.figure.plot import Axis, Plot
from swampwatch.figure.scene import Position, Scene
from swampwatch.shell.state import as_text
from swampwatch.story.computing.boundary import wall_tensor
from swampwatch.story.figure import Figure

_PRODUCTS = [float(f"{np.sign(step) * (step / 10) ** 2:.2f}") for step in range(-10, 11)]
"""The values of p, at s = 0. The eigenvalues move as its square root, and so in even steps."""


def scene() -> Scene:
    positions = []
    for p in _PRODUCTS:
        first, second = np.moveaxis(wall_tensor(0, p), -1, 0)
        values = np.linalg.eigvals(np.linalg.solve(first, second)).astype(complex)
        if p < 0:
            caption = f"Below the wall, they are real and {number(np.ptp(values.real))} apart. Two terms fit exactly."
        elif p == 0:
            caption = "On the wall, they have met. Two terms come ever closer to the target, and never arrive."
        else:
            caption = "Beyond the wall, they have left the real line. No best fit with two terms exists."
        dots = Dots(values.real, values.imag, "good" if p < 0 else "swamp", "an eigenvalue", size="large")
        positions.append(Position(as_text(p), number(p), caption, {"eigenvalues": [dots]}, facts={"p": p}))
    line = Guide(ANY, 0, "grey", text="the real line", width="thin")
    x, y = (Axis(f"{part} part", (-1.25, 1.25), ticks=(-1, 0, 1)) for part in ("real", "imaginary"))
    return Scene({"eigenvalues": Plot(x, y, [line])}, positions, {"": 2}, "the wall's targets at s = 0")


FIGURE = Figure("Why the eigenvalues mark the wall", (), scene, dial="p", folded=True)
