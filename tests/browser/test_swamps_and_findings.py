import re

from playwright.sync_api import expect

from tests.driving import settle, source


def test_the_deadline_dial_moves_the_count(visit):
    page = visit("page=swamps")
    before = page.locator("#count h2").inner_text()
    page.locator("#dial-deadline").press("Home")
    expect(page.locator("#count h2")).to_have_text("The test cannot fire in time.")
    assert "catches" in before
    page.get_by_role("button", name="More").click()
    page.get_by_role("checkbox", name="Noisy overfit").check()
    expect(page.locator("#run-0 h2")).to_have_text("Overfit")
    page.get_by_role("checkbox", name="Conditioning", exact=True).check()
    expect(page.locator("#chart-condition-2 canvas").first).to_be_visible()


def test_one_hover_line_crosses_all_charts(visit):
    page = visit("page=swamps")
    page.locator("#chart-term-1").hover()
    page.wait_for_function("Swampwatch.model('hover-line').location > 1")
    assert page.evaluate("""() => ["error-0", "cosine-3"].every((name) =>
        Swampwatch.model(name).toolbar.tools.some((tool) => tool.overlay === Swampwatch.model("hover-line")))""")


def test_scrubbing_shows_the_swamps_terms_grow(visit):
    page = visit("page=swamps&sweep=10")
    tallest = "Math.max(...Swampwatch.model('terms-2-bars').data.ys.flat().filter(isFinite))"
    early = page.evaluate(tallest)
    assert source(page, "error-2-line")["xs"][0][-1] == 10
    page.locator("#playhead").press("End")
    assert settle(page).evaluate(tallest) > 2 * early


def test_a_map_cell_opens_its_setting(visit):
    page = visit("page=findings")
    page.get_by_role("combobox", name="Spread").select_option("10")
    settle(page).locator("#map tbody tr").nth(4).locator("a").nth(6).click()
    expect(page).to_have_url(re.compile(r"delta=0\.001"))
    values = settle(page).evaluate("Swampwatch.shown.values")
    assert (values["cosine"], values["spread"], values["delta"]) == ("0.8", "10", "0.001")
