"""No text is cut off, lies on other text or is crossed by a line."""

from pathlib import Path

import pytest

from swampwatch.lessons import LESSONS
from swampwatch.story import FIGURES
from tests.driving import settle, unfolded

FAULTS = Path(__file__).with_name("text_faults.js").read_text("utf-8")
PICTURES = ".panel, .chart, .cubes, .cells, .pair .run, #figure-limit .stage"
"""The last two are each one picture in two rows."""
SCREENS = {"laptop": (1366, 768, 0), "projector": (1280, 720, 1), "phone": (390, 844, 0)}


def on(visit, screen, query):
    width, height, projector = SCREENS[screen]
    return visit(f"{query}&projector={projector}", width, height=height, reduced_motion="reduce")


def faults(page):
    settle(page).wait_for_function(
        "Bokeh.index.roots.every((view) => !view._needs_paint || !view.el.checkVisibility())"
    )
    return page.evaluate(FAULTS)


@pytest.mark.parametrize("screen", SCREENS)
def test_every_story_figure_along_its_control(visit, screen):
    page, found = on(visit, screen, "page=story"), []
    for share in (0, 0.13, 0.31, 0.5, 0.69, 0.87, 1):
        page.evaluate(
            """([names, share]) => Swampwatch.send({ set: Object.fromEntries(names.map((name) => {
                const { positions } = JSON.parse(Swampwatch.shown[`figure:${name}`])
                return [name, positions[Math.round(share * (positions.length - 1))].value]
            })) })""",
            [list(FIGURES), share],
        )
        found += faults(page)
    assert found == []


@pytest.mark.parametrize("screen", ["projector", "phone"])
@pytest.mark.parametrize("lesson", LESSONS)
def test_every_lesson_step_before_and_after_its_reveal(visit, lesson, screen):
    for number in range(1, len(LESSONS[lesson].steps) + 1):
        page = on(visit, screen, f"lesson={lesson}&step={number}")
        for _ in ("asked", "revealed"):
            assert faults(page) == [], number
            if screen == "projector":
                assert max(page.locator(PICTURES).evaluate_all("all => all.map((e) => e.clientHeight)")) >= 400, number
                assert page.evaluate("document.documentElement.scrollHeight") <= 720, number
            page.evaluate("Swampwatch.send({ action: 'guess', value: 1 })")
        page.close()


@pytest.mark.parametrize("screen", SCREENS)
def test_explore_and_swamps(visit, screen):
    page = on(visit, screen, "")
    for noise, cosine, delta in (
        (0, 0.6, 0.01),
        (0.1, 0.6, 0.01),
        (0.5, 0.05, 0.01),
        (0.001, 0.9, 0.01),
        (0.01, 0.9, 1e-4),
        (0, 0.4, 0.1),
        (0.03, 0.99, 1e-6),
    ):
        page.evaluate("set => Swampwatch.send({ set })", {"noise": noise, "cosine": cosine, "delta": delta})
        assert faults(page) == [], (noise, cosine, delta)
    page = on(visit, screen, "page=swamps")
    for settings in ({}, {"deadline": 6000, "sweep": 6000}, {"more": 1, "deadline": 20}):
        page.evaluate("set => Swampwatch.send({ set })", settings)
        assert faults(page) == [], settings


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_the_essays_figures(visit, screen):
    page = unfolded(on(visit, screen, "page=findings"))
    for spread in (1, 3, 20):
        page.evaluate("set => Swampwatch.send({ set })", {"essays": spread})
        assert faults(page) == [], spread


def test_the_check_sees_a_label_on_a_line(visit):
    page = visit("page=explore")
    page.evaluate("""() => {
        const { painter } = Picture.all.get(document.querySelector("[data-chart=curves]"))
        const [labels, dots] = ["labels", "dots"].map((name) => painter.layer(name).data_source)
        labels.data = { ...labels.data, x: labels.data.x.map(() => dots.data.x[0]), y: labels.data.y.map(() => dots.data.y[0]) }
    }""")  # noqa: E501
    assert any("struck through" in fault for fault in page.evaluate(FAULTS))
