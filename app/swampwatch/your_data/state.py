"""The settings of the Your data page."""

from collections.abc import Collection

import param

from cp_engine.readers import LabelledTensor
from cp_engine.readers.reading import MAX_ENTRIES, MAX_ORDER
from cp_engine.rules.window import Window
from cp_engine.verdicts.verdict import HIGHEST_RANK
from swampwatch.shell.state import FLAGS, WindowState, as_text, choice

MAX_RANK = HIGHEST_RANK
EXAMPLES = {
    "spectra": "Spectra with gaps",
    "plateau": "A plateau",
    "swamp": "A swamp",
    "noise": "Pure noise",
    "strassen": "Strassen's tensor",
    "border": "The border-rank tensor",
    "trace": "An error trace",
}


def modes_text(modes: Collection[int], order: int) -> str:
    """Write modes as a link gives them. A comma tells the first mode alone from all of them."""
    if len(modes) in (0, order):
        return str(int(bool(modes)))
    return ",".join(str(mode + 1) for mode in sorted(modes)) + "," * (len(modes) == 1)


class DataState(WindowState):
    example = choice("none", "Example", {"none": "none"} | EXAMPLES)
    rank = param.Integer(0, bounds=(0, MAX_RANK + 2), doc="The rank shown; 0 is the one named.")
    max_rank = param.Integer(MAX_RANK, bounds=(1, MAX_RANK), label="Largest rank", doc="No higher rank is named.")
    zoom = param.Boolean(True, label="Fit the axis")

    more = param.Boolean(False, doc="Whether the steps that can be added are on show.")
    nonnegative = param.String(
        "0", regex=r"^[^\n]{1,200}$", label="Non-negative terms", doc="0, 1 for every mode, or a list of modes."
    )
    mode = param.Integer(1, bounds=(1, MAX_ORDER), doc="The mode whose slices are the samples, for the checks.")
    slice = param.Integer(0, bounds=(0, MAX_ENTRIES), doc="The slice shown; 0 is the one with the largest residual.")
    split = param.Boolean(False, doc="Fit the halves even of a large tensor.")
    keep_suspects = param.Boolean(False, doc="Keep the entries that a verdict would take for faults.")

    @property
    def rule(self) -> Window:
        return Window(self.delta, self.window)

    @property
    def rank_limit(self) -> int | None:
        """None at the default, where the scan goes only as far as terms gain."""
        return self.max_rank if self.max_rank < MAX_RANK else None

    def held_modes(self, tensor: LabelledTensor) -> tuple[int, ...]:
        """Or a ValueError that names a mode which the tensor lacks."""
        if (flag := FLAGS.get(self.nonnegative)) is not None:
            return tuple(range(len(tensor.modes) * flag))
        return tuple(sorted({tensor.typed_axis(word) for word in self.nonnegative.removesuffix(",").split(",")}))

    def fit_settings(self) -> dict[str, str]:
        """Those that a result depends on."""
        names = ("example", "rank", "max_rank", "seed", "nonnegative", "mode", "slice", "split", "keep_suspects")
        return {name: as_text(getattr(self, name)) for name in names}

    def start_afresh(self) -> None:
        """Put back the settings that belonged to the data before."""
        self.param.update(example="none", rank=0, sweep=0, nonnegative="0", mode=1, slice=0, split=False)
        self.keep_suspects = False
