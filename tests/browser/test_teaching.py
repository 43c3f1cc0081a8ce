import csv
import re

import pytest
from playwright.sync_api import expect

from swampwatch.lessons import LESSONS, order
from swampwatch.story import FIGURES
from tests.driving import ROOT, SWAMPWATCH_SERVE, click_on, serving, settle, source


def test_a_clicker_walks_all_the_lessons(visit):
    page, played = visit("lesson=stakes", reduced_motion="reduce"), []
    for lesson, number in order():
        expect(page.locator("#lesson h2")).to_contain_text(
            f"step {number} of {len(LESSONS[lesson].steps)} {LESSONS[lesson].title}",
            timeout=30_000,  # a step off the grid has no words until its refit is done
        )
        expect(settle(page).locator(".option.right")).to_have_count(0)
        if LESSONS[lesson].steps[number - 1].question:
            page.keyboard.press("PageDown")
            expect(settle(page).locator(".option.right")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 1366
        played += [lesson] * click_on(page)
    assert {"stakes", "wait", "apart", "real"} <= set(played)
    expect(page.locator("#caption")).to_contain_text("Floor, plateau or swamp?", timeout=60_000)


def test_a_clicker_presses_keep_going_before_it_leaves_the_first_lesson(visit):
    page = visit("lesson=stakes")
    page.keyboard.press("PageDown")
    expect(page.locator("#stakes .statuses")).to_contain_text("faint: found", timeout=20_000)
    expect(page.locator("#lesson h2")).to_contain_text(LESSONS["stakes"].title)


def test_a_step_hides_its_answer_and_back_undoes_the_reveal(visit):
    page = visit("lesson=plateau&step=1")
    answers = (
        page.locator("#figure-plateau")
        .get_by_text("the best two-term fit")
        .or_(page.locator("#plateau [data-tag=ahead]"))
    )
    expect(answers).to_have_count(0)
    expect(page.locator("#steer-plateau")).to_be_hidden()
    page.get_by_role("button", name="Hardly at all").click()
    expect(page.locator("#lesson")).to_contain_text("Not quite. It falls")
    expect(answers).to_have_count(2)
    page.keyboard.press("ArrowLeft")
    expect(answers).to_have_count(0)


def test_no_axis_hints_at_a_hidden_curve(visit):
    page = visit("lesson=plateau", reduced_motion="reduce")
    ends = "(({ x, y }) => [x.range[1], y.range[0]])(Picture.all.get(document.querySelector('#plateau [data-panel=error]')).plot)"  # noqa: E501
    sweep, error = page.evaluate(ends)
    assert sweep < 30 and error > 0.01
    page.keyboard.press("PageDown")
    sweep, error = settle(page).evaluate(ends)
    assert sweep > 300 and error < 1e-6


@pytest.mark.parametrize("is_exported", [False, True])
def test_after_a_reveal_the_text_follows_the_control(visit, server, exported, is_exported):
    page = visit("lesson=rank&step=2&guess=1", url=exported.as_uri() if is_exported else server.url)
    words, moved = page.locator("#lesson > .words"), page.locator("#moved")
    expect(words).to_contain_text("We report 2")
    page.locator("#steer-ranks").press("End")
    expect(moved).to_contain_text("report 3")
    expect(words).to_be_visible()
    page.get_by_role("button", name="Go back to the step").click()
    expect(moved).to_be_hidden()


def test_every_link_of_the_plans_lands_with_its_control_in_view(visit):
    links = re.findall(r"5006/\?(page=story[^#)]*)#(\w+)", (ROOT / "docs/teaching.md").read_text("utf-8"))
    assert len(links) > 2
    for query, name in set(links):
        page = visit(f"{query}&projector=1#{name}", 1280, height=720)
        for part in (".steer", ".stage"):
            expect(page.locator(f"#figure-{name} {part}")).to_be_in_viewport(ratio=0.99)
        page.close()


def test_a_phone_shows_the_final_score_and_no_button_beside_it_wipes_it(visit):
    page = visit("page=quiz&seed=1&answers=fffffffff&question=10", 390, height=844)
    for _ in range(2):
        settle(page).locator("#option-floor").click()
    expect(page.locator("#score")).to_contain_text("of 10")
    expect(page.locator("#score")).to_be_in_viewport(ratio=1)
    expect(page.locator("#choices [data-action=reseed]")).to_have_count(0)


def test_a_phones_second_look_still_shows_the_error(visit):
    page = visit("page=quiz&seed=1", 390, height=844)
    page.locator("#option-floor").click()
    expect(settle(page).locator("#chart-curves")).to_be_in_viewport(ratio=0.9)


def test_playback_does_not_run_on_into_the_next_step(visit):
    page = visit("lesson=plateau&step=1&guess=3")
    page.get_by_role("button", name="Play").click()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#lesson .option.right")).to_have_count(0)
    expect(page.locator("[data-moving]")).to_have_count(0)
    assert int(page.locator("#figure-plateau").get_attribute("data-place")) == page.evaluate(
        "Swampwatch.shown['place:plateau']"
    )


def test_a_quiz_link_gives_a_class_the_same_questions(visit):
    page = visit("page=quiz")
    expect(page).to_have_url(re.compile("seed="))
    assert source(visit(page.url.split("?")[1]), "whole") == source(page, "whole")
    page.get_by_role("button", name="Swamp").click()
    expect(page.locator("#caption")).to_contain_text("guess again")
    assert source(settle(page), "sizes", "sizes")["xs"]
    page.get_by_role("button", name="Floor").click()
    expect(page.locator("#score")).to_contain_text("of 1")
    expect(visit(page.url.split("?")[1]).locator("#score")).not_to_contain_text("of 1")
    page.reload()
    expect(page.locator("#score")).to_contain_text("of 1")
    page.get_by_role("button", name="Start again").click()
    expect(page.locator("#score")).not_to_contain_text("of 1")


def test_playback_runs_in_the_browser_and_cuts_every_chart(visit):
    page = visit("page=swamps")
    page.locator("#playhead").press("End")
    whole = source(settle(page), "line", "pair-error-1")["x"]
    page.locator("#playhead").press("Home")
    assert [source(settle(page), "line", f"pair-{chart}")["x"] for chart in ("error-0", "term-1")] == [[1], [1]]
    page.get_by_role("button", name="Step on").click()
    expect(settle(page).locator("#playhead-reading")).to_have_text("sweep 2")
    page.evaluate("document.addEventListener('swampwatch:frame', () => window.answers = true)")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("Playback.head() > 10")
    assert not page.evaluate("window.answers")
    page.get_by_role("button", name="Pause").click()
    sweep = int(settle(page).evaluate("Swampwatch.shown.values.sweep")) or 6000
    assert source(page, "line", "pair-error-1")["x"] == [x for x in whole if x <= sweep]


def test_projector_mode_enlarges_type_and_lines_and_still_fits(visit):
    page = visit("page=explore")
    sizes = (
        "[parseFloat(getComputedStyle(document.body).fontSize), "
        "Picture.all.get(document.querySelector('[data-chart=curves]'))"
        ".painter.layer('lines').data_source.data.line_width[0]]"
    )
    before = page.evaluate(sizes)
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Projector").check()
    assert all(large > 1.25 * small for large, small in zip(settle(page).evaluate(sizes), before))
    assert page.evaluate("document.documentElement.scrollHeight") <= 768


def test_pinned_curves_stay_while_the_dials_move(visit):
    page = visit("more=1")
    before = source(page, "whole")["ys"]
    page.get_by_role("button", name="Pin curves").click()
    page.locator("#dial-cosine").press("ArrowLeft")
    assert source(settle(page), "pinned")["ys"] == before != source(page, "whole")["ys"]
    page.get_by_role("button", name="Unpin").click()
    assert source(settle(page), "pinned")["ys"] == []


def test_links_copy_and_an_embed_shows_only_the_chosen_controls(visit):
    page = visit("noise=0.01", permissions=["clipboard-read"])
    page.get_by_text("Share", exact=True).click()
    page.get_by_role("button", name="Copy link").click()
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    expect(page.locator("#copied")).to_have_text("Copied.")
    page.locator("#dial-window").press("ArrowRight")
    expect(page.locator("#copied")).to_have_text("")
    page.locator("#dial-window").press("ArrowLeft")
    settle(page)
    for name in ("Noise", "Cosine", "Spread", "Window", "Playback", "The fit"):
        page.locator("#embed-controls").get_by_label(name).uncheck()
    embedded = visit(page.get_by_label("Embed link").input_value().split("?")[1])
    assert embedded.locator("[data-control]:visible").evaluate_all("all => all.map((e) => e.dataset.control)") == [
        "delta"
    ]
    expect(embedded.locator("header")).to_be_hidden()
    assert source(embedded, "stops") == source(page, "stops")


@pytest.mark.parametrize("figure", ["#chart-curves", "[data-saves=cells]"])
def test_a_figure_saves_as_an_image_and_as_csv(visit, figure):
    page, files = visit("page=explore"), {}
    for kind in ("png", "csv"):
        with page.expect_download() as saved:
            page.locator(f"{figure} [data-value={kind}]").press("Enter")
        files[kind] = saved.value.path().read_bytes()
    assert files["png"].startswith(b"\x89PNG")
    assert len(files["png"]) > 30_000
    rows = list(csv.reader(files["csv"].decode("utf-8-sig").splitlines()))
    if figure == "#chart-curves":
        assert rows[0] == ["layer", "series", "sweep", "error", "setting"]
        assert "tensor 5" in rows[1][4]
        assert [int(row[2]) for row in rows if row[0] == "stops"] == source(page, "stops")["x"]
    else:
        cells = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
        assert len(cells) == page.locator(".cells button").count()
        assert sum(
            int(cell["sweeps"]) for cell in cells if (cell["rule"], cell["delta"]) == ("window test", "0.01")
        ) == pytest.approx(70_000, abs=1000)
        assert {(cell["noise"], cell["cosine"], cell["seed"]) for cell in cells} == {("0.0", "0.9", "0")}


def test_every_figure_has_room_as_a_step(visit, tmp_path):
    steps = "".join(f'[[own.steps]]\nfigure = "{name}"\ntext = "Look."\n' for name in FIGURES)
    (path := tmp_path / "own.toml").write_text(f'version = 1\n[own]\ntitle = "Own"\n{steps}')
    with serving([*SWAMPWATCH_SERVE, "--lessons", str(path)]) as server:
        page = visit("lesson=own", 1280, server.url, 720, reduced_motion="reduce")
        for name in FIGURES:
            panels = settle(page).locator(f"#figure-{name} .panel:visible").all()
            assert min(panel.bounding_box()["height"] for panel in panels) > 100, name
            expect(page.locator(f"#figure-{name} .steer")).to_be_in_viewport(ratio=0.99)
            if name != [*FIGURES][-1]:
                click_on(page)
        page.goto("about:blank")


def test_on_a_phone_a_drag_does_not_shift_the_wall(visit):
    page = visit("lesson=swamp&step=2&guess=3", 390, height=844)
    plane = page.locator("[data-panel=plane]")
    plane.scroll_into_view_if_needed()
    before = plane.bounding_box()
    plane.click(position={"x": 150, "y": 200})
    expect(settle(page).locator("#moved")).to_be_visible()
    assert plane.bounding_box() == before


def test_an_embedded_lesson_can_be_left_and_ends_with_no_notice(visit):
    page = visit("lesson=swamp&embed=stakes")
    page.get_by_role("button", name="Leave").click()
    expect(page).to_have_url(re.compile("embed=limit"))
    expect(settle(page).locator("[data-figure]:visible")).to_have_id("figure-limit")
    page = visit("lesson=evidence&step=2&embed=stakes,delta")
    page.keyboard.press("PageDown")
    expect(page.locator("#caption")).to_contain_text("Floor, plateau or swamp?", timeout=60_000)
    assert page.locator("#notices").inner_text() == ""


def test_a_held_key_reveals_one_poll(visit):
    page = visit("lesson=rank&step=2")
    for _ in range(4):
        page.keyboard.down("PageDown")
    assert settle(page).evaluate("Swampwatch.shown.values.lesson") == "rank"


def test_two_quick_enters_spend_one_guess(visit, exported):
    page = visit("page=quiz&seed=1", url=exported.as_uri())
    page.locator("#option-floor").evaluate(
        """async (button) => {
            button.click()
            await new Promise((done) => document.addEventListener("swampwatch:frame", done, { once: true }))
            document.getElementById(button.id).click()
        }"""
    )
    expect(settle(page).locator("#caption")).to_contain_text("guess again")
