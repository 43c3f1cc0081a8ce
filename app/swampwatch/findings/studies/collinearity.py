"""Does the collinearity window keep every decision at δ = 10⁻²?"""

from cp_engine.rules.collinearity import CollinearityWindow
from cp_engine.rules.window import Window
from cp_engine.support.notation import number
from swampwatch.findings import Answer, share
from swampwatch.findings.samples import FAMILIES, Sample
from swampwatch.findings.series import BARS, Comparison, Series, categories, percent_axis
from swampwatch.findings.tables import Row, StudyTable

POINTS = tuple(FAMILIES)
_STRICTNESS = (0.0, 1.0, 10.0, 100.0, 1000.0)
"""0 is the plain window test; 1 holds the cosine to the same δ as the error."""


def measure(family: str, sample: Sample) -> list[Row]:
    rules = [CollinearityWindow(1e-2, strictness=s) if s else Window(1e-2) for s in _STRICTNESS]
    rows = sample.decisions(FAMILIES[family], rules)
    return [{"family": family, "strictness": strictness} | row for strictness, row in zip(_STRICTNESS, rows)]


def answer(table: StudyTable) -> Answer:
    plain, same, strictest = (table.one(family="slow", strictness=s) for s in (0, 1, max(table.column("strictness"))))
    return (
        "Yes." if min(table.where(strictness=1).column("kept")) == 1 else "No.",
        f"On slow tensors it names the usual test's rank for {share(same, 'kept')}; the plain window does for "
        f"{share(plain, 'kept')}. Holding the cosine {strictest['strictness']:,.0f} times stiller gives "
        f"{share(strictest, 'kept')}, for {number(strictest['sweeps'] / plain['sweeps'])} times the sweeps.",
    )


def chart(table: StudyTable) -> Comparison:
    label = "how much stiller than the error the cosine must be"
    x = categories(label, table.distinct("strictness"), lambda times: f"{times:,.0f}×" if times else "not read")
    series = [
        Series.of(f"{f} tensors", table.where(family=f), "strictness", "kept", 100) for f in table.distinct("family")
    ]
    return Comparison(x, percent_axis("decisions kept, %"), series)


KEY = BARS
