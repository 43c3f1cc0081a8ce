"""What every fit has in common, whether it comes from a run, a verdict or a file."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any

from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.slices import Labels, Slices
from cp_engine.models import files
from cp_engine.models.contents import VERSION, Contents
from cp_engine.models.misses import Misses
from cp_engine.preparing.steps import LearnedStep
from cp_engine.support.notation import counted, listed, number, shape
from cp_engine.support.summaries import Rows, Summarised
from cp_engine.tensors import Array, Factors, compose


class Unstated(StrEnum):
    """What a file from an earlier release may not say."""

    STEPS = "how its data was prepared"
    ORDER = "the order of its slices"
    CONSTRAINT = "whether it was held non-negative"


@dataclass(frozen=True, eq=False, repr=False)
class Model(Summarised):
    """A sum of rank-one terms, with all that is needed to use it on new samples.

    `fit`, `run`, `diagnose` and `load` each return one.

    Attributes
    ----------
    weights : ndarray
        The size of each term, in the units of the tensor that was fitted.
    factors : list of ndarray
        One (size of the mode, rank) matrix a mode, with unit columns. A slice that was wholly missing has a row of NaN.
    modes, labels : tuple
        The name of each mode, and the labels of its slices or None.
    nonnegative : tuple of int
        The modes in which no loading was allowed below zero.
    steps : tuple
        The steps that prepared its data, each with the means, sizes or marks that it learned.
    data_notes : tuple of str
        What was decided, changed or left out as its data was read and prepared.
    warnings : tuple of str
        Why its terms may not be trusted: they diverge, or the budget ran out. Its file and `project` repeat these.
    diverges : bool
        Whether its terms were followed, and seen to grow without end.
    missing : int
        How many entries the fit left out.
    misses : tuple
        For each mode, how well the slices were fitted, to set beside new ones.
    unstated : tuple
        What its file did not say, if that was saved by an earlier release.

    Examples
    --------
    >>> model = cp.fit(cp.prepare(cp.Peaks().tensor(), cp.Centre(0)), 3)
    >>> model.to_tensor().shape, model.steps
    ((12, 12, 12), (Centre(0),))
    """

    weights: Array
    factors: Factors
    _: KW_ONLY
    modes: tuple[str, ...] = ()
    labels: Labels = ()
    nonnegative: tuple[int, ...] = ()
    steps: tuple[LearnedStep, ...] = ()
    data_notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    diverges: bool = False
    missing: int = 0
    misses: tuple[Misses, ...] = ()
    unstated: tuple[Unstated, ...] = ()

    @property
    def slices(self) -> Slices:
        order = len(self.factors)
        modes = self.modes or tuple(f"mode {number}" for number in range(1, order + 1))
        return Slices(tuple(map(len, self.factors)), modes, self.labels or (None,) * order)

    @staticmethod
    def carried_from(data: LabelledTensor) -> dict[str, Any]:
        """Return the fields that a model takes over from the tensor that it was fitted to."""
        return {"modes": data.modes, "labels": data.labels, "steps": data.steps, "data_notes": data.notes}

    def to_tensor(self) -> Array:
        """Return the sum of the terms."""
        return compose(self.factors, self.weights)

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model to a file that `load` reads.

        Parameters
        ----------
        path : str or path
            Its ending, .npz or .csv, gives the format.
        overwrite : bool, default False
            Whether to replace a file that holds something else. A saved model is always replaced.
        """
        files.save(self.contents(), Path(path), overwrite)

    def contents(self) -> Contents:
        """Return what its file holds."""
        record = {
            "version": VERSION,
            "modes": self.modes,
            "labels": self.slices.labels,
            "nonnegative": self.nonnegative,
            "steps": [learned.record() for learned in self.steps],
            "notes": self.data_notes,
            "warnings": self.warnings,
            "diverges": self.diverges,
            "missing": self.missing,
            "misses": self.misses,
            "unstated": [each.name for each in self.unstated],
        }
        return Contents(self.weights, self.factors, record)

    def summary(self) -> tuple[str, Rows]:
        words = f"A model of {counted(len(self.weights), 'term')} for a {shape(self.slices.shape)} tensor."
        if self.steps:
            words += f" Its steps: {'; '.join(str(learned.step) for learned in self.steps)}."
        if self.unstated:
            words += f" Its file does not say {listed(self.unstated, 'or')}."
        return " ".join([words, *self.warnings]), [
            ["term", "size"],
            *([str(k), number(size, 4)] for k, size in enumerate(self.weights, 1)),
        ]
