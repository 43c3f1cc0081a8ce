import os

import pytest
from playwright.sync_api import expect

from tests.driving import ROOT, settle, unfolded

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PAGES = [
    "page=story",
    "lesson=plateau&step=2",
    "opinion=1",
    "lesson=rank&step=2&guess=1",
    "page=swamps",
    "page=quiz&seed=7&answers=f",
    "page=findings",
    "page=data&example=plateau",
    "page=data&example=trace",
]


@pytest.mark.parametrize("query", PAGES)
def test_axe_finds_nothing_serious_in_light_or_dark(visit, query):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `npm install --no-save --prefix . axe-core`")
    page = visit(query)
    page.add_script_tag(path=AXE)
    page.get_by_text("View", exact=True).click()
    for theme in ("light", "dark"):
        page.get_by_label("Theme").select_option(theme)
        found = settle(page).evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize("query", [*PAGES, "lesson=rank&step=2&guess=1&projector=1"])
def test_a_phone_needs_no_sideways_scroll_and_each_chart_has_a_summary(visit, query):
    page = unfolded(visit(query, width=390))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    summaries = page.locator("[role=img]:visible").evaluate_all(
        "all => all.map((chart) => chart.ariaDescribedByElements.map((e) => e.textContent).join('').length)"
    )
    assert min(summaries) > 20


def test_the_keyboard_reaches_the_dials_and_the_cells(visit):
    page, reached = visit(), set()
    for _ in range(45):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("document.activeElement.id"))
    assert {"dial-noise", "dial-cosine", "dial-delta", "dial-window", "cell-1-usual"} <= reached
    page.locator("#cell-2-usual").press("Enter")
    expect(settle(page).locator("#cell-2-usual")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#cell-2-usual")).to_be_focused()
