"""How does a plateau's depth depend on cosine and spread, and can any fixed δ serve?"""

import numpy as np

from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, quantile, rate, spread
from cp_engine.problems import Leaning
from cp_engine.rules.window import Window
from cp_engine.tensors import EXACT
from cp_engine.trace import FAR

POINTS = tuple(Leaning(cosine=c, spread=s) for s in (1.0, 3.0, 10.0, 20.0) for c in (0.5, 0.7, 0.8, 0.9, 0.95, 0.99))


def measure(like: Leaning, sample: Sample) -> list[Row]:
    """`fall` is a run's smallest fall over ten sweeps short of the exact answer: any larger δ stops it there.

    `safe_delta` stops one run in twenty that way. The runs that δ = 10⁻² stops count as plateaus.
    """
    falls, heights, turned = [], [], []
    for trace in sample.runs(like, 3, cap=20_000):
        above = np.where(trace.error > EXACT, Window().measure(trace), np.inf)
        flattest = int(above.argmin())
        falls.append(above[flattest])
        if above[flattest] < 1e-2:
            heights.append(trace.error[flattest])
        if above[flattest] < 1e-2 and trace.excess(flattest + 1) > FAR:
            turned.append(abs(trace.cosine[flattest]) > abs(trace.cosine[-1]))
    fall = np.array(falls)
    row = {"cosine": like.cosine, "spread": like.spread, "tensors": len(fall)}
    row |= {"plateaus": len(heights), "left": len(turned), "more_aligned": sum(turned)}
    row |= (
        quantile("safe_delta", np.minimum(fall, 1), 0.05)
        | spread("fall", fall[fall < 1e-2])
        | spread("height", heights)
    )
    for power in range(2, 7):
        row |= rate(f"stopped_1e-{power}", fall < 10.0**-power)
    return [row]
