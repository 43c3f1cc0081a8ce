"""A saved file holds its figure's true values, and says what produced them."""

import csv
import io
from dataclasses import fields, replace
from urllib.parse import parse_qsl, urlencode
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cp_engine.rules.deadline import Deadline
from cp_engine.store.cache import Store
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import GallerySpec
from swampwatch.figure.marks import Guide
from swampwatch.figure.plot import Cube, Plot
from swampwatch.findings.studies import DRAWN, StudySpec, study
from swampwatch.lessons import order, step_at
from swampwatch.shell.frame import Parts, Placed
from swampwatch.shell.page import OPENING
from swampwatch.site.rehearsal import Unwatched
from tests.driving import settle, unfolded


def download(page, name, kind="csv"):
    """Taken just before the browser saves it, since that allows only ten files a second."""
    address = page.locator(f"[data-saves={name}] [data-value={kind}]").evaluate(
        """(button) => new Promise((done) => {
            const reader = Object.assign(new FileReader(), { onload: () => done(reader.result) })
            Swampwatch.save = (blob) => reader.readAsDataURL(blob)
            button.click()
        })"""
    )
    return urlopen(address).read()


def table(page, name, **options):
    return pd.read_csv(io.BytesIO(download(page, name)), **options)


def saved(page, chart, layer=None):
    """Its rows, with the axes' columns renamed x and y."""
    rows = table(page, chart, skiprows=1, names=["layer", "series", "x", "y", "setting"])
    return rows[rows.layer == layer] if layer else rows


def true_points(marks, head=np.inf):
    rows = [
        (m, *point) for m in marks if m.name for point in np.broadcast(*map(objects, (m.texts or m.name, m.x, m.y)))
    ]
    shown = [(name, x, y) for m, name, x, y in rows if (y == y or isinstance(m, Guide)) and not (m.timed and x > head)]
    return [(name, *map(comparable, (x, y))) for name, x, y in shown]


def objects(values):
    return np.array(values, dtype=object, ndmin=1)


def comparable(value):
    return value if isinstance(value, str) else pytest.approx(float(value), rel=1e-4, nan_ok=True)


def file_points(file, panel=None):
    _, *lines = csv.reader(file.decode("utf-8-sig").splitlines())
    rows = [row[3:6] if panel else row[1:4] for row in lines if panel in (None, row[0])]
    return [(name, *(text if text[:1].isalpha() else float(text or "nan") for text in point)) for name, *point in rows]


def figures(parts, name=""):
    """Every plot and scene of a typed frame, by the name that it saves under."""
    if isinstance(parts, Plot | Placed):
        yield name.removesuffix("-figure"), parts
    elif isinstance(parts, Parts):
        for field in fields(parts):
            yield from figures(getattr(parts, field.name), field.name.replace("_", "-"))
    elif isinstance(parts, dict | list):
        for key, item in parts.items() if isinstance(parts, dict) else enumerate(parts):
            yield from figures(item, f"{key}-{name}" if isinstance(parts, dict) else f"{name}-{key}")


@pytest.mark.parametrize(
    "query", ["more=1&noise=0.001", "page=swamps&more=1&sweep=6000", "page=findings&more=1", "page=story"]
)
def test_every_figures_file_holds_its_results_values(visit, query):
    page, twin = unfolded(visit(query, reduced_motion="reduce")), Unwatched(dict(parse_qsl(query)))
    twin.frame()
    page.evaluate("document.querySelectorAll('.fold').forEach((fold) => { fold.open = true })")
    for name, figure in figures(twin.page.draw()):
        if isinstance(figure, Plot):
            marks = sorted(
                (mark for mark in figure.marks if mark.tag != "slope"),
                key=lambda mark: list(figure.layers).index(mark.tag),
            )
            assert file_points(download(page, name)) == true_points(marks), name
            continue
        position = figure.scene.positions[figure.place]
        file = download(page, name) if figure.scene.panels or position.panels else None
        for panel, drawn in {**figure.scene.panels, **position.panels}.items():
            if isinstance(drawn, Cube):
                front = table(page, name).query("panel == @panel and series == 'front'").value
                middle = drawn.tensor[:, :, len(drawn.tensor) // 2]
                np.testing.assert_allclose(front, middle.ravel(), atol=1e-3 * np.abs(middle).max())
            elif not figure.scene.extras.get("steered"):
                marks = [*drawn.marks, *position.marks.get(panel, ())]
                saved = [row for row in file_points(file, panel) if name != "valley" or row[0] == "an exact fit"]
                assert saved == true_points(marks, position.head or np.inf), (name, panel)


@pytest.mark.parametrize(("query", "names"), [("page=story", ["plateau"]), ("page=findings", ["still-3", "claims"])])
def test_the_story_the_essays_and_the_claims_save_as_images(visit, query, names):
    page = unfolded(visit(query))
    for name in names:
        colours = Image.open(io.BytesIO(download(page, name, "png"))).convert("RGB").getcolors(1 << 20)
        assert len(colours) > 200
        assert len(table(page, name)) > 30


def test_every_point_of_a_study_is_in_one_row_of_its_table():
    for name in DRAWN:
        draw = study(name).chart
        measured = Store().load(StudySpec(name))
        measured = measured.where(family="mixed") if name == "cost" else measured
        comparison = replace(draw(measured), lies_down=False)
        for _, x, y in true_points(mark for mark in comparison.plot("").marks if mark.tag == "points"):
            rows = [row.values() for row in measured if x in row.values()]
            assert any(y in (value, 100 * value) for row in rows for value in row if isinstance(value, float)), name


def test_swamps_files_hold_kinds_and_their_own_tensors(visit):
    page, stall = visit("page=swamps&more=1&cosine=0.8"), Store().load(GallerySpec(Ending.STALL))
    strip, fired = saved(page, "strip", "alarms"), stall.fired(Deadline())
    assert strip[strip.y == "stall"].x.tolist() == np.where(fired, fired, stall.lengths).tolist()
    setting = saved(page, "error-stack-3").setting.iloc[0]
    assert ("cosine 0.99" in setting, "0.8" in setting) == (True, False)


def test_the_fit_saves_the_lines_that_it_shows(visit):
    page = visit(f"{urlencode(OPENING)}&sweep=400")
    rows = table(page, "fit").query("series == 'faint'")
    truth, fitted = (rows[rows.layer == layer] for layer in ("truth", "fitted"))
    np.testing.assert_allclose(fitted.value, truth.value, atol=0.001)
    assert truth.value.max() == pytest.approx(1 / 20, rel=0.1)
    measured, fit = (table(page, "fit").query(f"series == '{name}'").value for name in ("measured", "fit"))
    np.testing.assert_allclose(fit, measured, atol=0.02 * measured.max())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("fit", ["faint: missing ✗", "magnified", "the miss", "Shaded peaks are true."]),
        ("cells", ["δ = 10⁻²", "2 ✗"]),
    ],
)
def test_a_saved_picture_has_all_the_words_of_the_one_on_screen(visit, name, words):
    page = visit()
    page.evaluate("window.written = []; CanvasRenderingContext2D.prototype.fillText = (text) => written.push(text); 0")
    picture = Image.open(io.BytesIO(download(page, name, "png"))).convert("RGB")
    assert [each for each in words if each not in " ".join(page.evaluate("written"))] == []
    assert name != "fit" or {(204, 79, 0), (36, 86, 214)} <= {colour for _, colour in picture.getcolors(1 << 20)}


def test_a_saved_picture_has_no_key_to_what_is_hidden(visit):
    page = visit("page=explore")
    page.evaluate("window.written = []; CanvasRenderingContext2D.prototype.fillText = (text) => written.push(text); 0")
    download(page, "curves", "png")
    words = " ".join(page.evaluate("written"))
    assert "on a plateau" in words and "tenfold" not in words


def test_each_row_of_explores_file_has_its_own_setting(visit):
    page = visit("noise=0.01&more=1")
    page.get_by_role("button", name="Pin curves").click()
    settle(page).evaluate("Swampwatch.send({ set: { noise: 0, sweep: 20 } })")
    settle(page)
    curves = saved(page, "curves").groupby("layer").setting.first()
    assert ("noise 1%" in curves["pinned"], "up to sweep" in curves["pinned"]) == (True, False)
    assert ("noise none" in curves["whole"], "up to sweep" in curves["whole"]) == (True, False)
    assert "up to sweep 20" in saved(visit("page=swamps&sweep=20"), "pair-error-1").setting[0]


@pytest.mark.parametrize("is_exported", [False, True])
@pytest.mark.parametrize("embed", ["noise,cosine,spread,delta,window", "plateau"])
def test_an_embedded_lesson_plays_through(visit, server, exported, is_exported, embed):
    url, seen = exported.as_uri() if is_exported else server.url, set()
    for lesson, number in order():
        step = step_at(lesson, number)
        if step.page in seen or step.figure == "plateau":
            continue
        seen.add(step.page)
        page = settle(visit(f"lesson={lesson}&step={number}&guess=9&embed={embed}", url=url))
        assert page.locator("#notices").inner_text() == ""
        assert page.locator("[data-figure]:visible" if step.figure else ".dial:visible, figure:visible").count()
        assert step.page != "swamps" or page.locator("#play").is_visible()
