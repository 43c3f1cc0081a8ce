"""Samples' matrices, on one grid of labels -> a tensor."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled, quoted
from cp_engine.inputs.questions import Question, Refusal
from cp_engine.readers.keys import ONE_LABEL
from cp_engine.readers.label_order import plain, spelling
from cp_engine.readers.matrices import SampleMatrix
from cp_engine.readers.reading import Reading
from cp_engine.readers.written_numbers import is_number
from cp_engine.support.notation import shape

_MOST_NOTES = 3


def stacked(samples: Iterable[SampleMatrix], reading: Reading) -> LabelledTensor:
    """A file is left out only if it has nothing of the others' grid, as a page of notes or a list of samples has."""
    given, entries = [], 0
    for sample in samples:
        given.append(sample)
        if (entries := entries + len(sample.labels[0]) * len(sample.labels[1])) > reading.limits.entries:
            reading.limits.check_shape((len(given), *max(map(_shape, given), key=np.prod)))
    same = spelling if reading.spellings == "same" else _level
    matrices = [sample for sample in given if min(_shape(sample)) > 1]
    counts = Counter(_grid(sample, same) for sample in matrices)
    orders = Counter(sample.labels for sample in matrices)

    def standing(sample: SampleMatrix) -> tuple[int, bool, int]:
        return counts[_grid(sample, same)], isinstance(sample.matrix, LabelledTensor), orders[sample.labels]

    model = max(matrices, key=standing, default=None)
    found = [sample for sample in given if model and _may_be_a_sample(sample, model)]
    if not model or len(found) < 2:
        raise Refusal(
            "Fewer than two of these hold a matrix of numbers with labels in its first row and column. "
            "Give such a matrix for each sample, or one table alone."
        )
    read = [_matrix(sample) for sample in found]
    for sample in found:
        if _grid(sample, same) != _grid(model, same) or _shape(sample) != _shape(model):
            raise _differing(sample, model, is_alone=max(counts.values()) == 1)
    values = np.stack([_aligned(matrix, model, same) for matrix in read])
    first = _matrix(model)
    modes = [name if labels else "" for name, labels in zip(first.modes, first.labels)]
    notes = list(dict.fromkeys(note for matrix in read for note in matrix.notes))[:_MOST_NOTES]
    if left_out := [sample.name for sample in given if sample not in found]:
        notes.append(f"Left out, as holding no sample's matrix: {quoted(left_out)}.")
    tensor = labelled(values, ["sample", *modes], [[sample.label for sample in found], *first.labels])
    return _past_row_numbers(tensor).noted(*notes, alternatives=[a for matrix in read for a in matrix.alternatives])


def in_file(name: str, refusal: Refusal) -> Refusal:
    if isinstance(refusal, Question):
        return Question(f"In “{name}”: {refusal.problem}", refusal.answers)
    return Refusal(f"In “{name}”: {refusal}")


def _level(label: str) -> str:
    """302.5 and 302.50 are one wavelength."""
    is_decimal = re.fullmatch(r"-?\d+\.\d*([eE][-+]?\d\d?)?", label)
    return f"{Decimal(label).normalize():f}" if is_decimal else plain(label)


def _shape(sample: SampleMatrix) -> tuple[int, ...]:
    return tuple(map(len, sample.labels))


def _grid(sample: SampleMatrix, same: Callable[[str], str]) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(map(same, labels)) for labels in sample.labels)


def _may_be_a_sample(sample: SampleMatrix, model: SampleMatrix) -> bool:
    _, across = sample.labels
    has_numbered_columns = len(across) > 1 and all(map(is_number, across))
    down, across_too = (ours & theirs for ours, theirs in zip(_grid(sample, spelling), _grid(model, spelling)))
    return has_numbered_columns or bool(across_too) or 2 * len(down) > len(model.labels[0])


def _matrix(sample: SampleMatrix) -> LabelledTensor:
    if isinstance(sample.matrix, Refusal):
        raise in_file(sample.name, sample.matrix)
    assert sample.matrix
    return sample.matrix


def _aligned(matrix: LabelledTensor, model: SampleMatrix, same: Callable[[str], str]) -> np.ndarray:
    values = matrix.values
    for axis, labels in enumerate(model.labels):
        if matrix.slice_labels(axis) != labels:
            places = {same(label): place for place, label in enumerate(matrix.slice_labels(axis))}
            if len(places) < len(labels):
                raise Refusal(f"Two of {quoted(labels)} count as one label. Type them the same way in every file.")
            values = values.take([places[same(label)] for label in labels], axis)
    return values


def _differing(sample: SampleMatrix, model: SampleMatrix, is_alone: bool) -> Refusal:
    if _shape(sample) != _shape(model):
        difference = f"it is {shape(_shape(sample))} and not {shape(_shape(model))}"
    else:
        sides = zip(("row", "column"), sample.labels, _grid(model, _level))
        kind, odd = next((kind, text) for kind, labels, known in sides for text in labels if _level(text) not in known)
        difference = f"it has a {kind} labelled “{odd[:40]}”"
    problem = f"The grid of “{sample.name}” differs from that of “{model.name}”: {difference}."
    if _grid(sample, spelling) == _grid(model, spelling) and _shape(sample) == _shape(model):
        return Question(f"{problem} The labels differ only in how they are typed.", [ONE_LABEL])
    remedy = "since those are not read as data" if is_alone else "or take that one out"
    return Refusal(f"{problem} Give all samples the same labels in their first row and column, {remedy}.")


def _past_row_numbers(tensor: LabelledTensor) -> LabelledTensor:
    """Where the rows are only counted, a first column that is the same in every sample holds their true labels."""
    counted, first = tensor.numbers(1), tensor.values[..., 0]
    if not tensor.labels[1] or counted is None or counted[0] not in (0, 1) or (np.diff(counted) != 1).any():
        return tensor
    if is_number(tensor.label(2, 0)) or (first != first[0]).any() or len({*first[0]}) < len(counted):
        return tensor
    labels: Sequence[tuple[str, ...] | None] = (tensor.labels[0], tuple(map(label_text, first[0])), tensor.labels[2])
    return replace(tensor, labels=tuple(labels)).taken(2, np.arange(1, tensor.shape[2]))
