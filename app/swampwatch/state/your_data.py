"""The settings of the Your data page."""

import param

from swampwatch.state.base import WindowState, choice

MAX_RANK = 20
EXAMPLES = {
    "spectra": "Spectra with gaps",
    "plateau": "A plateau",
    "swamp": "A swamp",
    "noise": "Pure noise",
    "trace": "An error trace",
}


class DataState(WindowState):
    example = choice("none", "Example", {"none": "none"} | EXAMPLES)
    rank = param.Integer(0, bounds=(0, MAX_RANK + 2), doc="The rank shown; 0 is the one named.")
    max_rank = param.Integer(10, bounds=(1, MAX_RANK), label="Largest rank")
    zoom = param.Boolean(True, label="Fit the axis")

    needing_fits = ("example", "rank", "max_rank", "seed")

    def start_afresh(self) -> None:
        """For other data."""
        self.param.update(example="none", rank=0, sweep=0)
