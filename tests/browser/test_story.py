import re

import numpy as np
from playwright.sync_api import expect

import cp_engine as cp
from swampwatch.story.computing import valley
from tests.driving import settle


def test_a_first_visitor_is_led_to_the_story_and_sees_a_figure_at_once(visit):
    page = visit()
    page.get_by_role("link", name="Read the story").click()
    expect(page.locator("#stakes-says")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Keep going").first.click()
    expect(page.locator("#stakes-says")).to_contain_text("Now it has finished", timeout=20_000)
    expect(page.locator("#stakes .statuses")).to_contain_text("faint: found")
    assert settle(page).locator("math").count() > 10


def test_a_control_answers_before_the_server_does_and_its_link_restores_it(visit):
    page = visit("page=story")
    says = page.evaluate("""() => {
        const slider = document.getElementById("steer-plateau")
        slider.value = slider.max
        slider.dispatchEvent(new Event("input"))
        return document.getElementById("plateau-says").textContent
    }""")
    assert "really finished" in says
    expect(page).to_have_url(re.compile(r"plateau=\d+"))
    expect(visit(page.url.split("?")[1]).locator("#plateau-says")).to_have_text(says)


def test_the_valleys_run_is_the_engines(visit):
    page, rng = visit("page=story"), np.random.default_rng(0)
    for d in valley.CORNERS:
        start = rng.uniform(-1, 1, 2).tolist()
        rows = np.array(page.evaluate("([d, start]) => Valley.run(d, start, 300, 1e-5)", [d, start]))
        fit = cp.run(valley.target(d), 2, init=valley.terms_at(*start), max_sweeps=len(rows), stop=cp.Budget())
        np.testing.assert_allclose(rows[:, 2:].T, [fit.trace.error, fit.trace.largest_term], rtol=1e-3)
        angles = np.mean([np.arctan(factor[1] / factor[0]) for factor in fit.factors], axis=0)
        np.testing.assert_allclose(np.sort(rows[-1, :2]), np.sort(angles), atol=1e-5)


def test_the_valleys_start_follows_the_pointer_and_its_link_restores_it(visit):
    page = visit("page=story")
    page.locator("[data-panel=ground]").scroll_into_view_if_needed()
    box, says = page.locator("[data-panel=ground]").bounding_box(), page.locator("#valley-says")
    before = says.inner_text()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 0.2 * box["height"])
    page.mouse.down()
    page.mouse.move(x := box["x"] + 0.3 * box["width"], y := box["y"] + 0.55 * box["height"], steps=5)
    ring = page.locator("#figure-valley [data-tag=steered]").bounding_box()
    assert abs(ring["x"] + ring["width"] / 2 - x) + abs(ring["y"] + ring["height"] / 2 - y) < 3
    page.mouse.up()
    settle(page).wait_for_function("location.search.slice(1) === Swampwatch.shown.url")
    assert visit(page.url.split("?")[1]).locator("#valley-says").inner_text() == says.inner_text() != before


def test_the_wall_follows_a_pointer_and_the_keys(visit):
    page = visit("page=story")
    plane, says = page.locator("[data-panel=plane]"), page.locator("#wall-says")
    plane.scroll_into_view_if_needed()
    box = plane.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 0.8 * box["height"])
    page.mouse.down()
    expect(says).to_contain_text("reaches its target")
    eigenvalues = page.locator("#wall [data-panel=eigenvalues] path.dots")
    real = eigenvalues.bounding_box()
    page.mouse.move(x := box["x"] + 0.6 * box["width"], y := box["y"] + 0.3 * box["height"], steps=10)
    expect(says).to_contain_text("Beyond the wall")
    assert eigenvalues.bounding_box()["height"] > 3 * real["height"]
    ring = plane.locator("[data-tag=steered]").bounding_box()
    assert abs(ring["x"] + ring["width"] / 2 - x) + abs(ring["y"] + ring["height"] / 2 - y) < 16
    page.mouse.up()
    for _ in range(30):
        plane.press("ArrowDown")
    expect(says).to_contain_text("reaches its target")


def test_the_wall_follows_a_finger_without_scrolling_the_page(visit):
    page = visit("page=story", width=390, has_touch=True)
    plane = page.locator("[data-panel=plane]")
    plane.scroll_into_view_if_needed()
    box, scrolled, touch = plane.bounding_box(), page.evaluate("scrollY"), page.context.new_cdp_session(page)
    ring = plane.locator("[data-tag=steered]").bounding_box()
    for kind, share in (("touchStart", 0), ("touchMove", 0.3), ("touchMove", 0.5)):
        point = {"x": ring["x"] + ring["width"] / 2, "y": ring["y"] + ring["height"] / 2 - share * box["height"]}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    expect(page.locator("#wall-says")).to_contain_text("Beyond the wall")
    assert page.evaluate("scrollY") == scrolled
    assert plane.evaluate("node => getComputedStyle(node).touchAction") == "auto"


def test_the_freed_third_term_arrives_long_before_the_caught_one(visit):
    page, sweeps = visit("page=story&embed=wait", reduced_motion="reduce"), []
    expect(page.locator("#wait-says")).to_contain_text("caught in the plane")
    for button in ("Play", "Free the third term"):
        page.get_by_role("button", name=button).click()
        expect(settle(page).locator("#wait-says")).to_contain_text("found its own substance")
        sweeps.append(int(re.sub(r"\D", "", page.locator("#figure-wait .reading").inner_text())))
    assert sweeps[1] < sweeps[0] / 2


def test_an_embed_shows_one_figure_alone(visit):
    page = visit("page=story&embed=wall")
    assert page.locator("[data-figure]:visible, .prose:visible, header:visible").count() == 1


def test_brackets_stretch_round_a_matrix_in_our_own_font(visit):
    page = visit("page=story")
    assert page.evaluate("document.fonts.load('1em \"Swampwatch Math\"').then((fonts) => fonts.length)") == 1
    bracket, rows = (page.locator(f"#wall math {part}").first.bounding_box()["height"] for part in ("mo", "mtable"))
    assert bracket > 0.85 * rows
