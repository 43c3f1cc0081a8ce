"""From raw files to a model, by clicks alone."""

import numpy as np
from playwright.sync_api import expect

from cp_engine.tensors import term_cosines
from tests.driving import point_at, settle
from tests.engine.test_nonnegative import positive

PATIENCE = 120_000


def opened(visit, path, **options):
    page = visit("page=data", **options)
    page.locator("[data-upload=tensor]").set_input_files(path)
    expect(page.locator("#verdict h2")).to_be_in_viewport(timeout=PATIENCE)
    return page


def add_step(page, title, mode=None, **fields):
    if not (form := page.get_by_role("form", name=title, exact=True)).is_visible():
        page.get_by_text("Add a step").click()
    count = page.locator(".step").count()
    if mode:
        form.locator("select").select_option(mode)
    for name, text in fields.items():
        form.locator(f"[name={name}]").fill(text)
    form.get_by_role("button").click()
    expect(page.locator(".step")).to_have_count(count + 1, timeout=PATIENCE)


def test_an_odd_sample_is_picked_dropped_and_restored(visit, tmp_path):
    tensor = positive(0, (12, 9, 10), 2, 0.02)
    tensor[6] += positive(1, (9, 10), 1)
    np.save(tmp_path / "a.npy", tensor)
    page = opened(visit, tmp_path / "a.npy", width=390, height=700)
    expect(page.locator("#replication")).to_contain_text("these 3 terms do not all replicate", timeout=PATIENCE)
    settle(page).locator("#shown-slice").select_option("1")
    expect(page.locator("#outlying .chosen th")).to_have_text("1")
    settle(page).locator("#chart-outliers").scroll_into_view_if_needed()
    (dots,) = page.evaluate("Swampwatch.shown['marks:outliers:slices']")
    at = dots["sets"].index({"slice": 7})
    page.mouse.click(*point_at(settle(page), "outliers", dots["x"][at], dots["y"][at]))
    expect(page.locator("#outlying .chosen th")).to_have_text("7")
    page.get_by_role("button", name="Drop and refit: 7").click()
    expect(page.locator("#replication")).to_contain_text("these 2 terms replicate", timeout=PATIENCE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Undo step 1").click()
    expect(page.locator("#verdict")).to_contain_text("The rank is 3", timeout=PATIENCE)


def test_dreem_gives_the_published_six_terms(visit, shared):
    page = opened(visit, shared / "data/dreem15.npz")
    page.get_by_role("button", name="Cut the scatter").click()
    expect(page.locator(".step")).to_have_count(1)
    add_step(page, "Keep", "em", high="580")
    add_step(page, "Keep", "ex", low="250", high="")
    add_step(page, "Scale", "mode 1")
    page.get_by_role("checkbox", name="Non-negative terms").check()
    page.locator("#any-rank").select_option("6", timeout=PATIENCE)
    expect(page.locator("#loadings-title")).to_have_text("Non-negative loadings at rank 6", timeout=PATIENCE)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Factors (.npz)").click()
    ours, published = np.load(saved.value.path()), np.load(shared / "data/dreem_published_loadings.npz")
    cosines = term_cosines([published["em_loadings"], published["ex_loadings"]], [ours["factor_1"], ours["factor_2"]])
    assert (cosines.max(axis=1).min() >= 0.95, len({*cosines.argmax(axis=1)})) == (True, 6)


def test_il2_is_cured_in_one_click(visit, shared):
    page = opened(visit, shared / "data/il2.npy")
    page.locator("#any-rank").select_option("3")
    page.get_by_role("button", name="Fit rank 3 non-negatively").click(timeout=PATIENCE)
    expect(page.locator("#regime")).to_contain_text(
        "a floor. There is a best fit, with an error of 24.98%", timeout=PATIENCE
    )


def test_dorrits_four_terms_replicate(visit, shared):
    page = opened(visit, shared / "data/dorrit_masked.npy")
    expect(page.locator("#verdict")).to_contain_text("The rank is 4")
    expect(page.locator("#replication")).to_contain_text("these 4 terms replicate", timeout=PATIENCE)


def test_the_girls_are_centred_and_scaled(visit, shared):
    page = opened(visit, shared / "data/girls.npy")
    add_step(page, "Centre", "mode 1")
    add_step(page, "Scale", "mode 2")
    expect(page.locator("#evidence tbody tr").nth(2)).to_contain_text("77.4%", timeout=PATIENCE)
