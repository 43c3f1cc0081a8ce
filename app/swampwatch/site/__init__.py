"""A link -> its page. A page's module is imported when somebody first opens it."""

import re
from collections.abc import Mapping
from importlib import import_module

from swampwatch.findings.studies import StudySpec
from swampwatch.jobs.queue import Watcher
from swampwatch.lessons import LessonStep, step_at
from swampwatch.lessons.moved_steps import migrated
from swampwatch.shell.page import ADDED_BY_OTHERS, OPENING, TITLES, Page, folder_of
from swampwatch.shell.teaching import TeachingPage


def page_class(name: str) -> type[Page]:
    return getattr(import_module(f"swampwatch.{folder_of(name)}.page"), name.title())


def page_name(query: Mapping[str, str]) -> str:
    """Return the page that a link asks for. A lesson's step has the last word."""
    step = _step_of(query)
    return step.page if step else query.get("page", "explore").lower()


def _step_of(query: Mapping[str, str]) -> LessonStep | None:
    number = query.get("step", "1")
    return step_at(query.get("lesson", "").lower(), int(number) if re.fullmatch(r"\d{1,2}", number) else 1)


def open_page(query: Mapping[str, str], watcher: Watcher) -> Page:
    query = OPENING if all(map(ADDED_BY_OTHERS.match, query)) else migrated(query)
    asked, step = page_name(query), _step_of(query)
    name = asked if asked in TITLES else "explore"
    page = page_class(name)(query, watcher)
    if isinstance(page, TeachingPage):
        page.study_spec = StudySpec
    if name != asked:
        page.notices.append(f"There is no page “{asked[:40]}”. Showing Explore.")
    if page.state.lesson != "none" and not step:
        page.notices.append(f"There is no lesson “{page.state.lesson}” with a step {page.state.step}.")
        page.state.apply({"lesson": "none", "step": "1", "guess": "0"})
    return page
