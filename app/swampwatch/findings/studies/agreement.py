"""Does agreement cost less than a tenfold tighter δ?"""

from itertools import product

from cp_engine.rules import OFFERED
from cp_engine.rules.window import Window
from cp_engine.store.grid import FIXED_DELTAS
from cp_engine.support.notation import thousands
from swampwatch.figure.plot import Axis
from swampwatch.findings import Answer, clearly_above, share
from swampwatch.findings.samples import FAMILIES, Sample
from swampwatch.findings.series import ALONG, Comparison, by_cost, percent_axis
from swampwatch.findings.tables import Row, StudyTable

POINTS = tuple(FAMILIES)


def measure(family: str, sample: Sample) -> list[Row]:
    choices = [(name, delta) for name in ("window", "agreement") for delta in FIXED_DELTAS]
    rows = sample.decisions(FAMILIES[family], [OFFERED[name].from_dials(d, Window.window) for name, d in choices])
    return [{"family": family, "rule": name, "delta": delta} | row for (name, delta), row in zip(choices, rows)]


def answer(table: StudyTable) -> Answer:
    verdicts, details = [], []
    for family in table.distinct("family"):
        waits = table.one(family=family, rule="agreement", delta=1e-2)
        tight = table.one(family=family, rule="window", delta=1e-3)
        more, less = clearly_above(waits, tight, "sweeps"), clearly_above(tight, waits, "sweeps")
        verdicts.append(f"{'less' if less else 'more' if more else 'about the same'} on {family} tensors")
        details.append(
            f"On {family} tensors, agreement at 10⁻² takes {thousands(waits['sweeps'])} sweeps and is right for "
            f"{share(waits, 'right')}; the window at 10⁻³ takes {thousands(tight['sweeps'])} for "
            f"{share(tight, 'right')}."
        )
    return f"It costs {' and '.join(verdicts)}.", " ".join(details)


def chart(table: StudyTable) -> Comparison:
    cases = product(table.distinct("family"), table.distinct("rule"))
    series = [by_cost(f"{rule}, {family}", table.where(family=family, rule=rule)) for family, rule in cases]
    return Comparison(Axis("sweeps a tensor", (1e3, 1e5), True), percent_axis(), series)


KEY = ALONG
