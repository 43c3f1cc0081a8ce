"""Pages with no browser: waiting for a whole frame, and playing an instructor's lessons through before a class does."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from swampwatch import lessons
from swampwatch.jobs.queue import Watcher
from swampwatch.lessons.facts import Facts
from swampwatch.lessons.file_format import MOST_BYTES, LessonStep, not_among, parsed
from swampwatch.shell.frame import Pieces
from swampwatch.shell.markup import math
from swampwatch.shell.page import Page, without_fallback
from swampwatch.shell.teaching import SKIPPED, TeachingPage
from swampwatch.site import open_page
from swampwatch.site.trying_texts import Text, try_out
from swampwatch.story import FIGURES


class Unwatched:
    """A page that nobody has open."""

    def __init__(
        self, query: Mapping[str, str], opener: Callable[[Mapping[str, str], Watcher], Page] = open_page
    ) -> None:
        self._news = threading.Event()
        self.page = opener(query, self._news.set)

    def frame(self) -> Pieces:
        """Return the page's frame, once all its background work is done."""
        while (frame := self.page.frame())["busy"]:
            self._news.wait(1)
            self._news.clear()
        return frame


def use_lessons(path: Path | None) -> None:
    """Present this file's lessons in place of ours, or raise a ValueError that says where it is wrong."""
    if path is None:
        return
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is over the limit of {MOST_BYTES:,} bytes for a lessons file.")
    try:
        lessons.use(parsed(path.read_text(encoding="utf-8-sig"), path.name))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    texts: list[Text] = []
    for name, number in lessons.order():
        step = lessons.LESSONS[name].steps[number - 1]
        with _at(step.place):
            _rehearse(step, {"lesson": name, "step": str(number)}, texts)
    try_out(texts)


def _rehearse(step: LessonStep, query: dict[str, str], texts: list[Text]) -> None:
    """Its texts are only collected, since filling one in may never end."""

    def collect(source: str, facts: Facts) -> str:
        texts.append(Text(step.place, source, facts))
        return ""

    if step.figure and step.figure not in FIGURES:
        raise ValueError(not_among("figure", step.figure, FIGURES))
    if step.equation:
        math(step.equation)
    names: set[str] = set()
    for guess in ("0", str(SKIPPED)):
        shown = Unwatched(query | {"guess": guess})
        assert isinstance(shown.page, TeachingPage)
        shown.page.fill_in = collect
        state, settings = shown.page.state_class(), step.settings(revealed=guess != "0")
        for name in settings.keys() - state.defaults().keys():
            raise ValueError(not_among("dial", name, state.defaults()))
        for name in (settings.keys() & FIGURES.keys()) - {step.figure} if step.figure else ():
            raise ValueError(f"The dial “{name}” belongs to another figure than “{step.figure}”.")
        shown.frame()
        names |= shown.page.step_parts()
        shown.page.close()
        for notice in (*state.apply(settings), *shown.page.notices):
            raise ValueError(without_fallback(notice))
    for name in sorted({*step.hide, *step.omit} - names):
        raise ValueError(not_among("part to hide or omit called", name, sorted(names)))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as mistake:
        raise ValueError(f"{place}: {mistake}") from None
