"""Do other window lengths change the answer?"""

from cp_engine.rules.window import Window
from cp_engine.store.grid import FIXED_DELTAS, WINDOWS
from cp_engine.support.notation import percent, power
from swampwatch.findings import Answer, clearly_above, share
from swampwatch.findings.samples import FAMILIES, Sample
from swampwatch.findings.series import BARS, Comparison, Series, categories, percent_axis
from swampwatch.findings.tables import Row, StudyTable

POINTS = tuple(FAMILIES)


def measure(family: str, sample: Sample) -> list[Row]:
    rules = [Window(delta, window) for delta in FIXED_DELTAS for window in WINDOWS]
    rows = sample.decisions(FAMILIES[family], rules)
    return [{"family": family, "delta": rule.delta, "window": rule.window} | row for rule, row in zip(rules, rows)]


def answer(table: StudyTable) -> Answer:
    short, long, tight = (
        table.one(family="slow", delta=delta, window=window) for delta, window in ((1e-2, 2), (1e-2, 100), (1e-3, 10))
    )
    noisy = table.where(family="noisy").column("right")
    alike = not (clearly_above(long, tight, "right") or clearly_above(tight, long, "right"))
    return (
        ("Yes" + ": a longer window acts like a tighter δ" * alike if clearly_above(long, short, "right") else "No")
        + ".",
        f"On slow tensors δ = 10⁻² is right for {share(short, 'right')} with a window of 2 and {share(long, 'right')} "
        f"with 100; δ = 10⁻³ with 10 gives {share(tight, 'right')}. On noisy ones every choice lies between "
        f"{percent(min(noisy))} and {percent(max(noisy))}.",
    )


def chart(table: StudyTable) -> Comparison:
    slow, x = table.where(family="slow"), categories("window, in sweeps", table.distinct("window"))
    series = [Series.of(f"δ = {power(d)}", slow.where(delta=d), "window", "right", 100) for d in FIXED_DELTAS]
    return Comparison(x, percent_axis("rank right on slow tensors, %"), series)


KEY = BARS
