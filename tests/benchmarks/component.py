"""Dial to paint inside the Explorer component, in JupyterLab and in a user's own app."""

import tempfile
import time
from pathlib import Path
from statistics import median

import panel as pn
from playwright.sync_api import sync_playwright

from tests.benchmarks.paint import TIMERS
from tests.driving import BROWSER, settle
from tests.notebooks import explorer_in, jupyter_lab, own_app, run_cell


def dials(page, began):
    frame = explorer_in(page)
    opening = time.perf_counter() - began
    page.wait_for_timeout(8000)  # the kernels load meanwhile
    settle(frame).evaluate(TIMERS)
    times = [
        median(frame.evaluate("a => drag(...a)", [name, [step % 8], "curves-panel"]) for step in range(32))
        for name in ("delta", "window", "noise", "cosine")
    ]
    return f"on show in {opening:.1f} s; δ, window, noise and cosine paint in {', '.join(f'{t:.0f}' for t in times)} ms"


def measure():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(viewport={"width": 1366, "height": 1000})
        with jupyter_lab(Path(folder), "import swampwatch\nswampwatch.Explorer()") as address:
            page.goto(address)
            began = time.perf_counter()
            run_cell(page, 0)
            yield f"JupyterLab, Panel {pn.__version__}", dials(page, began)
        with own_app(Path(folder)) as app:
            began = time.perf_counter()
            page.goto(app.url)
            yield f"a user's app, Panel {pn.__version__}", dials(page, began)
