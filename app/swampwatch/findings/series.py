"""A few labelled series with intervals: the chart that most studies need."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from cp_engine.support.notation import power
from swampwatch.figure.marks import SERIES, Dots, Label, Line, Mark, Value
from swampwatch.figure.plot import Axis, Key, Plot
from swampwatch.findings.tables import Row, StudyTable

BARS = "Bars are 95% intervals."
ALONG = f"Each line runs from δ = 10⁻² on the left to 10⁻⁵. {BARS}"
MIDDLE = "Medians, with bars from the 5th to the 95th percentile."


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[tuple[Value, float, float, float]]
    """x, y, and the low and high ends of y's interval."""
    joined: bool = True
    texts: Sequence[str] = ()
    """The name of each point."""

    @classmethod
    def of(cls, label: str, rows: StudyTable, x: str, y: str, scale: float = 1, joined: bool = True) -> "Series":
        return cls(label, [(r[x], scale * r[y], scale * r[f"{y}_low"], scale * r[f"{y}_high"]) for r in rows], joined)


@dataclass(frozen=True)
class Comparison:
    x: Axis
    y: Axis
    series: Sequence[Series]
    others: Sequence[Mark] = ()
    lies_down: bool = False
    """Whether x is drawn up the side, where long names have room."""

    @property
    def legend(self) -> list[Key]:
        return [Key(*look, one.label) for one, look in zip(self.series, SERIES)]

    def plot(self, setting: str) -> Plot:
        marks: list[Mark] = []
        for place, (one, (tone, shape)) in enumerate(zip(self.series, SERIES)):
            xs, ys = [point[0] for point in one.points], [point[1] for point in one.points]
            dodge, interval = (place, len(self.series)) if self.x.categories else None, f"interval: {one.label}"
            marks += [
                Line([x, x], bounds, tone, interval, tag="intervals", dodge=dodge, width="thin", faint=True)
                for x, _, *bounds in one.points
            ]
            marks.append(
                (Line if one.joined else Dots)(
                    xs, ys, tone, one.label, tag="points", dodge=dodge, shape=shape, texts=one.texts
                )
            )
        if self.lies_down:
            return Plot(
                self.y, replace(self.x, label="case", shows="ticks"), [replace(m, x=m.y, y=m.x) for m in marks], setting
            )
        return Plot(self.x, self.y, [*marks, *self.others], setting)


def categories(label: str, values: Iterable[Value], write: Callable[..., str] = "{:g}".format) -> Axis:
    return Axis.of(label, {value: write(value) for value in values})


def names(rows: Iterable[Row], name: str, x: str) -> list[Mark]:
    """Beside points whose y is the per cent right, in turn above and below."""
    ordered = enumerate(sorted(rows, key=lambda row: row[x]))
    return [Label(r[x], 100 * r["right"], text=r[name], side="below" if n % 2 else "above") for n, r in ordered]


def percent_axis(label: str = "rank right, %") -> Axis:
    return Axis(label, (-4, 112), ticks=range(0, 101, 25))


def by_cost(label: str, rows: StudyTable, joined: bool = True) -> Series:
    texts = [f"{label}, δ = {power(row['delta'])}" if row["delta"] else row["rule"] for row in rows]
    return replace(Series.of(label, rows, "sweeps", "right", 100, joined), texts=texts)
