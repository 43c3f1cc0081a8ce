"""What a file's other variables say of an array: how to fold it, what labels its modes, and whether it is data at all.

Names such as `study.X` or `group/X` are companions only of those with the same beginning.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice, product
from operator import mul

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled, quoted
from cp_engine.inputs.questions import Answer, Question
from cp_engine.readers.offers import NO_ARRAY, Names, Offer, named, refused
from cp_engine.readers.reading import MAX_ORDER, Reading
from cp_engine.support.notation import listed, shape

_COUNTS = ("nsample", "nem", "nex")
"""drEEM's and DOMFluor's sizes, in the order of the modes."""
_EMISSION, _EXCITATION = re.compile(r"em(ax|ission|_|$)"), re.compile(r"ex(ax|citation|_|$)")
_AXIS = re.compile(
    rf"{_EMISSION.pattern}|{_EXCITATION.pattern}|.*(ax$|axis|wave|lambda|time|freq|ppm|mz|depth|year|day)"
)
_NAMES = re.compile(r"name|label|^samples?$|ids?$")
_OF_MODES = re.compile(r"dim(s|names)?$|modes?$|axes$|units?$")
"""Words that there is one of for each mode, and not for each slice."""
_SPECTRAL = ("emission", "excitation")
_FOLDS = {
    "last": Answer("Fold it as NumPy does, last index fastest", "fold", "last"),
    "first": Answer("Fold it as MATLAB and R do, first index fastest", "fold", "first"),
}
_MOST_PLACINGS = 6
_TUCKER_FACTORS = re.compile(r"u\d?|fac(tors?)?(_?\d)?|fact")
_TUCKER = "The file holds a Tucker model and not its data. Save the tensor itself; in MATLAB, `double(full(T))`."


def with_companions(offers: Mapping[str, Offer], reading: Reading, usual_fold: str | None = None) -> dict[str, Offer]:
    """`usual_fold` is the index that runs fastest in the only language that writes this format, if there is one."""
    scopes: dict[str, dict[str, Offer]] = defaultdict(dict)
    for name, offer in offers.items():
        cut = max(name.rfind("."), name.rfind("/")) + 1
        scopes[name[:cut]][name[cut:]] = offer
    found = {}
    for prefix, scope in scopes.items():
        for name, offer in _without_tucker(scope, is_struct=bool(prefix)).items():
            offer = _folded(name, offer, scope, reading.fold or usual_fold)
            is_array = sum(size > 1 for size in offer.shape) > 1
            found[prefix + name] = (
                Offer(offer.shape, partial(_with_axes, offer, scope, reading), offer.claim) if is_array else offer
            )
    return found


def _without_tucker(scope: dict[str, Offer], is_struct: bool) -> dict[str, Offer]:
    cores = [name for name in scope if name.lower() == "core" or (name == "G" and len(scope[name].shape) > 2)]
    factors = [name for name in scope if _TUCKER_FACTORS.fullmatch(name.lower())]
    if not cores or not (factors or (is_struct and cores != ["G"])):
        return scope
    return {name: refused(_TUCKER) if name in (*cores, *factors) else offer for name, offer in scope.items()}


def _folded(name: str, offer: Offer, scope: Mapping[str, Offer], fold: str | None) -> Offer:
    """Any matrix whose rows are as long as a slice is folded. The array that the sizes are meant for must fit them."""
    stated = _stated_sizes(name, scope) if 0 < len(offer.shape) < 3 else None
    if not stated:
        return offer
    (first, *others), givers = stated
    is_meant = name.lower() == "x" or givers[0].lower() == f"dim{name.lower()}"
    count, rest = divmod(math.prod(offer.shape), math.prod(others))
    sizes = (first or count, *others) if is_meant else (count, *others)
    is_unfolding = offer.shape[0] in accumulate((1, *sizes), mul) if is_meant else offer.shape[0] == count > 1
    if not rest and sizes[0] == count and is_unfolding:
        return Offer(sizes, partial(_fold, offer, sizes, givers, fold))
    if not (is_meant and first):
        return offer
    return refused(
        f"“{name}” is {shape(offer.shape)}, which is no unfolding of the {shape(sizes)} in {listed(givers)}. "
        "Give it a row for each slice of the first mode, or save it with all its modes."
    )


def _fold(offer: Offer, sizes: tuple[int, ...], givers: list[str], fold: str | None) -> LabelledTensor:
    if fold is None:
        problem = f"The array is {shape(offer.shape)}, and can be folded to {shape(sizes)} in two ways."
        raise Question(problem, list(_FOLDS.values()))
    values = offer.load().values.reshape(sizes, order="F" if fold == "first" else "C")
    note = f"It was folded from {shape(offer.shape)} by {listed(givers)}, {fold} index fastest."
    tensor = labelled(values).noted(note, alternatives=[other for name, other in _FOLDS.items() if name != fold])
    return replace(tensor, modes=(tensor.modes[0], *_SPECTRAL)) if len(givers) > 1 else tensor


def _stated_sizes(name: str, scope: Mapping[str, Offer]) -> tuple[list[int], list[str]] | None:
    """The size of each mode, with 0 for a first one that is not stated; and the variables that give them."""
    by_name = {
        key.lower(): key for key, offer in scope.items() if offer is not NO_ARRAY and not isinstance(offer, Names)
    }
    for wanted in ([f"dim{name.lower()}"], ["dimx"], _COUNTS, _COUNTS[1:]):
        givers = [
            by_name[key] for key in wanted if key in by_name and math.prod(scope[by_name[key]].shape) <= MAX_ORDER
        ]
        if len(givers) == len(wanted) and name not in givers:
            numbers = np.concatenate([scope[key].load().values.ravel() for key in givers]).tolist()
            if all(size >= 1 and size.is_integer() for size in numbers) and len(numbers) > (
                2 if len(givers) == 1 else 1
            ):
                sizes = [*map(int, numbers)]
                return [0, *sizes] if wanted == _COUNTS[1:] else sizes, givers
    axes = [by_name[key] for key in ("emax", "exax") if key in by_name]
    return ([0, *(math.prod(scope[key].shape) or 1 for key in axes)], axes) if len(axes) == 2 else None


def _with_axes(offer: Offer, scope: Mapping[str, Offer], reading: Reading) -> LabelledTensor:
    """A vector labels a mode if it is named like an axis, rises or falls throughout, and can only be that mode's.

    Words need only be distinct.
    """
    tensor = offer.load()
    vectors = {
        name: other for name, other in scope.items() if math.prod(other.shape) == max(other.shape, default=0) > 1
    }
    if reading.modes and len(reading.modes) == len(tensor.modes):
        wanted = {axis: named(list(vectors), name) for axis, name in enumerate(reading.modes) if name != "-"}
        fitting = {name: [axis] for axis, name in wanted.items() if max(vectors[name].shape) == tensor.shape[axis]}
    else:
        fitting = {name: _axes_for(name, vector, tensor) for name, vector in vectors.items()}
    fitting = _without_rival_names(fitting, vectors)
    claimed = [axes[0] for axes in fitting.values() if len(axes) == 1]
    modes, labels = list(tensor.modes), list(tensor.labels)
    for name, axes in fitting.items():
        if len(axes) == 1 and claimed.count(axes[0]) == 1:
            modes[axes[0]], labels[axes[0]] = name, _texts(vectors[name])
    tensor = replace(tensor, modes=labelled(tensor.values, modes).modes, labels=tuple(labels))
    if not (unplaced := [name for name, axes in fitting.items() if len(axes) > 1]):
        return tensor
    note = f"No mode is labelled by {quoted(unplaced)}, since the file does not say which of several is meant."
    return tensor.noted(note, alternatives=islice(_placings(fitting, len(modes)), _MOST_PLACINGS))


def _axes_for(name: str, vector: Offer, tensor: LabelledTensor) -> list[int]:
    axes = [axis for axis, size in enumerate(tensor.shape) if size == max(vector.shape) and not tensor.labels[axis]]
    if isinstance(vector, Names) and _OF_MODES.match(name.lower()) and vector.shape[0] == len(tensor.modes):
        return []
    if isinstance(vector, Names):
        return axes if axes and len(set(filter(None, vector.texts()))) == vector.shape[0] else []
    if not axes or not _AXIS.match(name.lower()):
        return []
    steps = np.diff(vector.load().values.ravel())
    if not ((steps > 0).all() or (steps < 0).all()):
        return []
    kind = _SPECTRAL[0] if _EMISSION.match(name.lower()) else _SPECTRAL[1] if _EXCITATION.match(name.lower()) else ""
    return [axis for axis in axes if tensor.modes[axis] == kind] or axes


def _without_rival_names(fitting: dict[str, list[int]], vectors: Mapping[str, Offer]) -> dict[str, list[int]]:
    """Other words, such as a remark on each sample, give way to an axis or to words that are called names or labels."""
    others = [name for name in fitting if isinstance(vectors[name], Names) and not _NAMES.search(name.lower())]
    taken = {axes[0] for name, axes in fitting.items() if len(axes) == 1 and name not in others}
    return fitting | {name: [axis for axis in fitting[name] if axis not in taken] for name in others}


def _texts(vector: Offer) -> tuple[str, ...]:
    if isinstance(vector, Names):
        return vector.texts()
    numbers = vector.load().values.ravel()
    return tuple(map(label_text, numbers.astype(np.float32) if _is_single(numbers) else numbers))


def _placings(fitting: dict[str, list[int]], order: int) -> Iterator[Answer]:
    names = [name for name, axes in fitting.items() if axes][:order]
    for axes in product(*(fitting[name] for name in names)):
        if len({*axes}) == len(axes):
            by_axis = dict(sorted(zip(axes, names)))
            title = listed([f"mode {axis + 1} by {name}" for axis, name in by_axis.items()])
            yield Answer(f"Label {title}", "modes", tuple(by_axis.get(axis, "-") for axis in range(order)))


def _is_single(numbers: np.ndarray) -> bool:
    """Whether they were stored in single precision, where 250.1 is 250.100006."""
    return bool(np.abs(numbers).max() < 1e6 and (numbers.astype(np.float32) == numbers).all())
