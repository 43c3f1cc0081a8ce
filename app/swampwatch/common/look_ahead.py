"""The look-ahead, drawn over error curves: where each stopped fit can really go, and the proven lower bound."""

from collections.abc import Sequence

from cp_engine.support.notation import percent
from cp_engine.tensors import EXACT
from cp_engine.trace import LOWEST
from swampwatch.figure.marks import ANY, Dots, Guide, Line, Mark
from swampwatch.figure.plot import Key

LEGEND = [Key("theory", "inverted_triangle", "where the look-ahead takes a stopped fit")]


def bound_marks(bound: float, labelled: bool = True) -> list[Mark]:
    """A bound at rounding level says nothing, so nothing is drawn."""
    text = f"lower bound: {percent(bound)}" * labelled
    return [Guide(ANY, bound, "theory", "lower bound", tag="bound", text=text)] if bound > EXACT else []


def look_ahead_marks(stops: Sequence[tuple[int, float]], reached: Sequence[float]) -> list[Mark]:
    """A look-ahead is drawn straight down, since its steps are not sweeps."""
    marks: list[Mark] = []
    for (sweep, error), low in zip(stops, (max(each, LOWEST) for each in reached)):
        marks += [
            Line([sweep] * 2, [error, low], "theory", tag="look-ahead", timed=True, width="thin", dashed=True),
            Dots(
                sweep, low, "theory", "Gauss-Newton from a stop", tag="reached", timed=True, shape="inverted_triangle"
            ),
        ]
    return marks
