"""How does a plateau's depth depend on cosine and spread, and can any fixed δ serve?"""

import numpy as np

from cp_engine.problems import Leaning
from cp_engine.rules.window import Window
from cp_engine.support.notation import percent, power
from cp_engine.tensors import EXACT
from cp_engine.trace import FAR
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer, share
from swampwatch.findings.samples import Sample
from swampwatch.findings.series import BARS, Comparison, Series, categories
from swampwatch.findings.tables import Row, StudyTable, quantile, rate, spread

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
    for decade in range(2, 7):
        row |= rate(f"stopped_1e-{decade}", fall < 10.0**-decade)
    return [row]


def answer(table: StudyTable) -> Answer:
    worst = max(table, key=lambda row: row["stopped_1e-6"])
    even, uneven = (table.one(cosine=0.9, spread=spread) for spread in (1, 20))
    apart, close = (table.one(cosine=cosine, spread=20) for cosine in (0.5, 0.99))
    return (
        f"{'No δ down to 10⁻⁶ serves' if worst['stopped_1e-6_low'] > 0.01 else 'δ = 10⁻⁶ serves'} everywhere.",
        f"To spare 19 runs in 20 at cosine 0.9, δ must be {power(even['safe_delta'], 1)} with equal terms and "
        f"{power(uneven['safe_delta'], 1)} at spread 20. At that spread a plateau lies at an error of "
        f"{percent(apart['height'], 1)} for cosine 0.5 and {percent(close['height'], 1)} for 0.99. At cosine "
        f"{worst['cosine']:g} and spread {worst['spread']:g}, even 10⁻⁶ stops {share(worst, 'stopped_1e-6')} too high.",
    )


def chart(table: StudyTable) -> Comparison:
    series = [
        Series.of(f"spread {s:g}", table.where(spread=s), "cosine", "safe_delta") for s in table.distinct("spread")
    ]
    y = Axis("δ that spares 19 runs in 20", (min(table.column("safe_delta_low")) / 3, 2), log=True)
    return Comparison(categories("cosine", table.distinct("cosine")), y, series)


KEY = BARS
