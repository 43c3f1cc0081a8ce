"""What a file's other variables say of an array: how to fold it, what labels its modes, and whether it is data at all.

Names such as `study.X` or `group/X` are companions only of those with the same beginning.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from cp_engine.inputs.labelled import LabelledTensor, label_text, labelled
from cp_engine.notation import listed, shape
from cp_engine.readers.offers import MAX_ORDER, NO_ARRAY, Offer, refused

_COUNTS = ("nsample", "nem", "nex")
"""drEEM's and DOMFluor's sizes, in the order of the modes."""
_EMISSION, _EXCITATION = re.compile(r"em(ax|ission|_|$)"), re.compile(r"ex(ax|citation|_|$)")
_AXIS = re.compile(
    rf"{_EMISSION.pattern}|{_EXCITATION.pattern}|.*(ax$|axis|wave|lambda|time|freq|ppm|mz|depth|year|day)"
)
_TUCKER_FACTORS = re.compile(r"u\d?|fac(tors?)?(_?\d)?|fact")
_TUCKER = "The file holds a Tucker model and not its data. Save the tensor itself; in MATLAB, `double(full(T))`."


def with_companions(offers: Mapping[str, Offer]) -> dict[str, Offer]:
    scopes: dict[str, dict[str, Offer]] = defaultdict(dict)
    for name, offer in offers.items():
        cut = max(name.rfind("."), name.rfind("/")) + 1
        scopes[name[:cut]][name[cut:]] = offer
    found = {}
    for prefix, scope in scopes.items():
        for name, offer in _without_tucker(scope, is_struct=bool(prefix)).items():
            offer = _folded(name, offer, scope)
            is_array = sum(size > 1 for size in offer.shape) > 1
            found[prefix + name] = Offer(offer.shape, partial(_with_axes, offer, scope)) if is_array else offer
    return found


def _without_tucker(scope: dict[str, Offer], is_struct: bool) -> dict[str, Offer]:
    cores = [name for name in scope if name.lower() == "core" or (name == "G" and len(scope[name].shape) > 2)]
    factors = [name for name in scope if _TUCKER_FACTORS.fullmatch(name.lower())]
    if not cores or not (factors or (is_struct and cores != ["G"])):
        return scope
    return {name: refused(_TUCKER) if name in (*cores, *factors) else offer for name, offer in scope.items()}


def _folded(name: str, offer: Offer, scope: Mapping[str, Offer]) -> Offer:
    by_name = {key.lower(): key for key in scope}
    givers = [f"dim{name.lower()}"] if f"dim{name.lower()}" in by_name else _COUNTS
    if not 0 < len(offer.shape) < 3 or not all(key in by_name for key in givers):
        return offer
    if any(scope[by_name[key]] is NO_ARRAY or math.prod(scope[by_name[key]].shape) > MAX_ORDER for key in givers):
        return offer
    numbers = np.concatenate([scope[by_name[key]].load().values.ravel() for key in givers])
    if len(numbers) < 3 or not ((numbers >= 1) & (numbers == np.round(numbers)) & np.isfinite(numbers)).all():
        return offer
    sizes, source = tuple(map(int, numbers)), listed([by_name[key] for key in givers])
    same_count = math.prod(sizes) == math.prod(offer.shape)
    if same_count and offer.shape[0] in (math.prod(sizes[:count]) for count in range(len(sizes) + 1)):
        note = f"It was folded from {shape(offer.shape)} to the sizes in {source}, first index fastest."
        return Offer(sizes, lambda: labelled(offer.load().values.reshape(sizes, order="F"), notes=[note]))
    if name.lower() != "x" and givers == _COUNTS:
        return offer
    return refused(
        f"“{name}” is {shape(offer.shape)}, which is no unfolding of the {shape(sizes)} in {source}. "
        "Give it a row for each slice of the first mode, or save it with all its modes."
    )


def _with_axes(offer: Offer, scope: Mapping[str, Offer]) -> LabelledTensor:
    """A vector labels a mode if it is named like an axis, rises or falls throughout, and can only be that mode's."""
    tensor, claims = offer.load(), defaultdict(list)
    for name, other in scope.items():
        length = max(other.shape, default=0)
        if not _AXIS.match(name.lower()) or length < 2 or math.prod(other.shape) != length:
            continue
        axes = [axis for axis, size in enumerate(tensor.shape) if size == length]
        if len(axes) > 1 and len(tensor.shape) == 3:  # fluorescence is kept as sample × emission × excitation
            usual = 1 if _EMISSION.match(name.lower()) else 2 if _EXCITATION.match(name.lower()) else None
            axes = [axis for axis in axes if axis == usual]
        if len(axes) == 1:
            steps = np.diff(numbers := other.load().values.ravel())
            if (steps > 0).all() or (steps < 0).all():
                claims[axes[0]].append((name, numbers))
    modes, labels = list(tensor.modes), list(tensor.labels)
    for axis, claimants in claims.items():
        if len(claimants) == 1 and tensor.labels[axis] is None:
            modes[axis], numbers = claimants[0]
            labels[axis] = tuple(map(label_text, numbers.astype(np.float32) if _is_single(numbers) else numbers))
    return labelled(tensor.values, modes, labels, tensor.notes)


def _is_single(numbers: np.ndarray) -> bool:
    """Whether they were stored in single precision, where 250.1 is 250.100006."""
    return bool(np.abs(numbers).max() < 1e6 and (numbers.astype(np.float32) == numbers).all())
