"""Steps from raw data to a tensor worth fitting. None is ever applied unasked."""

from dataclasses import replace

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.observed import check_finite, check_shape, without_empty_slices
from cp_engine.inputs.questions import Refusal
from cp_engine.preparing.scatter import CutScatter
from cp_engine.preparing.selections import Drop, Keep, MarkDiagonal, MarkEntries, MarkMissing
from cp_engine.preparing.steps import Step
from cp_engine.preparing.transforms import Centre, Log, LogRatio, Scale, Sqrt

STEPS: dict[str, type[Step]] = {
    step.__name__: step
    for step in (Centre, Scale, Sqrt, Log, LogRatio, Drop, Keep, MarkMissing, MarkEntries, MarkDiagonal, CutScatter)
}
"""The steps that a saved model can hold."""


def prepare(tensor: object, *steps: Step) -> LabelledTensor:
    """Take steps of preparation on a tensor, in the order given.

    Parameters
    ----------
    tensor : array_like
        The data. It is not changed.
    *steps : Step
        Such as `Sqrt()`, `Centre(mode)` or `CutScatter()`.

    Returns
    -------
    LabelledTensor
        It has a note for each step, and carries what the steps learned. A model that is fitted to it keeps those, and
        `project` takes them on new samples.

    Examples
    --------
    >>> prepared = cp.prepare([[1.0, 4.0], [9.0, 16.0]], cp.Sqrt(), cp.Centre(0))
    >>> prepared.values.tolist(), prepared.steps
    ([[-1.0, -1.0], [1.0, 1.0]], (Sqrt(), Centre(0)))
    """
    prepared = as_labelled(tensor)
    check_shape(prepared)
    for step in steps:
        if not isinstance(step, Step):
            raise Refusal(f"{step!r} is not a step. Give steps such as Centre(0), Scale(1) or Sqrt(), one by one.")
        if step.changes_values:  # the other steps are how an infinite entry is left out
            check_finite(prepared)
        note, learned = f"{step.described(prepared)}.", step.learn(prepared)
        changed = replace(step.apply(prepared), steps=(*prepared.steps, learned))
        prepared = without_empty_slices(changed.noted(note))
    return prepared
