"""State and charts -> one page. A page's module is imported when somebody first opens it."""

from collections.abc import Mapping
from importlib import import_module

from swampwatch.jobs import Watcher
from swampwatch.pages.page import TITLES, Page


def open_page(query: Mapping[str, str], watcher: Watcher) -> Page:
    asked = query.get("page", "explore").lower()
    name = asked if asked in TITLES else "explore"
    page: Page = getattr(import_module(f"swampwatch.pages.{name}"), name.title())(query, watcher)
    if name != asked:
        page.notices.append(f"There is no page “{asked[:40]}”. Showing Explore.")
    return page
