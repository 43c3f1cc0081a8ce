import importlib.util
import signal
import socket
import sys
import time

import numpy as np
import pytest
from playwright.sync_api import expect

import cp_engine as cp
from cp_engine.support.notation import number
from tests.browser.proxy import proxied
from tests.driving import PANEL_SERVE, SWAMPWATCH_SERVE, serving, settle, source

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX signals")


@pytest.fixture(scope="module")
def own_server(browser):
    with serving(SWAMPWATCH_SERVE) as running:
        yield running


@pytest.fixture
def behind_proxy(browser, own_server):
    """The browser sees another port than the server's, as with `docker run -p 8080:5006`."""
    with proxied(own_server) as proxy, browser.new_page() as page:
        yield page, proxy


def turn_delta(page):
    before = source(page, "stops")["x"]
    page.locator("#dial-delta").press("End")
    assert source(settle(page), "stops")["x"] != before


def test_a_refused_socket_is_named_and_the_page_recovers(behind_proxy):
    page, proxy = behind_proxy
    proxy.refuses_sockets = True
    page.goto(proxy.url)
    expect(page.locator("[data-kind=refused]")).to_be_visible(timeout=30_000)
    proxy.refuses_sockets = False
    turn_delta(settle(page))
    expect(page.locator("#connection .notice:visible")).to_have_count(0)


def test_a_stall_is_noticed_on_an_idle_page(behind_proxy):
    page, proxy = behind_proxy
    page.goto(proxy.url)
    settle(page)
    proxy.flowing.clear()
    expect(page.locator("[data-kind=late]")).to_be_visible(timeout=30_000)
    proxy.flowing.set()
    expect(page.locator("#connection .notice:visible")).to_have_count(0, timeout=30_000)
    turn_delta(page)


def test_after_a_cut_the_page_reconnects_with_its_settings_and_its_file(behind_proxy, tmp_path):
    page, proxy = behind_proxy
    np.save(tmp_path / "mine.npy", cp.Random(noise=0.01).tensor())
    page.goto(f"{proxy.url}?page=data&window=30")
    settle(page).locator("[data-upload=tensor]").set_input_files(tmp_path / "mine.npy")
    expect(page.locator("#verdict")).to_contain_text("The rank is 3", timeout=60_000)
    page.get_by_role("button", name="Drop and refit").first.click()
    expect(page.locator("#steps")).to_contain_text("5×6×6")
    settle(page).evaluate("window.sameDocument = true")
    proxy.cut()
    expect(page.locator("[data-kind=lost]")).to_be_visible()
    page.locator("#dial-delta").press("End")
    expect(page.locator("#caption")).to_contain_text("δ = 10⁻⁶ over 30 sweeps", timeout=60_000)
    expect(page.locator("#python")).to_contain_text("cp.Drop(")
    assert page.evaluate("window.sameDocument")


def test_the_ways_back_outlast_a_cut(behind_proxy, tmp_path):
    page, proxy = behind_proxy
    np.save(tmp_path / "mine.npy", cp.Random(noise=0.01).tensor())
    page.goto(f"{proxy.url}?page=data")
    settle(page).locator("[data-upload=tensor]").set_input_files(tmp_path / "mine.npy")
    page.get_by_role("button", name="Drop and refit").first.click(timeout=60_000)
    expect(page.locator("#steps")).to_contain_text("5×6×6")
    page.get_by_role("button", name="An error trace").click()
    for _ in range(2):
        settle(page)
        proxy.cut()
        expect(page.locator("[data-kind=lost]")).to_be_visible()
    settle(page).get_by_role("button", name="Back to mine.npy and its 1 step").click()
    expect(page.locator("#steps")).to_contain_text("5×6×6", timeout=60_000)


def test_a_page_outlives_its_server(browser):
    with browser.new_page() as page:
        with serving(SWAMPWATCH_SERVE) as server:
            page.goto(server.url)
            turn_delta(settle(page))
            before = source(page, "stops")
        expect(page.locator("[data-kind=lost]")).to_be_visible(timeout=30_000)
        with serving(SWAMPWATCH_SERVE, port=server.port):
            expect(page.locator("#connection .notice:visible")).to_have_count(0, timeout=60_000)
            assert source(settle(page), "stops") == before


@posix
def test_two_processes_ask_no_other_host_and_both_end_on_sigterm(visit):
    with serving((*SWAMPWATCH_SERVE, "--processes", "2")) as server:
        for _ in range(6):
            page = visit(url=server.url)
            turn_delta(page)
            page.goto("about:blank")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
        for _ in range(300):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", server.port)):
                    return
            time.sleep(0.1)
        pytest.fail("a process still listens")


@pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["panel.io.asgi", "uvicorn"])), reason="needs Panel 1.12 and uvicorn"
)
def test_the_dials_work_on_asgi(visit):
    with serving((*PANEL_SERVE, "--server", "asgi")) as server:
        page = visit("more=1", url=server.url)
        turn_delta(page)
        page.get_by_role("button", name="New tensors").dispatch_event("click")
        expect(settle(page).locator("#source")).to_have_text("refitted")
        page.goto("about:blank")
        assert "Traceback" not in server.log.read_text()


def test_the_browser_writes_numbers_as_python_does(visit):
    rng = np.random.default_rng(0)
    values = [
        0,
        0.125,
        0.285,
        2.5,
        0.001,
        0.00099996,
        999_999.7,
        *rng.standard_normal(500) * 10.0 ** rng.integers(-18, 9, 500),
    ]
    cases = [(float(value), digits) for value in values for digits in (1, 2, 3, 5)]
    written = visit("page=explore").evaluate("cases => cases.map((each) => Swampwatch.number(...each))", cases)
    assert written == [number(*each) for each in cases]
