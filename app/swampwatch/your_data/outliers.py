"""Each slice's leverage against its share of the residual. A click on one shows that slice."""

from cp_engine.checks.outliers import Outliers
from cp_engine.support.notation import number, percent
from swampwatch.figure.marks import ANY, Dots, Guide, Label, Mark
from swampwatch.figure.plot import Axis, Plot
from swampwatch.your_data.loadings import shortened

NAMED = 3
_MOST_POINTS = 1000


def outliers_plot(found: Outliers, shown: int, setting: str) -> Plot:
    """Of very many slices, those that stand out most."""
    x, y, places = found.leverage, found.residual, list(dict.fromkeys([shown, *found.order[:_MOST_POINTS]]))
    right, top = 1.12 * float(x.max()) or 1, 1.15 * float(y.max()) or 1
    texts = [f"{found.labels[at]}: leverage {number(x[at])}, {percent(y[at])} of the residual" for at in places]
    named = list(dict.fromkeys([shown, *found.order[:NAMED]]))
    marks: list[Mark] = [
        Guide(x.mean(), ANY, "grey", width="thin", dashed=True),
        Guide(ANY, y.mean(), "grey", width="thin", dashed=True),
        Dots(
            x[places],
            y[places],
            "grey",
            "slices",
            tag="slices",
            texts=texts,
            hollow=True,
            sets=[{"slice": int(at) + 1} for at in places],
        ),
        Dots(x[shown], y[shown], tag="shown"),
        *(
            Label(x[at], y[at], tag="names", text=text)
            for at, text in zip(named, shortened([found.labels[at] for at in named]))
        ),
    ]
    axes = Axis("leverage", (-0.02 * right, right)), Axis("share of the residual", (-0.03 * top, top))
    return Plot(*axes, marks, setting)
