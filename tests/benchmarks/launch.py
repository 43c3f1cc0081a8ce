"""From starting the server to the first chart, with an empty Numba cache."""

import tempfile
import time

from playwright.sync_api import sync_playwright

from tests.driving import BROWSER, PANEL_SERVE, SWAMPWATCH_SERVE, serving


def measure():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        for command in (SWAMPWATCH_SERVE, PANEL_SERVE):
            page, began = browser.new_page(), time.perf_counter()
            with tempfile.TemporaryDirectory() as cache, serving(command, NUMBA_CACHE_DIR=cache) as server:
                page.goto(server.url)
                page.wait_for_selector("body[data-drawn]")
                seconds = time.perf_counter() - began
                page.close()
            yield f"`{' '.join(command[:2])}` to the first chart", f"{seconds:.1f} s"
