"""The Swamps page's link, and the test that it stands for."""

from typing import ClassVar

import param

from cp_engine.rules.deadline import Deadline
from cp_engine.store import grid
from cp_engine.trace import DEFAULT_CAP
from swampwatch.common.endings import Ending
from swampwatch.shell.state import RIDGE_DIAL, SWEEPS_LABEL, Dial, SeededState, as_text, declared
from swampwatch.swamps.plateaus import PAIRS


class SwampsState(SeededState):
    threshold = declared(
        param.Number(0.25, bounds=(0, 100), label="Threshold", doc="Fire above this elasticity…"),
        Dial(grid.THRESHOLDS, as_text),
    )
    window = declared(
        param.Integer(20, bounds=(1, 1000), label="Window", doc="…read over this many sweeps."),
        Dial(grid.ELASTICITY_WINDOWS, SWEEPS_LABEL),
    )
    deadline = declared(
        param.Integer(50, bounds=(1, DEFAULT_CAP), label="Deadline", doc="Firing by then means a swamp."),
        Dial(grid.DEADLINES, "sweep {:,}".format),
    )
    cosine = declared(
        param.Number(0.9, bounds=(0, 0.999), label="Cosine", doc="How alike the substances are."),
        Dial(grid.LEANING_COSINES, as_text),
    )
    spread = declared(
        param.Number(20.0, bounds=(1, 1000), label="Spread", doc="Strongest over faintest."),
        Dial(grid.SPREADS, as_text),
    )
    ridge = declared(param.Number(0.0, bounds=(0, 1), label="Ridge", doc="A penalty on large terms."), RIDGE_DIAL)
    run = param.String(
        "", regex=rf"^(({'|'.join(Ending)})-([1-9]|[12]\d|30))?$", doc="The one run to draw in place of a typical one."
    )
    pair = param.Integer(1, bounds=(1, PAIRS), doc="Which plateau and swamp stand side by side.")
    overfit = declared(param.Boolean(False, label="Noisy floor"), behind_more=True)
    opinion = declared(param.Boolean(False, label="Look ahead"), behind_more=True)
    conditioning = declared(param.Boolean(False, label="Conditioning"), behind_more=True)
    more = param.Boolean(False, label="More")

    behind_more: ClassVar[tuple[str, ...]] = ("seed",)
    """Of the values that it inherits."""

    @property
    def test(self) -> Deadline:
        return Deadline(self.threshold, self.window, self.deadline)
