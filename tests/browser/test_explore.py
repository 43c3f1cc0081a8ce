import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from cp_engine.support.notation import percent
from swampwatch.shell.page import OPENING
from tests.driving import SWAMPWATCH_SERVE, point_at, serving, settle, source

WORDS, CONTROLS = 260, 40
"""The budget of the first screen, as `first_screen.js` counts them."""
CURVES = "Picture.all.get(document.querySelector('[data-chart=curves]'))"


def statuses(page):
    return page.locator(".statuses .title").all_text_contents()


@pytest.mark.parametrize("query", ["", f"{urlencode(OPENING)}&projector=1"])
def test_it_opens_on_the_plateau_and_fits_the_screen(visit, query):
    page = visit(query, width=1280, height=720)
    expect(page.locator("#caption h2")).to_have_text("No. The faint substance is still missing.")
    assert "faint: missing ✗" in statuses(page)
    assert min(source(page, "stops")["y"]) > 10 * min(ys[-1] for ys in source(page, "whole")["ys"])
    for scene, words in (("Floor", "Yes."), ("Slow fit", "a slow fit"), ("Swamp", "never will")):
        assert page.evaluate("document.documentElement.scrollHeight") <= 720
        page.get_by_role("button", name=scene, exact=True).click()
        expect(settle(page).locator("#caption h2")).to_contain_text(words)
    expect(page.locator("#dial-spread")).to_be_disabled()


def test_keep_going_finds_the_faint_substance_and_a_dial_goes_back_to_the_stop(visit):
    page = visit()
    page.get_by_role("button", name="Keep going").click()
    expect(page.get_by_role("button", name="Back to the stop")).to_be_visible(timeout=20_000)
    expect(page.locator("#played")).to_contain_text("Yes. All three substances are found.")
    assert all("found" in status for status in statuses(page))
    settle(page).locator("#dial-delta").press("ArrowRight")
    expect(settle(page).locator("#played")).to_be_hidden()
    assert "faint: missing ✗" in statuses(page)


def test_the_fit_follows_a_drag_along_the_curve_and_a_click_brings_a_run_forward(visit):
    page = visit(reduced_motion="reduce")
    page.mouse.move(*point_at(page, "curves", 17, 0.3))
    page.mouse.down()
    page.mouse.move(*point_at(page, "curves", 330, 0.3), steps=4)
    assert all("found" in status for status in statuses(page))
    assert source(page, "cursor")["x"] == [pytest.approx(330, rel=0.05)]
    page.mouse.up()
    whole = source(settle(page), "whole")
    assert page.evaluate("Swampwatch.shown.values.run") == "1"
    highest = max(range(5), key=lambda run: whole["ys"][run][0])  # the runs lie apart only at first
    page.mouse.click(*point_at(page, "curves", 1, whole["ys"][highest][0]))
    expect(page).to_have_url(re.compile(f"run={highest + 1}$"))
    assert source(settle(page), "kept")["ys"][0][0] == pytest.approx(whole["ys"][highest][0], rel=1e-3)


def test_the_first_screen_has_no_more_words_or_controls_than_its_budget(visit):
    words, controls = visit().evaluate(Path(__file__).with_name("first_screen.js").read_text("utf-8"))
    assert len(words) <= WORDS and controls <= CONTROLS, " ".join(words)


def test_the_faint_substances_arrival_fills_its_magnified_strip(visit):
    def heights(query):
        paths = visit(query).locator("[data-part=lens] path:is([data-tag=truth], [data-tag=fitted])")
        return paths.evaluate_all("paths => paths.map((path) => path.getBBox().height)")

    (alone,), (shape, line) = heights(""), heights(f"{urlencode(OPENING)}&sweep=400")
    assert alone > 50 and line == pytest.approx(shape, rel=0.05)


def test_the_essays_tensors_are_one_choice_away_and_precomputed(visit):
    page = visit(f"{urlencode(OPENING)}&more=1")
    for name, stamp in (("leaning vectors", "cosine 0.9"), ("random vectors", "cosine random"), ("Peaks", "size 12")):
        page.get_by_role("button", name=name).click()
        assert stamp in settle(page).evaluate("Swampwatch.shown['stamp:fit']")
        expect(page.locator("#source")).to_have_text("precomputed")


def test_no_dials_name_runs_into_its_reading_on_the_projector(visit):
    for dial in visit("window=100&delta=5e-6&projector=1", width=1280, height=720).locator(".dial:visible").all():
        name, reading = (dial.locator(part).bounding_box() for part in ("label", ".reading"))
        assert reading["x"] >= name["x"] + name["width"] + 5
        assert dial.evaluate("(dial) => dial.scrollWidth <= dial.clientWidth")


def test_a_better_start_cures_it(visit):
    page = visit()
    page.get_by_role("button", name="Better start").click()
    expect(settle(page).locator("#caption h2")).to_have_text("Yes. All three substances are found.")
    page.get_by_role("button", name="New start").click()
    expect(settle(page).locator("#caption h2")).to_contain_text("No.")


def test_the_close_up_shows_only_while_the_rule_is_handled(visit):
    page = visit()
    expect(page.locator("#box-panel")).to_be_hidden()
    page.locator("#dial-window").hover()
    expect(page.locator("#box-panel")).to_be_visible()
    box, chart = (page.locator(part).bounding_box() for part in ("#box-panel", "#chart-curves"))
    assert box["x"] > chart["x"] + chart["width"]
    page.locator("#dial-noise").hover()
    expect(page.locator("#box-panel")).to_be_hidden()


def test_an_embed_that_was_paused_has_a_way_on(visit):
    expect(visit("page=swamps&sweep=60&embed=pair").get_by_role("button", name="Play")).to_be_visible()


def test_a_dial_updates_while_it_is_dragged(visit):
    page = visit("page=explore")
    before, history = source(page, "stops")["x"], page.evaluate("history.length")
    box = page.locator("#dial-delta").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=20)
    expect(page).to_have_url(re.compile("delta=1e-06"))
    assert sum(source(settle(page), "stops")["x"]) > sum(before)
    page.mouse.up()
    assert page.evaluate("history.length") == history


def test_a_cell_shows_its_curves_and_its_link_restores_them(visit):
    page = visit("noise=0.1%25&marks=tools")
    page.locator("#cell-2-usual").click()
    expect(page.locator("#why")).to_contain_text("Mixture 2 under the patient rule")
    expect(page).to_have_url(re.compile("column=usual"))
    again = visit(page.url.split("?")[1])
    for name in (("stops",), ("others",), ("best", "ranks")):
        assert source(again, *name) == source(settle(page), *name)
    assert len(source(page, "others")["x"]) == 30


def test_hovering_a_marker_reads_it_out(visit):
    page = visit("page=explore")
    stops = source(page, "stops")
    page.mouse.move(*point_at(page, "curves", stops["x"][0], stops["y"][0]), steps=3)
    words = f"on a plateau\nsweep: {stops['x'][0]:g}\nerror: {percent(stops['y'][0], 3)}"
    expect(page.locator(".readout")).to_contain_text(words)


def test_new_tensors_are_refitted(visit):
    page = visit("more=1")
    before = source(page, "stops")
    page.get_by_role("button", name="New tensors").click()
    assert source(settle(page), "stops") != before
    expect(page.locator("#source")).to_have_text("refitted")


def test_a_long_refit_can_be_cancelled(visit):
    page = visit("page=explore")
    page.evaluate("Swampwatch.send({set: {size: 12, cap: 20000, cosine: 0.99}})")
    page.get_by_role("button", name="Cancel").click()
    expect(settle(page).locator("#source")).to_have_text("precomputed")


def test_a_bad_value_stays_text(visit):
    page = visit("noise=<img src=x onerror=alert(1)>&window=20")
    expect(page.locator("#notices")).to_contain_text("<img src=x")
    expect(page.locator("#dial-window")).to_have_attribute("aria-valuetext", "20 sweeps")


def test_swampwatch_serve_runs_from_any_folder(visit, tmp_path):
    with serving(SWAMPWATCH_SERVE, cwd=tmp_path) as server:
        page = visit(url=server.url.removesuffix("app"))
        expect(page.locator("#source")).to_have_text("precomputed")
        page.goto("about:blank")


def test_the_look_ahead_goes_on_ahead_from_every_stop(visit):
    page = visit("more=1")
    page.locator("#cell-5-opinion").click()
    expect(page.locator("#opinion")).to_contain_text("a plateau")
    expect(page.locator("#why")).to_contain_text("The rank is 3")
    assert source(settle(page), "reached")["x"] == source(page, "stops")["x"]
    assert min(source(page, "reached")["y"]) < 1e-12
    page.get_by_role("checkbox", name="Look ahead", exact=True).uncheck()
    assert source(settle(page), "reached")["x"] == []


def test_a_phone_shows_the_curves_and_a_dial_on_its_first_screen(visit):
    page = visit(width=390, height=844)
    for part in (".question", "#caption", "#chart-curves", "#legend > :first-child", "#tally", ".fit", "#dial-noise"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.locator("header").bounding_box()["height"] < 45
    page.get_by_role("button", name="Menu").click()
    expect(page.get_by_role("link", name="Story", exact=True)).to_be_visible()


def test_a_typed_box_follows_its_dial_after_escape(visit):
    page = visit("more=1")
    box = page.locator("input[type=text][data-param=noise]")
    box.fill("0.5")
    box.press("Escape")
    page.locator("#dial-noise").press("End")
    expect(box).to_have_value("0.5")


def test_the_boxs_edges_move_the_dials_by_pointer_key_and_touch(visit):
    page = visit("noise=0.001&cosine=0.7&tensor=1&embed=box,delta,window", has_touch=True)
    width, height = (page.get_by_role("slider", name=f"The box's {side}") for side in ("width", "height"))

    def middle(grip):
        box = settle(page) and grip.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    x, y = middle(width)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 50, y, steps=4)
    page.mouse.up()
    assert middle(width)[0] == pytest.approx(x - 50, abs=15)
    expect(page.locator("#dial-window")).to_have_attribute("aria-valuetext", "50 sweeps")
    height.press("ArrowDown")
    expect(page).to_have_url(re.compile("delta=0.005"))
    (x, y), touch = middle(height), page.context.new_cdp_session(page)
    for kind, up in (("touchStart", 0), ("touchMove", 20), ("touchMove", 60)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]})
    expect(page).to_have_url(re.compile("delta=0.1"))


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_a_notch_glides_and_leaves_a_ghost_unless_motion_is_reduced(visit, motion):
    page = visit("page=explore", reduced_motion=motion)
    page.evaluate(
        f"""() => {{
            const picture = {CURVES}, paint = picture.painter.paint.bind(picture.painter)
            let now = performance.now()
            window.seen = []
            performance.now = () => now  // each paint takes a sixtieth of a second, however busy the machine is
            document.querySelector("[data-chart=close-up]").removeAttribute("data-glides")  // it would await that clock
            picture.painter.paint = (painting) => {{
                const tagged = (tag) => painting.shapes.find(({{ mark }}) => mark.tag === tag)
                seen.push([tagged("water").ys[2], Boolean(tagged("ghost"))])
                now += 1000 / 60
                paint(painting)
            }}
        }}"""
    )
    page.locator("#dial-noise").press("ArrowRight")
    page.wait_for_function("seen.length")
    ends, ghosts = zip(*settle(page).evaluate("seen"))
    assert (len({*ends}) > 10, any(ghosts), ghosts[-1]) == (motion != "reduce", motion != "reduce", False)


@pytest.mark.parametrize(("query", "height"), [("more=1", 800), ("more=1&projector=1", 720)])
def test_the_chart_and_its_playback_stay_in_view_under_more(visit, query, height):
    page = visit(query, width=1280, height=height)
    for part in ("#chart-curves", "#play", "#cell-6-yours"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.get_by_role("checkbox", name="Predicted slope").check()
    assert settle(page).evaluate(f"{CURVES}.plot.marks.some(({{ tag }}) => tag === 'slope') && !{CURVES}.plot.x.log")
