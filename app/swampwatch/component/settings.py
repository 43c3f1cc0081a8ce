"""The values of all the pages, as the params of one class.

A page's state class is the one place where its values are declared, and the page is their one judge. So these params
describe a value, with its bounds or options, and check nothing. If they did, `param.update` would stop half way at a
bad value, and a name such as `rank` could not have other bounds on another page.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import param

from cp_engine.constraints import constraint_of, named_modes
from cp_engine.inputs.labelled import LabelledTensor
from swampwatch.shell.page import OPENING, TITLES
from swampwatch.shell.state import FLAGS, State, as_text
from swampwatch.site import page_class
from swampwatch.your_data.state import modes_text

HIDDEN = -1
"""The precedence at which `pn.Param` gives a param no widget."""
_DESCRIBING = ("doc", "label", "bounds", "allow_None")


class _Unchecked:
    __slots__ = ()

    def _validate(self, value: object) -> None:
        pass


class Boolean(_Unchecked, param.Boolean):
    """A flag that the page checks."""


class Integer(_Unchecked, param.Integer):
    """A whole number that the page checks."""


class Number(_Unchecked, param.Number):
    """A number that the page checks."""


class Selector(_Unchecked, param.Selector):
    """An option that the page checks."""


class String(_Unchecked, param.String):
    """A text that the page checks."""


_UNCHECKED = {kind.__name__: kind for kind in (Boolean, Integer, Number, Selector, String)}


def names_on(page: str) -> list[str]:
    """Return the names of one page's values."""
    return [*page_class(page).state_class.defaults()]


def describe(settings: param.Parameterized, page: str) -> None:
    """Give one object's params the bounds and words that they have on this page, and hide the others."""
    declared = page_class(page).state_class.param
    for name in NAMES:
        own = settings.param[name]
        own.precedence = None if name in declared else HIDDEN
        is_redeclared = type(settings).param[name].owner is not Settings
        if name in declared and isinstance(own, type(declared[name])) and not is_redeclared:
            for slot, value in _description(declared[name]).items():
                setattr(own, slot, value)


def check_numbers(page: str, values: Mapping[str, Any]) -> None:
    """Raise ValueError for text in the place of a number. The page would read it, but a watcher would get the text."""
    declared = page_class(page).state_class.param
    for name, value in values.items():
        is_a_number = name in declared and isinstance(declared[name], param.Number)
        if is_a_number and isinstance(value, str) and value != "random":
            raise ValueError(f"{name} cannot be the text “{value[:40]}”: give a number.")


def link_texts(values: Mapping[str, Any], tensor: LabelledTensor | None) -> dict[str, str]:
    """Write values as a link does. The modes of `nonnegative` are those of `tensor`, if there is one."""
    texts = {name: as_text(value.item() if isinstance(value, np.generic) else value) for name, value in values.items()}
    if "nonnegative" in values:
        texts["nonnegative"] = _written_modes(values["nonnegative"], tensor)
    return texts


def python_value(name: str, value: Any) -> Any:
    """Return a page's value as Python gives it. A link counts modes from 1, and Findings holds numbers as text."""
    if isinstance(_PARAMS.get(name), Number) and isinstance(value, str):
        return float(value)
    if name != "nonnegative":
        return value
    if value in FLAGS:
        return FLAGS[value]
    return [int(word) - 1 if word.isdecimal() else word for word in value.removesuffix(",").split(",")]


def _written_modes(nonnegative: object, tensor: LabelledTensor | None) -> str:
    if isinstance(nonnegative, bool | np.bool_):
        return as_text(bool(nonnegative))
    if tensor is not None:
        return modes_text(constraint_of(nonnegative, tensor).modes, len(tensor.modes))
    words = []
    for mode in named_modes(nonnegative):
        if isinstance(mode, int | np.integer) and mode >= 0:
            words.append(f"{mode + 1},")
        elif isinstance(mode, str) and not mode.replace(",", "").isdecimal():
            words.append(f"{mode},")
        else:
            raise ValueError(f"There is no mode {mode!r}. Give True, False, or modes by name or by number from 0.")
    return "".join(words) or "0"


def _description(declared: param.Parameter) -> dict[str, Any]:
    return {slot: getattr(declared, slot) for slot in _DESCRIBING if hasattr(declared, slot)}


def _all_params() -> dict[str, param.Parameter]:
    """A name that several pages share has the type and default that it has on the first of them, Explore.

    It has the options of them all, since a widget whose options change would set the param to the first of them.
    """
    opening = page_class("explore").state_class()
    opening.apply(OPENING)
    states: list[State] = [opening, *(page_class(page).state_class() for page in TITLES)]
    params: dict[str, param.Parameter] = {}
    for state in states:
        for name in state.defaults():
            declared = type(state).param[name]
            if name not in params:
                kind = _UNCHECKED[type(declared).__name__]
                params[name] = kind(default=getattr(state, name), allow_refs=True, **_description(declared))
            if isinstance(own := params[name], Selector) and isinstance(declared, param.Selector):
                own.objects = own.get_range() | declared.get_range()
    params["nonnegative"] = param.Parameter(
        False, allow_refs=True, label="Non-negative terms", doc="True, False, or modes by name or by number from 0."
    )
    params["run"] = param.Parameter(opening.run, allow_refs=True, doc="A number on Explore, and a name on Swamps.")
    return params


_PARAMS = _all_params()
NAMES = tuple(_PARAMS)
Settings: Any = param.parameterized_class("Settings", _PARAMS)
