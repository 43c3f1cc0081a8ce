"""The one door by which data reaches a model: its modes and labels are matched, and the model's steps are taken."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor, label_numbers
from cp_engine.inputs.observed import check_finite
from cp_engine.inputs.questions import Answer, Question, Refusal
from cp_engine.models.aligning import places_of, with_modes_of
from cp_engine.models.model import Model, Unstated
from cp_engine.models.replaying import replayed
from cp_engine.preparing.steps import PREPARED, LearnedStep
from cp_engine.readers.label_order import is_sequence, natural
from cp_engine.support.notation import listed

ORDERS = {
    "sorted": Answer("Sort them, as a table's labels were sorted then", "label_order", "sorted"),
    "given": Answer("Keep their order", "label_order", "given"),
}


def as_the_model_sees(
    data: object, model: Model, samples: int | None = None, is_prepared: bool = False, label_order: str | None = None
) -> LabelledTensor:
    """Return the data with the model's modes and slices, and through each of its steps exactly once.

    New samples lie along the mode `samples`. With None, they are the model's own, and are matched by label too.
    """
    given = as_labelled(data)
    model, steps = named_after(model, given.modes), list[LearnedStep]()
    if not given.values.size:
        raise Refusal("There are no samples in the data. Give at least one.")
    if is_prepared:
        steps = _last_marks(model)
    elif Unstated.STEPS in model.unstated:
        _check_own_steps_can_stand(given, model, samples)
    else:
        given, steps = _steps_to_take(given, model, samples)
    given = with_modes_of(given, model.slices, samples)
    if Unstated.ORDER in model.unstated:
        given = _in_the_old_order(given, samples, label_order)
    seen = replayed(steps, given, model, samples)
    check_finite(seen)
    labels = list(seen.labels)
    for axis, size in enumerate(seen.shape):
        if not model.slices.labels[axis] and given.shape[axis] == size:  # they were matched by their places
            labels[axis] = given.labels[axis]
    return replace(seen, labels=tuple(labels))


def _last_marks(model: Model) -> list[LearnedStep]:
    """Return the closing steps that only mark entries, as a verdict's do. They are taken even on prepared data."""

    def only_marks(learned: LearnedStep) -> bool:
        return not learned.step.changes_values and bool(learned.before and learned.before.shape == model.slices.shape)

    return [*takewhile(only_marks, reversed(model.steps))][::-1]


def named_after(model: Model, modes: tuple[str, ...]) -> Model:
    """Where a model names no modes, the data's names stand, in their order."""
    return replace(model, modes=modes) if not model.modes and len(modes) == len(model.factors) else model


def _steps_to_take(new: LabelledTensor, model: Model, samples: int | None) -> tuple[LabelledTensor, list[LearnedStep]]:
    """Steps that the samples carry already are passed over. One that learned other means or sizes is undone first."""
    theirs, ours = _changes(new.steps, new, model), _changes(model.steps, None, model)
    if theirs != ours[: len(theirs)]:
        had, have = (listed([f"“{each.step}”" for each in steps] or ["no step"]) for steps in (model.steps, new.steps))
        problem = f"The model's data went through {had}, and the new samples through {have}. Give them with no steps."
        raise Question(problem, [PREPARED])
    shared = 0
    for own, old in zip(new.steps, model.steps):
        if own.step != old.step or _needs_other_numbers(own, old, new, model, samples):
            break
        shared += 1
    unshared = [learned.step for learned in new.steps[shared:]]
    if any(first.changes_values and not second.changes_values for first, second in pairwise(unshared)):
        raise Refusal("The new samples were prepared on their own, and then lost entries. Give them with no steps.")
    for learned in reversed(new.steps[shared:]):
        new = learned.step.undo(learned, new)
    return new, [*model.steps[shared:]]


def _needs_other_numbers(
    own: LearnedStep, old: LearnedStep, new: LabelledTensor, model: Model, samples: int | None
) -> bool:
    """Whether a step that the data carries took means or sizes that the model would not have taken."""
    if own.numbers is None or not own.step.changes_values or own.has_numbers_of(old):
        return False
    if samples is None:
        return old.numbers is not None
    can_be_undone = all(later.step.changes_values for later in new.steps[new.steps.index(own) :])
    return _learned_from_the_samples(own, new, model, samples) or (can_be_undone and new.missing > 0)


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


def _check_own_steps_can_stand(new: LabelledTensor, model: Model, samples: int | None) -> None:
    """Where a file does not say how its data was prepared, the steps that the new samples carry are the answer."""
    if not new.steps:
        raise Question(
            "The model's file does not say how its data was prepared. If it went through steps, such as square roots, "
            "take the same steps on the new samples.",
            [PREPARED],
        )
    for learned in new.steps:
        if samples is not None and _learned_from_the_samples(learned, new, model, samples):
            problem = f"“{learned.step}” took its numbers from the new samples, and the file lacks the old ones'."
            raise Question(f"{problem} Fit and save the model again, unless these are those very samples.", [PREPARED])


def _in_the_old_order(new: LabelledTensor, samples: int | None, label_order: str | None) -> LabelledTensor:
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
