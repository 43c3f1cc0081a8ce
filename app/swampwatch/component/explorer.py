"""The component that users hold: a page's values as params, kept equal to those on show."""

import copy
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import panel as pn
import param
from panel.util.parameters import get_params_to_inherit
from param.parameterized import Event, _syncing

from cp_engine.inputs.conversion import as_labelled
from cp_engine.inputs.labelled import LabelledTensor
from cp_engine.inputs.observed import check_shape, observed
from cp_engine.readers import Limits
from swampwatch.component.settings import (
    NAMES,
    Selector,
    Settings,
    check_numbers,
    describe,
    link_texts,
    names_on,
    python_value,
)
from swampwatch.component.window import OF_THE_ROOM, Window, check_step
from swampwatch.lessons.moved_steps import migrated
from swampwatch.shell.page import OPENING, TITLES, did_you_mean
from swampwatch.shell.state import as_text
from swampwatch.site import page_name

_OF_THE_PAGE = ("page", "data", "model", *NAMES)
"""The params that are not Panel's, or a subclass's."""
_FIRST = -2
"""A watcher's precedence. References and `param.depends` have -1, and none of them may see a value that is refused."""


class Explorer(Settings, pn.custom.PyComponent):
    """One of Swampwatch's pages, in a notebook or in a Panel layout.

    Each value that the page's link may hold is a param. Set one, and the page follows. Drag a dial, and the param
    follows. Any of them may be given a reference, such as a widget.

    Parameters
    ----------
    page : {"explore", "story", "swamps", "quiz", "findings", "data"}, optional
        By default it is Explore, or Your data if `data` is given, or the page of the `lesson`.
    data : array_like or LabelledTensor, optional
        Anything that `cp_engine.fit` takes. The page works on a copy. If the reader opens a file or an example
        instead, this becomes that tensor.
    height : int, default 760
        In pixels. The width is that of the layout, unless `width` is given.
    **params
        The page's own, such as ``noise=0.01`` or ``embed="wall"``, and those of any Panel component. A value that
        the page refuses raises a ValueError, and none of the page's values changes.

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

    page = Selector(
        default="explore",
        objects={title: name for name, title in TITLES.items()},
        allow_refs=True,
        doc="The page whose values the other params are.",
    )
    data = param.Parameter(allow_refs=True, doc="The tensor that Your data works on.")
    model = param.Parameter(constant=True, doc="The fit that Your data is showing.")

    height = param.Integer(760, bounds=(100, None), allow_None=True)
    min_width = param.Integer(320, bounds=(0, None), allow_None=True)
    margin = pn.viewable.Margin(0)
    sizing_mode = param.Selector(default="stretch_width")

    def __init__(self, page: Any = None, data: object = None, height: Any = None, **params: Any) -> None:
        first = {"page": page, "data": data, "height": height}
        params |= {name: value for name, value in first.items() if value is not None}
        if unknown := [name for name in params if name not in type(self).param]:
            raise ValueError(f"There is no setting “{unknown[0]}”.{did_you_mean(unknown[0], NAMES)}")
        super().__init__(**params)

        # What a subclass has set, by a default of its own or otherwise, counts as given too.
        altered = {name for name in _OF_THE_PAGE if getattr(self, name) is not getattr(Explorer, name)}
        given = {name: getattr(self, name) for name in _OF_THE_PAGE if name in params or name in altered}
        name = _page_for(given)
        check_numbers(name, given)
        self._tensor = None if self.data is None else _copy_of(self.data)
        """The page's own copy of `data`."""
        self._shown: dict[str, str] = {}
        """The page's values as it last gave them, written as in a link."""
        self._reported: list[object] = []
        """The `data` that came from the page, until `_lead` has seen it."""
        texts = link_texts({each: given[each] for each in NAMES if each in given}, self._tensor)
        is_opening = name == "explore" and texts.get("lesson", "none") == "none"
        self._window = Window((OPENING if is_opening else {}) | texts | {"page": name}, self._tensor, self._follow)
        with self._window.lock:
            with param.discard_events(self):  # a subclass is not ready for its watchers yet
                self._window.refresh()
            self.param._watch(self._lead, ["page", "data", *NAMES], onlychanged=False, precedence=_FIRST)
        self._honour_width()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._window.frame

    def clone(self, *objects: Any, **params: Any) -> Self:
        """Return an explorer with the same values and data, which goes its own way from here.

        Parameters
        ----------
        *objects
            Panel allows none.
        **params
            What is to differ. With another page or lesson, only the theme and the projector carry over.

        Returns
        -------
        Explorer
            Of the same class. The steps that a reader has added on Your data stay behind.
        """
        page = params.get("page", "data" if "data" in params else self.page)
        is_elsewhere = page != self.page or params.keys() & {"lesson", "step"}
        values = {name: getattr(self, name) for name in (OF_THE_ROOM if is_elsewhere else names_on(self.page))}
        inherited = {name: value for name, value in get_params_to_inherit(self).items() if name not in _OF_THE_PAGE}
        if page == self.page and "lesson" not in params:
            inherited |= {"lesson": self.lesson, "step": self.step} if self.lesson != "none" else {"page": page}
        if page == "data" and self.example == "none":
            inherited["data"] = self.data
        clone = type(self)(*objects, **(inherited | params))
        if not is_elsewhere and _page_of_step(values | {"page": page}) != page:  # the lesson has left this page
            values = {name: values[name] for name in OF_THE_ROOM}
        clone.param.update({name: value for name, value in values.items() if name not in params})
        return clone

    def close(self) -> None:
        """End its jobs, and empty its page. The params and `model` keep their last values."""
        self._window.close()

    @param.depends("width", watch=True)
    def _honour_width(self) -> None:
        """Panel ignores the width of what stretches."""
        if self.sizing_mode in ("stretch_width", "fixed"):
            self.sizing_mode = "stretch_width" if self.width is None else "fixed"

    def _lead(self, *events: Event) -> None:
        """Hand what Python has set to the page. If that refuses any of it, all goes back to what it was."""
        with self._window.lock:
            values = {event.name: getattr(self, event.name) for event in events}
            if "data" in values and self._reported and self._reported.pop() is self.data:
                del values["data"]
            if all(map(self._is_shown, values)):  # such as the echo of `_follow`, which a batch may hold back
                return
            try:
                self._hand_over(values)
            except Exception:
                with param.discard_events(self):
                    self.param.update({event.name: event.old for event in events})
                raise
            self._window.refresh()

    def _hand_over(self, changed: Mapping[str, Any]) -> None:
        page, tensor = self._page_after(changed), self._tensor
        values = {name: changed[name] for name in NAMES if name in changed}
        check_numbers(page, values)
        if "data" in changed:
            tensor = None if self.data is None else _copy_of(self.data)
            values |= {"nonnegative": self.nonnegative} if page == "data" else {}  # its modes must be the new one's
        self._window.set(page, link_texts(values, tensor))
        if "data" in changed:
            self._tensor = tensor
            self._window.take(tensor)
        self._shown = {name: text for name, text in self._shown.items() if name not in changed}

    def _page_after(self, changed: Mapping[str, Any]) -> str:
        """A tensor or a lesson's step turns to its page, as it does in the constructor."""
        given = {name: changed[name] for name in ("page", "data") if name in changed}
        if self.lesson != "none" and not all(map(self._is_shown, changed.keys() & {"lesson", "step"})):
            is_first = "step" not in changed and not self._is_shown("lesson")
            return _page_for(given | {"lesson": self.lesson, "step": 1 if is_first else self.step})
        return _page_for(given if given.get("data") is not None else {"page": self.page})

    def _is_shown(self, name: str) -> bool:
        """Whether a param holds what the page last said, in whatever way that is written."""
        if name not in self._shown:
            return False
        try:
            return link_texts({name: getattr(self, name)}, self._tensor)[name] == self._shown[name]
        except ValueError:  # no link could hold it
            return False

    def _follow(self, page: str, values: Mapping[str, Any], tensor: LabelledTensor | None, model: object) -> None:
        """Take what has changed on the page. Any other param may hold a value that is on its way there."""
        values = {"page": page, **values}
        if page != self._shown.get("page"):
            describe(self, page)
            self._shown = {}
        before, self._shown = self._shown, {name: as_text(value) for name, value in values.items()}
        changed = (name for name, text in self._shown.items() if text != before.get(name) and not self._is_shown(name))
        news = {name: python_value(name, values[name]) for name in changed}
        if tensor is not self._tensor:
            self._tensor, news["data"] = tensor, copy.deepcopy(tensor)
            self._reported = [news["data"]]
        with param.parameterized.batch_call_watchers(self), _syncing(self, [*news]):  # references stay linked
            self.param.update(news)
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


def _page_for(given: Mapping[str, Any]) -> str:
    asked = given.get("page", "data" if "data" in given else "explore")
    _check_page(asked, has_data=False)
    name = _page_of_step({**given, "page": asked})
    if "page" in given and name != asked:
        raise ValueError(f"That step of the lesson is on the page “{name}”, and not on “{asked}”. Leave `page` out.")
    _check_page(name, has_data=given.get("data") is not None)
    return name


def _page_of_step(values: Mapping[str, Any]) -> str:
    """Return the page of the lesson's step, or the one named if there is no lesson."""
    texts = link_texts({name: values[name] for name in ("page", "lesson", "step") if name in values}, None)
    check_step(texts)
    return page_name(migrated(texts))


def _check_page(page: object, has_data: bool) -> None:
    if not isinstance(page, str):
        raise ValueError("`page`, which is the first argument, names a page. Give a tensor as `data=`.")
    if page not in TITLES:
        raise ValueError(f"There is no page “{page}”. Choose from {', '.join(TITLES)}.")
    if has_data and page != "data":
        raise ValueError(f"Only the page “data” takes a tensor, and this is “{page}”. Leave one of the two out.")


def _copy_of(data: object) -> LabelledTensor:
    tensor = as_labelled(data)
    check_shape(tensor)
    Limits().check_shape(tensor.shape)
    if not np.isinf(tensor.values).any():  # the page offers to mark those as missing
        observed(tensor)
    return copy.deepcopy(tensor)
