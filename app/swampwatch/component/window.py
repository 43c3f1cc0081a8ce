"""What stands in for the server behind a component: it holds the page, and keeps every view of it up to date."""

import json
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from cp_engine.inputs.labelled import LabelledTensor
from swampwatch.component.frame import PageFrame
from swampwatch.lessons import LESSONS
from swampwatch.server.start_up import load_kernels
from swampwatch.shell.frame import Changes, Pieces, as_message
from swampwatch.shell.markup import render
from swampwatch.shell.page import Page, without_fallback
from swampwatch.shell.standalone import bokeh_scripts
from swampwatch.shell.state import as_text
from swampwatch.site import open_page
from swampwatch.your_data.page import Data

_OF_A_STEP = ("lesson", "step", "guess")
"""A lesson moves from page to page, so these are always those of the page on show."""
OF_THE_ROOM = ("theme", "projector")
"""These go along when Python turns to another page."""
OnChange = Callable[[str, Mapping[str, Any], LabelledTensor | None, object], None]
"""Is given the page's name, its values, the tensor and the model."""


def check_step(texts: Mapping[str, str]) -> None:
    """Raise ValueError if they name a lesson, or a step of one, that does not exist."""
    lesson, step = texts.get("lesson", "none"), texts.get("step", "1")
    if lesson != "none" and lesson not in LESSONS:
        raise ValueError(f"There is no lesson “{lesson}”. Choose from {', '.join(LESSONS)}.")
    if lesson != "none" and step not in map(str, range(1, len(LESSONS[lesson].steps) + 1)):
        raise ValueError(f"The lesson “{lesson}” has no step {step}. Its last is {len(LESSONS[lesson].steps)}.")


class Window:
    """The reader may follow a link away from its own page. Only that page's values are reported to `on_change`.

    Hold `lock` around `set` and `take`, and end with `refresh`.
    """

    def __init__(self, query: Mapping[str, str], tensor: LabelledTensor | None, on_change: OnChange) -> None:
        self.frame = PageFrame(self._receive, self._rest)
        self.lock, self._waker = threading.RLock(), ThreadPoolExecutor(1, "swampwatch-window")
        self._on_change, self._has_tensor = on_change, tensor is not None
        self._views: dict[str, Changes | None] = {}
        """None while a view is loading its page, and can take no frame."""
        self._is_waking = self._is_closed = False
        self._is_resting = True  # until the first refresh, since a job may end before the owner is ready for its news
        self._own = self._page = open_page(query, self._wake)
        self._kept = {self._own.name: self._own}
        """Each page that has been its own, as it was left."""
        if tensor is not None:
            self.take(tensor)
        self._own.frame()  # a page finds some faults only as it draws
        if notices := self._own.notices:
            self.close()
            raise ValueError(_as_refusal(notices))

    def set(self, name: str, texts: Mapping[str, str]) -> None:
        """Make this page its own, with these values. If one is refused, nothing changes, and that is raised."""
        if self._is_closed:
            return
        place = self._place_in_a_lesson(texts)
        check_step(place)
        dials = {each: text for each, text in texts.items() if each not in _OF_A_STEP}
        page = self._kept.get(name) or open_page({"page": name}, self._wake)
        if name != self._own.name:
            dials = {each: self._own.state.texts()[each] for each in OF_THE_ROOM} | dials
        unseen = self._for_other_pages(page, dials)
        dials = {each: text for each, text in dials.items() if not any(each in theirs for theirs in unseen.values())}
        self._turn_dials(page, dials)
        for other, theirs in unseen.items():
            other.state.apply(theirs)
        self._own = self._kept[name] = page
        if place:
            self._go_to_step(place)
        self._turn_dials(self._own, dials)  # again, where the step or another dial has reset one
        if dials:
            self._come_back()

    def take(self, tensor: LabelledTensor | None) -> None:
        """Give Your data another tensor, or none."""
        if not self._is_closed and isinstance(page := self._kept.get("data"), Data):
            page.take(tensor)
            self._has_tensor = tensor is not None
            self._come_back()

    def refresh(self) -> None:
        """Bring the views and the owner up to date."""
        with self.lock:
            self._is_resting = False
            if not self._is_closed:
                self._refresh()

    def close(self) -> None:
        with self.lock:
            self._is_closed = True
            for page in (self._page, *self._kept.values()):
                page.close()
            for view in self._views:
                self.frame.post(view, closed=True)
            self._waker.shutdown(wait=False, cancel_futures=True)

    def _values(self) -> dict[str, Any]:
        pages = {name: self._page if name in _OF_A_STEP else self._own for name in self._own.state.defaults()}
        return {name: getattr(page.state, name) for name, page in pages.items()}

    def _place_in_a_lesson(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Return the lesson, step and guess that these lead to, or nothing if they are those on show."""
        now = {name: as_text(getattr(self._page.state, name)) for name in _OF_A_STEP}
        asked = {name: texts[name] for name in _OF_A_STEP if name in texts}
        if now | asked == now:
            return {}
        if asked.get("lesson", now["lesson"]) != now["lesson"]:
            return asked
        return {"lesson": now["lesson"], "step": now["step"]} | asked

    def _go_to_step(self, place: Mapping[str, str]) -> None:
        if place["lesson"] != "none":
            self._follow(self._page.state.looks() | place)
            return
        self._own.state.apply({"lesson": "none", "step": "1", "guess": "0"})
        self._come_back()

    def _for_other_pages(self, page: Page, texts: Mapping[str, str]) -> dict[Page, dict[str, str]]:
        """A reference goes on leading a page that has been turned away from. Raise ValueError if that would refuse."""
        lacking = texts.keys() - page.state.defaults().keys()
        found = {}
        for other in self._kept.values():
            found[other] = {name: texts[name] for name in lacking & other.state.defaults().keys()}
            if notices := other.state_class().apply(found[other]):
                raise ValueError(_as_refusal(notices))
        return found

    def _turn_dials(self, page: Page, texts: Mapping[str, str]) -> None:
        """A bad value is looked for on a spare state first, since an example would put the page's data aside."""
        before = page.state.texts()
        if not (texts := {name: text for name, text in texts.items() if text != before.get(name)}):
            return
        if not (notices := page.state_class().apply(texts) + page.strangers(texts)):
            page.handle({"set": texts})
            page.frame()
            notices = page.notices + page.strangers(texts)
        if notices:
            page.notices = page.state.apply(before)
            if page is not self._page:
                page.results.close()
            raise ValueError(_as_refusal(notices))

    def _come_back(self) -> None:
        if self._page is not self._own:
            self._turn_to(self._own)

    def _receive(self, data: Mapping[str, Any]) -> None:
        view = str(data["view"])
        with self.lock:
            if self._is_closed:
                self.frame.post(view, closed=True)
            elif "gone" in data:
                self._views.pop(view, None)
                if not self._views:
                    self._rest()
            elif "link" in data:
                self._follow(dict(parse_qsl(data["link"])), str(data["anchor"]))
                self._refresh()
            elif "opens" in data and not self._views.get(view):  # it asks until it has an answer, which may get lost
                self._views[view], self._is_resting = None, False
                bokeh = "".join(f"<script>{script}</script>" for script in bokeh_scripts())
                self.frame.post(view, html=self._html(), bokeh=bokeh)
                load_kernels()
            elif "message" in data:
                self._answer(view, json.loads(data["message"]))

    def _answer(self, view: str, message: Mapping[str, Any]) -> None:
        """Nothing is forgotten here when a frame reloads, so there is nothing for the browser to restore."""
        if message.get("action") == "hello" or view not in self._views:
            self._views[view], self._is_resting = Changes(), False
        if message.get("action") == "leave" or not self._views[view]:  # it was meant for the page before
            return
        once = {} if message.get("action") == "restore" else self._page.handle(message)
        self._refresh({view: {"answered": True, **once}})

    def _follow(self, query: Mapping[str, str], anchor: str = "") -> None:
        page = open_page(query, self._wake)
        if page.name == "data" and self._has_tensor:
            page = self._kept["data"]  # which holds the tensor and its steps
        elif page.name == self._own.name:
            self._own.close()
            self._own = self._kept[page.name] = page
        self._turn_to(page, anchor)

    def _turn_to(self, page: Page, anchor: str = "") -> None:
        self._page.results.close()
        self._page, self._views = page, dict.fromkeys(self._views)
        html = self._html(anchor)
        for view in self._views:
            self.frame.post(view, html=html)

    def _html(self, anchor: str = "") -> str:
        body = self._page.body(self._page.frame(), framed=True)
        return str(render("component/page.html", page=self._page, body=body, anchor=anchor))

    def _refresh(self, once: Mapping[str, Pieces] | None = None) -> None:
        """The views come first, so that a slow watcher of the params does not hold up the paint."""
        frame = self._page.frame()
        for view, changes in self._views.items():
            if changes and (pieces := changes.of(frame) | (once or {}).get(view, {})):
                self.frame.post(view, frame=as_message(pieces))
        data = self._kept.get("data")
        tensor, model = (data.tensor, data.model) if isinstance(data, Data) else (None, None)
        self._on_change(self._own.name, self._values(), tensor, model)

    def _rest(self) -> None:
        """Nobody is looking, so its jobs end. They begin again with the next view or value."""
        with self.lock:
            self._views, self._is_resting = {}, True
            self._page.results.close()

    def _wake(self) -> None:
        """A job has news. This runs on the job's thread, which must not wait for a frame to be drawn."""
        if not self._is_waking and not self._is_closed:
            self._is_waking = True
            with suppress(RuntimeError):  # Python is ending
                self._waker.submit(self._take_news)

    def _take_news(self) -> None:
        with self.lock:
            self._is_waking = False
            try:
                if not (self._is_closed or self._is_resting):
                    self._refresh()
            except Exception:  # such as one from a user's watcher, which nobody else would see on this thread
                logging.getLogger(__name__).exception("The explorer could not take in a result.")


def _as_refusal(notices: list[str]) -> str:
    return " ".join(map(without_fallback, notices))
