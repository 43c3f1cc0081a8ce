"""One run's trace columns in a stack of small charts. The stacks stand side by side, on the same axes."""

from collections.abc import Sequence

import numpy as np

from cp_engine.rules.deadline import Deadline
from cp_engine.trace import DEFAULT_CAP, LOWEST
from swampwatch.common.curves import decades
from swampwatch.common.gallery import Gallery
from swampwatch.common.strip import firing
from swampwatch.figure.marks import ANY, Dots, Guide, Line, Mark
from swampwatch.figure.plot import Axis, Plot

ROWS = {
    "error": "error",
    "term": "largest term ÷ data",
    "elasticity": "elasticity",
    "cosine": "triple cosine",
    "condition": "conditioning",
}
_SWEEPS = (0.9, 1.1 * DEFAULT_CAP)


def window_stop(gallery: Gallery) -> tuple[int, float]:
    """The point on the drawn curve where δ = 10⁻² stops it."""
    sweep = int(gallery.window_stop)
    return sweep, max(float(np.interp(sweep, gallery.sweeps, gallery.trace.error)), LOWEST)


def stack(
    gallery: Gallery, beside: Sequence[Gallery], test: Deadline, ahead: Sequence[Mark], lowest: float, setting: str
) -> dict[str, Plot]:
    """By row. `ahead` goes on the error, down to `lowest`. That axis is its own, or a swamp's fall would vanish."""
    trace, traces, fired = gallery.trace, [each.trace for each in beside], int(gallery.fired(test)[gallery.shown])

    def plot(row: str, values: np.ndarray, y_range: Sequence[float], *marks: Mark) -> Plot:
        is_log = y_range[0] > 0
        x = Axis("sweep", _SWEEPS, True, shows="ticks" if row in ("error", "elasticity") else "grid")
        y = Axis(ROWS[row], y_range, is_log, "auto" if is_log else (-1, 0, 1), shows="ticks")
        line = Line(gallery.sweeps, values, "ink", str(gallery.spec.ending), tag="line", timed=True)
        return Plot(x, y, [line, *marks], setting)

    stop = Dots(*window_stop(gallery), "ink", "δ = 10⁻² stops", tag="stop", timed=True, hollow=True)
    tests: list[Mark] = [
        Guide(ANY, test.threshold, "grey", "threshold", tag="test", width="thin", dashed=True),
        Guide(test.deadline, ANY, "grey", "deadline", tag="test", width="thin", dashed=True),
    ]
    if fired:
        tone, shape, _, is_hollow = firing(gallery.spec.ending, fired, test)
        assert shape != "line"
        tests.append(
            Dots(fired, test.threshold, tone, "it fires", tag="fires", timed=True, shape=shape, hollow=is_hollow)
        )
    errors = np.maximum(trace.error, LOWEST)
    terms = decades(float(bound(each.largest_term)) for each in traces for bound in (min, max))
    return {
        "error": plot("error", errors, decades([errors.max(), min(errors.min(), lowest)]), stop, *ahead),
        "term": plot("term", trace.largest_term, terms),
        "elasticity": plot("elasticity", gallery.elasticity(test), (-1.1, 1.6), *tests),
        "cosine": plot("cosine", trace.cosine, (-1.15, 1.15)),
        "condition": plot("condition", trace.condition, decades([1.5, *(each.condition.max() for each in traces)])),
    }
