"""What a page declares, what its frame fills and what its template holds are the same things."""

import pytest
from bs4 import BeautifulSoup

from swampwatch.figure.drawings import DrawingSpec, drawings_store
from swampwatch.findings.studies import DRAWN
from swampwatch.shell.page import TITLES
from tests.driving import drawn

FULLEST = {
    "story": {},
    "explore": {"noise": 0.01, "opinion": 1, "marks": "tools", "start": "svd"},
    "swamps": {"opinion": 1, "overfit": 1},
    "quiz": {"seed": 0, "answers": "f"},
    "findings": {},
    "data": {"example": "spectra", "marks": "tools"},
}
"""Settings that show all that a page has."""
MORE_MODES = {"loadings-3", "loadings-4", "loadings-5", "halves-2", "halves-3", "halves-4"}


@pytest.mark.parametrize("name", TITLES)
def test_the_frame_and_the_declarations_match_the_template(visit, name):
    visitor = visit(page=name, **FULLEST[name])
    frame, page = visitor.settle(), visitor.page
    texts = [str(page.body(frame)), *(piece for key, piece in frame.items() if key.startswith("html:"))]
    soup = BeautifulSoup("".join(texts), "html.parser")

    def held(attribute):
        return {word for node in soup.select(f"main [{attribute}]") for word in node.get_attribute_list(attribute)}

    def filled(kind):
        return {key.split(":")[1] for key in frame if key.startswith(f"{kind}:")}

    names = held("id") | held("class") | {node["id"] for node in soup.select("[id]")}
    names |= {word for node in soup.select("[class]") for word in node["class"]}
    assert filled("html") | {*frame["mark:stale"], *frame.get("shown", ()), *getattr(page, "parts", ())} <= names
    assert filled("plot") == held("data-chart") - MORE_MODES
    assert filled("figure") == held("data-figure")
    assert {name for name in filled("table") | filled("plot") if "scene" not in name} <= held("data-saves")
    assert set(page.controls) == held("data-control")


@pytest.mark.parametrize("family", ["mixed", "slow", "noisy"])
def test_every_studys_points_and_bars_lie_within_its_axes(visit, family):
    frame = visit(page="findings", family=family).settle()
    for chart in (f"{name}-study" for name in DRAWN):
        plot, bars = frame[f"plot:{chart}"], drawn(frame, "intervals", chart)
        for side in "xy":
            ends, categories = plot[side]["range"], plot[side].get("categories")
            assert all(at in categories if categories else min(ends) <= at <= max(ends) for at in bars[side]), chart


def test_the_drawing_is_shipped():
    if not drawings_store().folder.is_dir():
        pytest.skip("no drawing is shipped for this Bokeh release")
    assert drawings_store().load(DrawingSpec()), "Run `swampwatch precompute --missing`."
