"""From starting the server to the first chart, with an empty Numba cache; and the same for the exported file."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.driving import BROWSER, PANEL_SERVE, SWAMPWATCH_SERVE, serving, settle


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
        yield from exported(browser)


def exported(browser):
    with tempfile.TemporaryDirectory() as folder:
        path, began = Path(folder, "site.html"), time.perf_counter()
        subprocess.run([sys.executable, "-m", "swampwatch", "export", "--out", path], check=True, capture_output=True)
        yield "writing the export", f"{time.perf_counter() - began:.0f} s, {path.stat().st_size / 1e6:.1f} MB"
        for name in ("explore", "story", "swamps", "quiz", "findings"):
            with browser.new_page() as page:
                page.goto(f"{path.as_uri()}?page={name}", wait_until="commit")
                yield f"  its {name} page, from disk", f"{settle(page).evaluate('performance.now()') / 1000:.1f} s"
