"""What all pages share. A page turns its state into a frame, and the browser paints the frame."""

import secrets
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

from markupsafe import Markup

from swampwatch.charts.specs import Chart
from swampwatch.jobs.queue import Watcher
from swampwatch.jobs.results import Results
from swampwatch.lessons import LESSONS
from swampwatch.rendering.drawings import Drawing, DrawingSpec
from swampwatch.rendering.markup import part, render
from swampwatch.state.base import LAST_SEED, State, as_text

Frame = dict[str, Any]
"""Pieces of a picture, as JSON values. `html:id` fills an element, `data:name` a chart's data source
and `range:name` an axis; `mark:class` lists the ids and classes that get that class.
A piece that is left out stays as it was."""

TITLES = {
    "story": "Story",
    "explore": "Explore",
    "swamps": "Swamps",
    "quiz": "Quiz",
    "findings": "Findings",
    "data": "Your data",
}


class Page:
    name: ClassVar[str]
    state_class: ClassVar[type[State]]
    constants: ClassVar[dict[str, Any]] = {}
    """What the page's template needs to know."""

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        self.state: Any = self.state_class()
        self.results = Results(watcher)
        self.notices = self.state.apply(query)
        if self.state.behind_more and "more" not in query:
            self.state.apply({"more": self.state.implied()["more"]})
        self._settled = self.state.defaults()

    @staticmethod
    def charts() -> list[Chart]:
        """The page's charts, empty. Every browser gets a copy of the same ones."""
        raise NotImplementedError

    def draw(self) -> Frame:
        """The page's own pieces, as far as their results are ready."""
        raise NotImplementedError

    def base(self) -> dict[str, str]:
        """The values that the page's link need not spell out."""
        return self.state.implied()

    def extras(self) -> Frame:
        """Pieces beside the page's own, such as a lesson's."""
        return {}

    def frame(self) -> Frame:
        self.results.begin()
        pieces = self.draw() | self.extras()
        owed = self.results.settle()
        if not owed:
            self._settled = self.state.texts()
        problems = [job.problem for job in owed if job.problem]
        shares = [job.share for job in owed if not job.problem]
        return {
            "mark:stale": [],
            **pieces,
            "values": self.state.texts(),
            "private": {name: as_text(getattr(self.state, name)) for name in self.state.private},
            "dials": self.state.readings(),
            "url": self.state.query(self.base(), **({} if self.name == "explore" else {"page": self.name})),
            "busy": bool(shares),
            "progress": None if not shares or None in shares else round(min(filter(None, shares), default=0), 2),
            "html:notices": part("common.notices", self.notices + problems, retry=bool(problems)),
        }

    def handle(self, message: Mapping[str, Any]) -> Frame:
        """Apply a browser's message. Returns what to send back once, beside the frame."""
        if texts := message.get("set"):
            self.notices = self.state.apply({str(name): str(text) for name, text in texts.items()})
        action = getattr(self, f"on_{message.get('action')}", None)
        try:
            return (action and action(message.get("value"))) or {}
        except ValueError as refusal:
            self.notices = [str(refusal)]
            return {}

    def on_cancel(self, _: object) -> None:
        """Go back to the last setting that was shown in full."""
        self.state.apply(self._settled)
        self.notices = ["Cancelled. The controls are back where they were."]

    def on_reseed(self, _: object) -> None:
        self.state.apply({"seed": str(1 + secrets.randbelow(LAST_SEED))})

    def on_retry(self, _: object) -> None:
        self.results.close()

    def on_dismiss(self, _: object) -> None:
        self.notices = []

    def close(self) -> None:
        self.results.close()

    def body(self, frame: Frame, *, offline: str = "", lookup: object = None) -> Markup:
        """`offline` describes a copy that has no server, and `lookup` holds the frames that it can show."""
        return render(
            f"{self.name}.html", page=self, state=self.state, frame=frame, titles=TITLES, as_text=as_text,
            charts=self.drawing().elements, **self.constants, offline=offline, lookup=lookup, lessons=LESSONS,
        )  # fmt: skip

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @classmethod
    def drawing_spec(cls) -> DrawingSpec:
        return DrawingSpec(cls.name, cls.charts())

    @classmethod
    @cache
    def drawing(cls) -> Drawing:
        return cls.drawing_spec().drawing()
