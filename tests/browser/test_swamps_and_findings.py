import re

import pytest
from playwright.sync_api import expect

from tests.driving import point_at, settle


def test_the_deadline_dial_moves_the_count(visit):
    page = visit("page=swamps")
    before = page.locator("#count h2").inner_text()
    page.locator("#dial-deadline").press("Home")
    expect(page.locator("#count h2")).to_have_text("The test cannot fire in time.")
    assert "catches" in before
    page.locator("#dial-deadline").fill("4")
    mark = next(
        mark for mark in settle(page).evaluate("Swampwatch.shown['marks:strip:alarms']") if mark.get("shape") == "x"
    )
    x, y = point_at(page, "strip", mark["x"][0], "plateau")
    row = point_at(page, "strip", 10, "plateau")[1] - point_at(page, "strip", 10, "swamp")[1]
    page.mouse.click(x, y + row * (mark["dodge"][0] - 14.5) * 0.76 / 30)
    expect(page.locator("#run-1")).to_contain_text("A false alarm")
    page.get_by_role("button", name="More").click()
    page.get_by_role("checkbox", name="Noisy floor").check()
    expect(page.locator("#run-0 h2")).to_have_text("Floor")
    page.get_by_role("checkbox", name="Conditioning", exact=True).check()
    expect(page.locator("#chart-condition-stack-2 canvas").first).to_be_visible()


def test_one_hover_line_crosses_all_charts(visit):
    page = visit("page=swamps")
    page.get_by_role("button", name="The runs, the other dials").click()
    settle(page).locator("#runs-panel").scroll_into_view_if_needed()
    page.mouse.move(*point_at(page, "term-stack-1", 100, 2))
    line = page.locator("[data-chart=error-stack-2]").evaluate(
        "node => node.getBoundingClientRect().x + parseFloat(getComputedStyle(node, '::after').left)"
    )
    assert line == pytest.approx(point_at(page, "error-stack-2", 100, 0.1)[0], abs=2)


def test_one_playhead_finds_the_plateaus_substances_and_grows_the_swamps_terms(visit):
    page = visit("page=swamps&sweep=30")
    statuses, lines = (page.locator(f"[data-fit=pair-fit-{part}") for part in ("0] .statuses", "1] [data-tag=fitted]"))
    expect(statuses).to_contain_text("missing")
    before = lines.first.bounding_box()["height"]
    page.locator("#playhead").press("End")
    expect(statuses).to_have_text(re.compile("(.*found.*){3}"))
    upper, lower = sorted((line.bounding_box() for line in lines.all()), key=lambda box: box["y"])
    assert upper["height"] > 2 * before
    assert lower["y"] == pytest.approx(upper["y"] + upper["height"], abs=10)


def test_a_map_cell_opens_its_setting(visit):
    page = visit("page=findings")
    page.get_by_role("combobox", name="Spread").select_option("10")
    settle(page).locator("#map tbody tr").nth(4).locator("a").nth(6).click()
    expect(page).to_have_url(re.compile(r"delta=0\.001"))
    values = settle(page).evaluate("Swampwatch.shown.values")
    assert (values["cosine"], values["spread"], values["delta"]) == ("0.8", "10", "0.001")


def test_findings_opens_short_and_a_question_unfolds_its_study(visit):
    page = visit("page=findings", 390, height=844)
    assert page.evaluate("document.documentElement.scrollHeight") < 3 * 844
    expect(page.locator("#map")).to_be_visible()
    page.get_by_role("button", name="open questions").click()
    page.locator("#open-questions a[href='#depth-panel']").click()
    expect(settle(page).locator("#depth-panel")).to_be_in_viewport()
