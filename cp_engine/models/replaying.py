"""Take new samples through the steps that a model's own data went through."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_numbers, quoted
from cp_engine.inputs.observed import check_finite
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.models.aligning import places_of, with_modes_of, with_slices_of
from cp_engine.models.model import Model, Unstated
from cp_engine.preparing.steps import LearnedStep
from cp_engine.readers.label_order import is_sequence, natural
from cp_engine.support.notation import listed

PREPARED = Answer("Take the samples as they are", "prepared", True)
ORDERS = {
    "sorted": Answer("Sort them, as a table's labels were sorted then", "label_order", "sorted"),
    "given": Answer("Keep their order", "label_order", "given"),
}


def as_the_model_saw(
    new: LabelledTensor, model: Model, samples: int, is_prepared: bool, label_order: str | None
) -> LabelledTensor:
    """Return the new samples with the model's modes and slices, and through each of its steps exactly once."""
    steps: Sequence[LearnedStep] = ()
    if not is_prepared and Unstated.STEPS in model.unstated:
        _check_own_steps_can_stand(new, model, samples)
    elif not is_prepared:
        new, steps = _steps_to_take(new, model, samples)
    new = with_modes_of(new, model.slices, samples)
    for learned in steps:
        if learned.before:
            new = with_slices_of(new, learned.before, samples)
        if learned.step.changes_values:
            check_finite(new)
        _check_nothing_is_lacking(learned, new, model, samples)
        new = learned.step.reapply(learned, new, samples)
    if Unstated.ORDER in model.unstated:
        new = _in_the_old_order(new, samples, label_order)
    new = with_slices_of(new, model.slices, samples)
    check_finite(new)
    return new


def _check_nothing_is_lacking(learned: LearnedStep, new: LabelledTensor, model: Model, samples: int) -> None:
    """A sample's own mean or size is taken over all its slices. Without one, it would not be what the model knows."""
    if learned.numbers is None or _learned_from_the_samples(learned, new, model, samples):
        return
    is_missing = np.isnan(new.values)
    for axis in (axis for axis, size in enumerate(learned.numbers.shape) if size == 1 and axis != samples):
        is_absent = np.ravel(is_missing.all(axis=tuple(m for m in range(is_missing.ndim) if m != axis)))
        is_fitted = ~np.isnan(model.factors[axis]).all(axis=1)
        fitted = {*np.array(model.slices.slice_labels(axis))[is_fitted]}
        if lacking := [label for label, absent in zip(new.slice_labels(axis), is_absent) if absent and label in fitted]:
            raise Refusal(
                f"In {new.modes[axis]}, the new samples lack {quoted(lacking)}, which “{learned.step}” takes its "
                "numbers from. Give those values, or fit the model again without them."
            )


def _steps_to_take(new: LabelledTensor, model: Model, samples: int) -> tuple[LabelledTensor, Sequence[LearnedStep]]:
    """Steps that the samples carry already are passed over. One that learned other means or sizes is undone first."""
    theirs, ours = _changes(new.steps, new, model), _changes(model.steps, None, model)
    if theirs != ours[: len(theirs)]:
        had, have = (listed([f"“{each.step}”" for each in steps] or ["no step"]) for steps in (model.steps, new.steps))
        problem = f"The model's data went through {had}, and the new samples through {have}. Give them with no steps."
        raise Question(problem, [PREPARED])
    shared = 0
    for own, old in zip(new.steps, model.steps):
        has_other_numbers = _learned_from_the_samples(own, new, model, samples) and not own.has_numbers_of(old)
        if own.step != old.step or has_other_numbers:
            break
        shared += 1
    unshared = [learned.step for learned in new.steps[shared:]]
    if any(first.changes_values and not second.changes_values for first, second in pairwise(unshared)):
        raise Refusal("The new samples were prepared on their own, and then lost entries. Give them with no steps.")
    for learned in reversed(new.steps[shared:]):
        new = learned.step.undo(learned, new)
    return new, model.steps[shared:]


def _learned_from_the_samples(learned: LearnedStep, new: LabelledTensor, model: Model, samples: int) -> bool:
    """Whether its means or sizes were taken over the samples, so that other samples would give other numbers."""
    mode = getattr(learned.step, "mode", None)
    if learned.numbers is None or mode is None:
        return False
    is_across_its_mode = learned.numbers.shape[new.axis(mode)] == 1
    return is_across_its_mode == (_model_axis(new, mode, model) == samples)


def _changes(steps: Sequence[LearnedStep], new: LabelledTensor | None, model: Model) -> list[object]:
    """Return the steps that change values, each with its mode given as the model's number for it."""
    changes: list[object] = []
    for step in (learned.step for learned in steps if learned.step.changes_values):
        if (mode := getattr(step, "mode", None)) is not None:
            axis = _model_axis(new, mode, model) if new else model.slices.axis(mode)
            step = replace(step, mode=axis)  # type: ignore[type-var]
        changes.append(step)
    return changes


def _model_axis(new: LabelledTensor, mode: int | str, model: Model) -> int | None:
    """None for a lone sample's mode that has no name of the model's."""
    modes = model.slices.modes
    if len(new.modes) == len(modes):
        return places_of(new.modes, modes).index(new.axis(mode))
    name = new.modes[new.axis(mode)]
    return modes.index(name) if name in modes and not name.startswith("mode ") else None


def _check_own_steps_can_stand(new: LabelledTensor, model: Model, samples: int) -> None:
    """Where a file does not say how its data was prepared, the steps that the new samples carry are the answer."""
    if not new.steps:
        raise Question(
            "The model's file does not say how its data was prepared. If it went through steps, such as square roots, "
            "take the same steps on the new samples.",
            [PREPARED],
        )
    for learned in new.steps:
        if _learned_from_the_samples(learned, new, model, samples):
            problem = f"“{learned.step}” took its numbers from the new samples, and the file lacks the old ones'."
            raise Question(f"{problem} Fit and save the model again, unless these are those very samples.", [PREPARED])


def _in_the_old_order(new: LabelledTensor, samples: int, label_order: str | None) -> LabelledTensor:
    """The releases that saved no labels read a table's words in sorted order, and other files in their own."""
    if label_order not in (None, *ORDERS):
        raise Refusal(f"label_order is {label_order!r}. Give 'sorted' or 'given'.")
    for axis, labels in enumerate(new.labels):
        if axis == samples or not labels or label_numbers(labels) is not None or is_sequence(labels):
            continue
        order = np.array(sorted(range(len(labels)), key=[*map(natural, labels)].__getitem__))
        if (np.diff(order) < 0).any() and label_order is None:
            problem = f"The model's file holds no labels, so it does not say in which order it has {new.modes[axis]}."
            raise Question(problem, list(ORDERS.values()))
        if label_order == "sorted":
            new = new.taken(axis, order)
    return new
