"""What all pages share. A page turns its state into a frame, and the browser paints the frame."""

import re
import secrets
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, ClassVar
from urllib.parse import urlencode

from markupsafe import Markup

from cp_engine.support.notation import listed
from swampwatch.figure.drawings import drawing
from swampwatch.jobs.queue import Watcher
from swampwatch.jobs.results import Results
from swampwatch.lessons import LESSONS
from swampwatch.shell.frame import Frame, Pieces
from swampwatch.shell.markup import part, render
from swampwatch.shell.state import LAST_SEED, State, as_text

ADDED_BY_OTHERS = re.compile(r"utm_|bokeh-|\w*clid$")
"""Names that mail, social sites and Bokeh itself add to a link."""
_MOST_NOTICES = 3

OPENING = {"family": "peaks", "size": "12", "noise": "0.001", "cosine": "0.6", "tensor": "4", "run": "1"}
"""Where Explore opens if its link holds nothing: the run that the story opens with. It keeps its course as the noise
rises, so that the dial shows the noise alone. The page's count says how usual its stop is."""

TITLES = {
    "story": "Story",
    "explore": "Explore",
    "swamps": "Swamps",
    "quiz": "Quiz",
    "findings": "Findings",
    "data": "Your data",
}


def folder_of(name: str) -> str:
    return "your_data" if name == "data" else name


class Page:
    name: ClassVar[str]
    state_class: ClassVar[type[State]]
    constants: ClassVar[dict[str, Any]] = {}
    """What the page's template needs to know."""
    controls: ClassVar[tuple[str, ...]] = ()
    """What `embed` can keep. Each is a `data-control` of the template."""

    def __init__(self, query: Mapping[str, str], watcher: Watcher) -> None:
        self.state: Any = self.state_class()
        self.results = Results(watcher)
        self.notices = self.state.apply(query) + self.strangers(query)
        if self.state.behind_more and "more" not in query:
            self.state.apply({"more": self.state.implied()["more"]})
        self._settled = self.state.defaults()

    def draw(self) -> Frame:
        """The page's own parts, as far as their results are ready."""
        raise NotImplementedError

    def base(self) -> dict[str, str]:
        """The values that the page's link need not spell out."""
        return self.state.implied()

    def extras(self) -> Pieces:
        """Pieces beside the page's own, such as a lesson's."""
        return {}

    def frame(self) -> Pieces:
        self.results.begin()
        pieces = self.draw().pieces() | self.extras()
        owed = self.results.settle()
        if not owed:
            self._settled = self.state.texts()
        problems = list(dict.fromkeys(job.problem for job in owed if job.problem))
        button = "retry" if any(job.may_retry for job in owed) else "dismiss" if self.notices else ""
        shares = [job.share for job in owed if not job.problem]
        return {
            **pieces,
            "values": self.state.texts(),
            "private": {name: as_text(getattr(self.state, name)) for name in self.state.private},
            "dials": self.state.readings(),
            "url": self.url(),
            "busy": bool(shares),
            "progress": None if not shares or None in shares else round(min(filter(None, shares), default=0), 2),
            "html:notices": part("shell.notices", self.notices + problems, button),
        }

    def url(self) -> str:
        """Never empty, since a link that holds nothing stands for the opening."""
        return (
            self.state.query(self.base(), **({} if self.name == "explore" else {"page": self.name})) or "page=explore"
        )

    def handle(self, message: Mapping[str, Any]) -> Pieces:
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
        """Undo the values that need a refit, and keep the rest."""
        asked, undone = self.state.texts(), []
        self.state.apply(self._settled)
        for name in (name for name, text in asked.items() if text != self._settled[name]):
            before = self.state.texts()
            self.state.apply({name: asked[name]})
            if self.results.would_wait(self.draw):
                self.state.apply(before)
                undone.append(f"{name} to {before[name] or 'nothing'}")
        self.notices = [f"Cancelled. That sets {listed(undone)} again." if undone else "Cancelled."]

    def on_reseed(self, _: object) -> None:
        self.state.apply({"seed": str(1 + secrets.randbelow(LAST_SEED))})

    def on_retry(self, _: object) -> None:
        self.results.close()

    def on_dismiss(self, _: object) -> None:
        self.notices = []

    def strangers(self, query: Mapping[str, str]) -> list[str]:
        """A notice for each name in the link that means nothing here."""
        known = [*self.state.defaults(), "page"]
        names = [name for name in query if name not in known and not ADDED_BY_OTHERS.match(name)]
        notices = [
            f"This page has no setting “{name[:40]}”.{did_you_mean(name, known)}" for name in names[:_MOST_NOTICES]
        ]
        if self.state.embed and self.state.lesson == "none":  # a lesson takes its link to other pages
            controls = [*self.controls, "none"]
            lacking = [name for name in self.state.embed.split(",") if name not in controls]
            notices += [
                f"This page has no control “{name}” to embed.{did_you_mean(name, controls)}"
                for name in lacking[:_MOST_NOTICES]
            ]
        return notices

    def close(self) -> None:
        self.results.close()

    def body(self, frame: Pieces, *, offline: str = "", exported: bool = False, framed: bool = False) -> Markup:
        """`offline` describes a copy with no server. An `exported` one looks its frames up.

        A component's page is `framed`.
        """
        return render(
            f"{folder_of(self.name)}/page.html", page=self, state=self.state, frame=frame, titles=TITLES,
            as_text=as_text, drawing=drawing(), **self.constants, offline=offline, exported=exported,
            framed=framed, lessons=LESSONS, opening=urlencode(OPENING),
        )  # fmt: skip

    @property
    def has_equations(self) -> bool:
        """Whether it needs the font for mathematics, which is large."""
        steps = (step for lesson in LESSONS.values() for step in lesson.steps if step.page == self.name)
        return self.name == "story" or any(step.equation for step in steps)

    @property
    def title(self) -> str:
        return TITLES[self.name]


def without_fallback(notice: str) -> str:
    """Return a notice without its last words, on what the page shows instead. A refusal shows nothing instead."""
    return re.sub(r" (Using|Showing) [^ ]+( first)?\.$", "", notice)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a question that offers the nearest known name, to follow a sentence, or nothing if none is near."""
    return "".join(f" Did you mean “{match}”?" for match in get_close_matches(name.lower(), known, 1))
