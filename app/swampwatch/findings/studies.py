"""How each study's table is drawn."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

from cp_engine.experiments.grid import FIXED_DELTAS
from cp_engine.experiments.studies.pencil import NEAR_THE_WALL
from cp_engine.experiments.studies.tables import Table
from cp_engine.notation import percent, power
from cp_engine.rules.deadline import Deadline
from swampwatch.figure.marks import ANY, Guide
from swampwatch.figure.plot import Axis
from swampwatch.findings.series import Comparison, Series, categories, names

_KINDS = {"border rank": "border", "beside a strong term": "beside", "turning": "turning"}


def _percent(label: str = "rank right, %") -> Axis:
    return Axis(label, (-4, 112), ticks=range(0, 101, 25))


def _by_cost(label: str, rows: Table, joined: bool = True) -> Series:
    texts = [f"{label}, δ = {power(row['delta'])}" if row["delta"] else row["rule"] for row in rows]
    return replace(Series.of(label, rows, "sweeps", "right", 100, joined), texts=texts)


def scoreboard(table: Table) -> Comparison:
    series = [Series.of(k, table.where(kind=k), "seconds", "right", 100, False) for k in table.distinct("kind")]
    x = Axis("seconds a tensor", (min(table.column("seconds")) / 2, max(table.column("seconds")) * 2), log=True)
    return Comparison(x, _percent(), series, names(table, "method", "seconds"))


def cost(table: Table) -> Comparison:
    singles = table.where(delta=0)
    series = [
        _by_cost(rule, table.where(rule=rule)) for rule in ("settled", "window", "collinearity", "agreement", "ridge")
    ]
    series.append(_by_cost("the others, as named", singles, joined=False))
    named = [*singles, *(table.one(rule=rule, delta=FIXED_DELTAS[0]) for rule in ("settled", "window"))]
    x = Axis("sweeps spent on a tensor", (min(table.column("sweeps")) / 2, 2e5), log=True)
    return Comparison(x, _percent(), series, names(named, "rule", "sweeps"))


def settled(table: Table) -> Comparison:
    loose, rules = table.where(delta=1e-2), table.distinct("rule")[::-1]
    series = [Series.of(f"{rule} test", loose.where(rule=rule), "case", "ends_short", 100, False) for rule in rules]
    return Comparison(
        categories("", table.distinct("case")[::-1], str), _percent("runs that end too high, %"), series, lies_down=True
    )


def pencil(table: Table) -> Comparison:
    near = table.where(kind=NEAR_THE_WALL)
    series = [
        Series.of(f"{percent(n)} noise" if n else "no noise", near.where(noise=n), "distance", "right", 100)
        for n in near.distinct("noise")
    ]
    return Comparison(Axis("distance from the wall", (0.3, 3e-11), log=True), _percent("side named rightly, %"), series)


def rate(table: Table) -> Comparison:
    predicted = Series("predicted", [(row["cosine"], *[row["predicted"]] * 3) for row in table])
    series = [predicted, Series.of("measured", table, "cosine", "measured", joined=False)]
    return Comparison(
        categories("cosine", table.distinct("cosine")), Axis("sweeps for a tenfold fall", (2, 1e5), True), series
    )


def overshoot(table: Table) -> Comparison:
    series = [
        Series(kind, [(r["delta"], r["excess_high"], r["excess"], r["excess_high"]) for r in table.where(kind=kind)])
        for kind in table.distinct("kind")
    ]
    return Comparison(Axis("δ", (0.2, 5e-7), True), Axis("stopped ÷ reached error", (0.3, 1e13), True), series)


def collinearity(table: Table) -> Comparison:
    label = "how much stiller than the error the cosine must be"
    x = categories(label, table.distinct("strictness"), lambda times: f"{times:,.0f}×" if times else "not read")
    series = [
        Series.of(f"{f} tensors", table.where(family=f), "strictness", "kept", 100) for f in table.distinct("family")
    ]
    return Comparison(x, _percent("decisions kept, %"), series)


def agreement(table: Table) -> Comparison:
    cases = product(table.distinct("family"), table.distinct("rule"))
    series = [_by_cost(f"{rule}, {family}", table.where(family=family, rule=rule)) for family, rule in cases]
    return Comparison(Axis("sweeps a tensor", (1e3, 1e5), True), _percent(), series)


def depth(table: Table) -> Comparison:
    series = [
        Series.of(f"spread {s:g}", table.where(spread=s), "cosine", "safe_delta") for s in table.distinct("spread")
    ]
    y = Axis("δ that spares 19 runs in 20", (min(table.column("safe_delta_low")) / 3, 2), log=True)
    return Comparison(categories("cosine", table.distinct("cosine")), y, series)


def ridge(table: Table) -> Comparison:
    columns = {"runs off the plateau by sweep 1,000": "left_by_1000", "rank right at δ = 10⁻²": "right"}
    series = [Series.of(label, table, "ridge", y, 100) for label, y in columns.items()]
    return Comparison(categories("ridge", table.distinct("ridge"), power), _percent("%"), series)


def windows(table: Table) -> Comparison:
    slow, x = table.where(family="slow"), categories("window, in sweeps", table.distinct("window"))
    series = [Series.of(f"δ = {power(d)}", slow.where(delta=d), "window", "right", 100) for d in FIXED_DELTAS]
    return Comparison(x, _percent("rank right on slow tensors, %"), series)


def overlap(table: Table) -> Comparison:
    cases = Table(row | {"case": row["cosine"] or row["kind"]} for row in table)
    series = [
        Series.of(
            f"size {size}{', 1% noise' * bool(noise)}", cases.where(size=size, noise=noise), "case", "sweep", 1, False
        )
        for size, noise in product(table.distinct("size"), table.distinct("noise"))
    ]
    values = (*_KINDS, *cases.where(kind="slow").distinct("case"))
    x = categories("kind of boundary, or cosine", values, lambda case: str(_KINDS.get(case, case)))
    deadline = Guide(ANY, Deadline.deadline, "grey", text="deadline", side="above", width="thin", dashed=True)
    return Comparison(x, Axis("firing sweep", (15, 4000), True), series, [deadline])


def conditioning(table: Table) -> Comparison:
    series = [Series.of("nearly done", table, "cosine", "done"), Series.of("stalled", table, "cosine", "stalled")]
    return Comparison(categories("cosine", table.distinct("cosine")), Axis("condition number", (1, 1e7), True), series)


_BARS = "Bars are 95% intervals."
_ALONG = f"Each line runs from δ = 10⁻² on the left to 10⁻⁵. {_BARS}"
_MIDDLE = "Medians, with bars from the 5th to the 95th percentile."
FIGURES: dict[str, tuple[Callable[[Table], Comparison], str]] = {
    "cost": (cost, f"Up and to the left is better. {_ALONG} The mixed tensors are floors, plateaus and slow fits."),
    "settled": (
        settled,
        f"Both have δ = 10⁻². Too high is over 1.25 times the lowest error known, however a run ends. {_BARS}",
    ),
    "pencil": (pencil, f"Half of the tensors lie on each side of the wall, so 50% is chance. {_BARS}"),
    "rate": (rate, f"The runs start just off their exact fits. {_MIDDLE}"),
    "scoreboard": (
        scoreboard,
        "Ranks 2 to 5, with noise that is not white, holes, spikes or drift. The ratio rule and TensorLy each take the "
        "best of five starts at every rank.",
    ),
    "overshoot": (overshoot, "The 95th percentile of runs; bars reach down to the median."),
    "collinearity": (collinearity, _BARS),
    "agreement": (agreement, _ALONG),
    "depth": (depth, _BARS),
    "ridge": (ridge, _BARS),
    "windows": (windows, _BARS),
    "overlap": (
        overlap,
        f"{_MIDDLE} Beside: the border-rank tensor plus a strong term. Turning: two slices a rotation apart.",
    ),
    "conditioning": (conditioning, _MIDDLE),
}
"""Each study's picture, and its key."""
FIRST = ("cost", "settled", "pencil", "rate")
"""What works. The others are folded away."""
