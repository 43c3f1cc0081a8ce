"""A pencil's eigenvalues in the complex plane."""

import numpy as np

from swampwatch.figure.marks import ANY, Dots, Guide, Mark, Tone
from swampwatch.figure.plot import Axis, Plot


def eigenvalues_plot(values: np.ndarray, tone: Tone, setting: str = "") -> Plot:
    middle, reach = float(values.real.mean()), 1.4 * max(0.5, float(np.abs(values - values.real.mean()).max()))
    marks: list[Mark] = [Guide(ANY, 0, "grey", width="thin")]
    marks += [Dots(v.real, v.imag, tone, "an eigenvalue", counted=True) for v in values]
    x = Axis("real part", (middle - reach, middle + reach), ticks=(), shows="grid")
    return Plot(x, Axis("imaginary part", (-reach, reach), ticks=(), shows="grid"), marks, setting)
