import os
import time

import pytest

from tests.browser.firefox import FIREFOX, firefox


@pytest.mark.parametrize("source", ["server", "exported"])
def test_a_dial_a_download_and_the_wall_work_in_firefox(request, tmp_path, source):
    if not FIREFOX:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox on PATH")
    site = request.getfixturevalue(source)
    url = site.url if source == "server" else site.as_uri()
    with firefox(tmp_path) as browser:
        browser.open(url)
        before = browser.value("Swampwatch.shown['marks:curves:stops'].map(({ x }) => x[0])")
        browser.drag("#dial-delta", (0.2, 0.5), (0.6, 0.5), (0.99, 0.5))
        browser.until("Swampwatch.shown.values.delta === '1e-06' && !Swampwatch.inFlight()")
        assert sum(browser.value("Swampwatch.shown['marks:curves:stops'].map(({ x }) => x[0])")) > sum(before)

        browser.drag("#chart-curves [data-value=png]", (0.5, 0.5))
        saved = tmp_path / "swampwatch-curves.png"
        for _ in range(300):
            if saved.exists() and saved.stat().st_size:
                break
            time.sleep(0.1)
        assert saved.read_bytes().startswith(b"\x89PNG")

        browser.open(f"{url}?page=story")
        browser.drag("[data-panel=plane]", (0.5, 0.8), (0.5, 0.5), (0.5, 0.25))
        browser.until("document.getElementById('wall-says').textContent.includes('Beyond the wall')")
        assert not browser.errors, browser.errors
