"""The Explorer in a real JupyterLab, and in a user's own app."""

import io

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.driving import settle
from tests.notebooks import explorer_in, jupyter_lab, own_app, run_cell

PATIENCE = 120_000
RUN_AGAIN_AT_THE_NEXT_MESSAGE = """() => {
    const notebook = jupyterapp.shell.currentWidget.content
    notebook.activeCellIndex = 0
    window.ran = new Promise((done) => addEventListener("message", done, { once: true })).then(() => {
        notebook.activeCell.outputArea.model.clear()
        return jupyterapp.commands.execute("notebook:run-cell")
    })
}"""


@pytest.fixture
def page(browser):
    """Any request to another host fails the test."""
    with browser.new_page(viewport={"width": 1366, "height": 1000}) as opened:
        strangers, own = [], ("http://127.0.0.1", "data:", "blob:")
        opened.on("request", lambda request: request.url.startswith(own) or strangers.append(request.url))
        yield opened
    assert strangers == []


def test_in_jupyter_lab_of_a_new_install(page, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack))
    cells = [
        "import swampwatch\nexplorer = swampwatch.Explorer(noise=0.01)\nexplorer",
        "explorer.delta = 1e-4",
        "print('noise is', explorer.noise)",
        "import cp_engine as cp\nown = swampwatch.Explorer(data=cp.Random(noise=0.01).tensor())\nown",
        "print('rank is', own.model.rank)\nown.close()",
    ]
    with jupyter_lab(tmp_path, *cells) as address:
        page.goto(address)
        run_cell(page, 0)
        frame = explorer_in(page)
        expect(frame.locator("#dial-noise")).to_have_attribute("aria-valuetext", "1%")
        run_cell(page, 1)
        expect(frame.locator("#dial-delta")).to_have_attribute("aria-valuetext", "10⁻⁴")
        frame.locator("#dial-noise").press("End")
        expect(settle(frame).locator(".statuses")).to_contain_text("faint")
        run_cell(page, 2)
        expect(page.get_by_text("noise is 0.5")).to_be_attached()
        run_cell(page, 3)
        own = explorer_in(page, 1)
        expect(own.locator("#verdict")).to_contain_text("The rank is 3", timeout=PATIENCE)
        with page.expect_download() as saved:
            settle(own).locator("[data-value='factors.npz']").click()
        assert np.load(io.BytesIO(saved.value.path().read_bytes()))["weights"].shape == (3,)
        run_cell(page, 4)
        expect(page.locator(".jp-OutputArea").get_by_text("rank is 3")).to_be_attached()
        expect(own.locator("body")).to_have_text("This explorer has been closed.")

        frame = explorer_in(page)
        page.evaluate(RUN_AGAIN_AT_THE_NEXT_MESSAGE)
        frame.evaluate("Swampwatch.send({ set: { noise: 0.1 } })")
        page.evaluate("ran")
        expect(explorer_in(page).locator("#dial-noise")).to_have_attribute("aria-valuetext", "1%")
    assert faults == []


def test_in_a_users_own_app(page, tmp_path):
    with own_app(tmp_path) as app:
        page.goto(app.url)
        first = explorer_in(page)
        page.get_by_role("button", name="Be strict").click()
        expect(first.locator("#dial-delta")).to_have_attribute("aria-valuetext", "10⁻⁴")
        first.locator("#dial-noise").press("End")
        expect(page.get_by_text("The noise is 0.5.")).to_be_visible()
        expect(page.get_by_text("The rank is 3!")).to_be_visible(timeout=PATIENCE)
        expect(explorer_in(page, 1).locator("#dial-delta")).to_have_attribute("aria-valuetext", "10⁻²")

        settle(first).evaluate("Swampwatch.send({ set: { size: 12, cap: 20000, cosine: 0.99 } })")
        first.get_by_role("button", name="Cancel").click()
        expect(settle(first).locator("#notices")).to_contain_text("Cancelled")
        with page.expect_download() as saved:
            first.locator("#chart-curves [data-value=png]").press("Enter")
        assert saved.value.path().read_bytes().startswith(b"\x89PNG")

        first.get_by_role("link", name="Swamps").click()
        first.get_by_role("link", name="Why swamps exist").click()
        expect(first.locator("#figure-limit .stage")).to_be_in_viewport()
        assert "Traceback" not in app.log.read_text()
