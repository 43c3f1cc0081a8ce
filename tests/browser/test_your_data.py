import numpy as np
import pandas as pd
from playwright.sync_api import expect

import cp_engine as cp
from tests.driving import settle, source
from tests.readers.writers import frame

TICKS = "chart => Picture.all.get(document.querySelector(chart)).painter.chart.below[0].ticker.ticks"


def test_a_file_goes_from_upload_to_report(visit, browser, tmp_path):
    table = frame(cp.Random(noise=0.01).tensor()).replace({"sample": {"s1": "$$<img src=x>$$"}})
    table.to_excel(tmp_path / "<mine>.xlsx")
    page = visit("page=data")
    page.locator("[data-upload=tensor]").set_input_files(tmp_path / "<mine>.xlsx")
    expect(page.locator("#verdict")).to_contain_text("The rank is 3", timeout=60_000)
    expect(page.locator("#read")).to_contain_text("<mine>.xlsx, 6×6×6: sample (6)")
    before = source(settle(page), "stops")["x"]
    page.locator("#dial-delta").press("End")
    assert source(settle(page), "stops")["x"] != before
    page.get_by_role("button", name="Show rank 4").click()
    expect(page.locator("#regime")).to_contain_text("overfit")
    with page.expect_download() as saved:
        settle(page).get_by_role("button", name="Report (HTML)").click()
    saved.value.save_as(tmp_path / "report.html")
    report = visit(url=(tmp_path / "report.html").as_uri(), offline=True)
    expect(report.locator("#verdict")).to_contain_text("The rank is 3")
    assert source(report, "", "loadings-1") == source(page, "", "loadings-1")
    expect(report.locator("[data-action]:visible, [data-set]:visible")).to_have_count(0)
    page.get_by_text("Share", exact=True).click()
    expect(page.locator("#link")).to_be_hidden()


def test_a_matrix_for_each_sample_comes_as_files_or_as_a_folder(visit, tmp_path):
    for number, matrix in enumerate(cp.Random(noise=0.01).tensor()):
        pd.DataFrame(matrix, range(300, 306), range(250, 256)).to_csv(tmp_path / f"lake {number}.csv")
    page = visit("page=data")
    for kind, files, name in (("tensor", [*tmp_path.iterdir()], "6 files"), ("folder", tmp_path, tmp_path.name)):
        page.locator(f"[data-upload={kind}]").set_input_files(files)
        expect(page.locator("#read")).to_contain_text(f"Read {name}, 6×6×6", timeout=60_000)
        expect(page.locator("#verdict")).to_contain_text("The rank is 3", timeout=60_000)
    page.get_by_role("button", name="Read the trace").click()
    expect(page.locator("#notices")).to_contain_text("nothing in it")
    expect(page.locator("#verdict")).to_contain_text("The rank is 3")


def test_a_file_of_many_pieces_arrives_whole_and_its_scan_can_be_cancelled(visit, tmp_path):
    np.save(tmp_path / "large.npy", np.random.default_rng(0).random((15, 40, 7000)))
    page = visit("page=data")
    page.locator("[data-upload=tensor]").set_input_files(tmp_path / "large.npy")
    expect(page.locator("#read")).to_contain_text("15×40×7000", timeout=60_000)
    page.get_by_role("button", name="Cancel").click()
    expect(settle(page).locator("#read")).to_contain_text("15×40×7000")
    page.get_by_role("button", name="Run it").click()
    expect(page.locator("#busy")).to_be_visible()


def double_click(page, button):
    """As a person does it: the page has time to answer the first click before the second comes."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)


def test_a_double_click_acts_once_and_leaving_asks_first(visit):
    page = visit("page=data&example=spectra&more=1&max_rank=3")
    for count, title in enumerate(("Scale", "Centre"), 1):
        double_click(page, page.get_by_role("form", name=title, exact=True).get_by_role("button"))
        expect(page.locator(".step")).to_have_count(count)
    double_click(page, page.get_by_role("button", name="Undo step 1"))
    expect(page.locator(".step")).to_contain_text(["Centred"])
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Quiz").click(no_wait_after=True)
    expect(page.locator(".step")).to_have_count(1)
    page.wait_for_timeout(300)
    assert asked == ["beforeunload"]
    quiz = visit("page=quiz&seed=1")
    double_click(quiz, quiz.locator("#option-floor"))
    expect(quiz.locator("[data-action=reguess]")).to_have_count(3)


def test_a_file_that_reads_two_ways_gets_two_buttons_and_every_slice_its_label(visit, tmp_path):
    table = frame(1 + np.abs(cp.Random(noise=0.01).tensor())).replace({"wave": {262.5: 300}}).astype({"wave": int})
    table.assign(signal=table.signal.map("{:.3f}".format)).to_csv(tmp_path / "a.tsv", sep="\t", index=False)
    page = visit("page=data")
    page.locator("[data-upload=tensor]").set_input_files(tmp_path / "a.tsv")
    expect(page.locator("#read button")).to_have_count(2, timeout=60_000)
    page.locator("#read button").first.click()
    expect(page.locator("#preview")).to_contain_text(f"{table.signal[0]:.3f}".rstrip("0"), timeout=60_000)
    expect(page.locator("#loadings-title")).to_be_visible(timeout=60_000)
    ticks = [settle(page).evaluate(TICKS, f"[data-chart=loadings-{axis}]") for axis in (0, 1)]
    assert (ticks[0], ticks[1][0], ticks[1][-1]) == ([1, 2, 3, 4, 5, 6], 250, 300)


def test_a_pasted_trace_is_drawn_with_its_stops(visit):
    page = visit("page=data")
    page.locator("#pasted").fill(str((0.1 - 5e-6 * np.arange(200)).tolist()))
    page.get_by_role("button", name="Read the trace").click()
    expect(page.locator("#verdict")).to_contain_text("still falling", timeout=60_000)
    expect(page.locator("#stops")).to_contain_text("pyttb")
    assert source(settle(page), "stops")["x"] == [11]


def test_with_data_loaded_a_trace_can_still_be_chosen(visit, tmp_path):
    (tmp_path / "errors.txt").write_text("[0.5, 0.4, 0.3]")
    page = visit("page=data&example=border")
    page.locator("#pasted").focus()
    with page.expect_file_chooser() as chooser:
        page.locator("[data-upload=trace]").click(delay=50)
    chooser.value.set_files(tmp_path / "errors.txt")
    expect(page.locator("#verdict")).to_contain_text("still falling", timeout=60_000)


def test_every_name_is_shown_and_a_cancelled_rank_is_taken_back(visit, tmp_path):
    countries = ["Netherlands", "Switzerland", "Luxembourg", "Portugal", "Germany", "Slovenia", "Lithuania", "Denmark"]
    values = np.einsum("ir,jr,kr->ijk", *(np.random.default_rng(0).random((n, 2)) for n in (8, 40, 40)))
    np.savez(tmp_path / "a.npz", X=values + 0.01 * np.random.default_rng(1).random(values.shape), country=countries)
    page = visit("page=data", width=1000)
    page.locator("[data-upload=tensor]").set_input_files(tmp_path / "a.npz")
    expect(page.locator("#loadings-title")).to_be_visible(timeout=60_000)
    assert settle(page).evaluate(TICKS, "[data-chart=loadings-0]") == [*range(1, 9)]
    before = page.locator("#any-rank").input_value()
    page.locator("#any-rank").select_option("20")
    page.get_by_role("button", name="Cancel").click()
    expect(settle(page).locator("#any-rank")).to_have_value(before)
