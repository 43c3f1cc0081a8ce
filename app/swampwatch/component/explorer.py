"""The component that users hold: a page's values as params, kept equal to those on show."""

import copy
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import panel as pn
import param

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.observed import check_shape, observed
from cp_engine.readers import Limits
from swampwatch.component.window import Window, check_step
from swampwatch.lessons.moved_steps import migrated
from swampwatch.shell.page import TITLES
from swampwatch.shell.state import as_text
from swampwatch.site import page_class, page_name


class Explorer(pn.viewable.Viewer):
    """One of Swampwatch's pages, in a notebook or in a Panel layout.

    Each value that the page's link may hold is a param. Set one, and the page follows.
    Drag a dial, and the param follows.

    Parameters
    ----------
    page : {"explore", "story", "swamps", "quiz", "findings", "data"}, optional
        By default it is Explore, or Your data if `data` is given, or the page of the `lesson`.
    data : array_like or LabelledTensor, optional
        Anything that `cp_engine.fit` takes. The page works on a copy. Assign to `data` to give it another.
    height : int, default 760
        In pixels. The width is that of the layout.
    **values
        The page's own, such as ``noise=0.01`` or ``embed="wall"``. A bad one raises a ValueError.
        Panel's layout arguments, such as `width` and `margin`, are taken too.

    Attributes
    ----------
    model : Diagnosis or None
        The fit that Your data is showing, with its steps. It is None until that is ready. It can be watched.

    Examples
    --------
    >>> explorer = swampwatch.Explorer(noise=0.01)
    >>> explorer.delta = 1e-4
    >>> explorer.noise, explorer.window
    (0.01, 10)
    >>> explorer.close()
    """

    page = param.String("explore", constant=True, doc="The page whose values the other params are.")
    height = param.Integer(760, bounds=(100, None))
    model = param.Parameter(constant=True, doc="The fit that Your data is showing.")

    def __new__(cls, page: str | None = None, data: object = None, **values: Any) -> "Explorer":
        return super().__new__(_with_params_of(_page_for(page, data, values)))

    def __init__(self, page: str | None = None, data: object = None, height: int = 760, **values: Any) -> None:
        name = _page_for(page, data, values)
        self._names = [*page_class(name).state_class.defaults()]
        layout = {each: values.pop(each) for each in values.keys() & pn.viewable.Layoutable.param.values().keys()}
        values = {each: self._as_declared(each, value) for each, value in values.items()}
        super().__init__(page=name, height=height, **values)
        query = _texts(values) | ({"page": name} if name != "explore" else {})
        self._window = Window(query, None if data is None else _copy_of(data), self._follow)
        self._window.frame.param.update({"sizing_mode": "fixed"} if "width" in layout else {}, **layout)
        self._window.frame.height = self.param.height
        self.param.watch(self._lead, self._names)

    def __setattr__(self, name: str, value: Any) -> None:
        """A name that the page lacks would otherwise be kept, and ignored."""
        if name == "data":
            self._window.take(_copy_of(value))
        elif name.startswith("_") or name in Explorer.param:
            super().__setattr__(name, value)
        else:
            super().__setattr__(name, self._as_declared(name, value))

    def _as_declared(self, name: str, value: Any) -> Any:
        """Return a value in its param's own type, where it is written as a link writes it, such as `more=1`."""
        if name not in self._names:
            hint = "".join(f" Did you mean “{match}”?" for match in get_close_matches(name, self._names, 1))
            raise ValueError(f"This page has no setting “{name}”.{hint} It has: {', '.join(self._names)}.")
        declared, value = type(self).param[name], value.item() if isinstance(value, np.generic) else value
        if isinstance(declared, param.String | param.Selector) and isinstance(value, int | float):
            return as_text(value)
        if isinstance(declared, param.Boolean) and value in (0, 1):
            return bool(value)
        return None if isinstance(declared, param.Number) and value == "random" else value

    def __panel__(self) -> pn.viewable.Viewable:
        return self._window.frame

    def close(self) -> None:
        """End its jobs, and empty its page. The params and `model` keep their last values."""
        self._window.close()

    def _lead(self, *events: param.parameterized.Event) -> None:
        self._window.set(_texts({event.name: event.new for event in events}))

    def _follow(self, values: Mapping[str, Any], model: object) -> None:
        with param.parameterized.batch_call_watchers(self):
            self.param.update({name: value for name, value in values.items() if value != getattr(self, name)})
            if model is not self.model:
                with param.edit_constant(self):
                    self.model = model

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Any:
        """Panel's scripts go into the notebook itself, so that it needs no other host."""
        if not pn.extension._loaded:
            pn.extension(inline=True)
        if pn.config.comms in ("vscode", "ipywidgets") and not find_spec("jupyter_bokeh"):
            raise ImportError('This kind of notebook needs jupyter_bokeh. Install the extra: pip install ".[jupyter]"')
        return super()._repr_mimebundle_(include, exclude)


def _page_for(page: str | None, data: object, values: Mapping[str, Any]) -> str:
    if not isinstance(page, str | None):
        raise ValueError("The first argument names a page. Give a tensor as `data=`.")
    if page is not None and page not in TITLES:
        raise ValueError(f"There is no page “{page}”. Choose from {', '.join(TITLES)}.")
    query = _texts(values) | {"page": page or ("explore" if data is None else "data")}
    check_step(query)
    name = page_name(migrated(query))
    if page not in (None, name):
        raise ValueError(f"That step of the lesson is on the page “{name}”, and not on “{page}”. Leave `page` out.")
    if data is not None and name != "data":
        raise ValueError(f"Only the page “data” takes a tensor, and this is “{name}”. Leave one of the two out.")
    return name


@cache
def _with_params_of(page: str) -> type[Explorer]:
    """The page's state class is the one place where its values are declared."""
    state = page_class(page).state_class
    own = {name: copy.deepcopy(state.param[name]) for name in state.defaults()}
    return type("Explorer", (Explorer,), own | {"__doc__": Explorer.__doc__})


def _texts(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: as_text(value.item() if isinstance(value, np.generic) else value) for name, value in values.items()}


def _copy_of(data: object) -> LabelledTensor:
    tensor = as_labelled(data)
    check_shape(tensor)
    Limits().check_shape(tensor.shape)
    if not np.isinf(tensor.values).any():  # the page offers to mark those as missing
        observed(tensor)
    return copy.deepcopy(tensor)
