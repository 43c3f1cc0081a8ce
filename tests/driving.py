"""Start the real server on loopback and drive it with a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "chromium-headless-shell"])), None
)
PANEL_SERVE = ("panel", "serve", "app", "--liveness", "--allow-websocket-origin", "127.0.0.1:{port}")
SWAMPWATCH_SERVE = ("swampwatch", "serve")


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/app"


@contextmanager
def serving(command=PANEL_SERVE, cwd=ROOT, port=0, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    arguments = [sys.executable, "-m", *(word.format(port=port) for word in command)]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "server.log")).open("w") as output:
        process = subprocess.Popen(
            [*arguments, "--address", "127.0.0.1", "--port", str(port)],
            cwd=cwd, stdout=output, stderr=output, env=os.environ | environment, start_new_session=True,
        )  # fmt: skip
        try:
            while not answers(f"http://127.0.0.1:{port}/liveness"):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield Server(port, process, log)
        finally:
            process.terminate()
            process.wait()


def answers(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30).status == 200
    except OSError:
        return False


def settle(page):
    """Wait until the server has answered everything and the charts are drawn."""
    settled = "body[data-settled=true][data-drawn]:not(:has([data-moving], [data-loading]))"
    page.wait_for_function("settled => !!document.querySelector(settled)", arg=settled, polling=20, timeout=120_000)
    return page


def unfolded(page):
    """Open all that the page keeps folded behind a button."""
    page.locator("[data-local=fold][aria-expanded=false]").evaluate_all("all => all.forEach((fold) => fold.click())")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return settle(page)


def click_on(page):
    """Press a clicker until it leaves this step, and return whether it played anything first."""
    has_played = page.evaluate("""() => {
        const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown", bubbles: true }))
        press()
        const isPlaying = !!document.querySelector("[data-moving]") || window.play?.textContent === "Pause"
        if (isPlaying) press()  // which skips to the end
        return isPlaying
    }""")  # noqa: E501
    if has_played:
        settle(page).keyboard.press("PageDown")
    return has_played


def drawn(frame, tag, chart="curves"):
    """The marks of one tag in a frame, as `columns` gives them."""
    return columns(frame[f"marks:{chart}:{tag}"] if tag in frame[f"plot:{chart}"]["tags"] else [])


def source(page, tag, chart="curves"):
    """The same of what a chart has painted in the browser, as far as playback shows it."""
    return columns(
        page.evaluate(
            """([tag, chart]) => {
                const { shapes, plot } = Picture.all.get(document.querySelector(`[data-chart=${chart}]`)).painting
                const values = (places, { log }) => places.map((at) => Number((log ? 10 ** at : at).toPrecision(6)))
                return shapes.filter(({ mark, xs }) => (mark.tag ?? "") === tag && xs.length)
                    .map(({ mark, xs, ys }) => ({ ...mark, x: values(xs, plot.x), y: values(ys, plot.y) }))
            }""",
            [tag, chart],
        )
    )


def columns(marks):
    """`xs` and `ys` have a list for each mark, and the others a value for each point."""
    points = [(mark, at) for mark in marks for at in range(len(mark["x"]))]
    table = {f"{axis}s": [mark[axis] for mark in marks] for axis in "xy"}
    table |= {axis: [mark[axis][at] for mark, at in points] for axis in "xy"}
    return table | {name: [mark.get(name) for mark, _ in points] for name in ("name", "shape", "tone")}


def point_at(page, chart, x, y):
    """Where these values are on the screen."""
    return page.evaluate(
        """([chart, x, y]) => {
            const node = document.querySelector(`[data-chart=${chart}]`), { plot, box, ...view } = Picture.all.get(node).painting
            const corner = node.getBoundingClientRect(), scales = Axes.scalesOf(view, box)
            return [corner.x + box.left + scales.x(Shapes.placeOn(plot.x)(x)), corner.y + box.top + scales.y(Shapes.placeOn(plot.y)(y))]
        }""",  # noqa: E501
        [chart, x, y],
    )


def picture(page):
    """All that the page shows: the visible text and controls, and what Bokeh holds for every visible chart."""
    return page.evaluate("""async () => {
        for (const fold of document.querySelectorAll(".fold:not([open])")) {  // no link says which are open
            fold.open = true
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))
        }
        const seen = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility())
        const texts = Object.keys(Swampwatch.shown).filter((key) => /^html:(?!notices|source|ways|pin$)/.test(key))
        const drawn = ({ renderers, x_range, y_range }) => [
            renderers.filter(({ name }) => name !== "labels").map(({ data_source: { data } }) => JSON.stringify(data.ys ?? data.y)),
            x_range.start, x_range.end, y_range.start, y_range.end,
        ]
        return {
            values: Swampwatch.shown.values,
            figures: seen("[data-figure]").map((figure) => [figure.id, figure.dataset.place, figure.querySelector(".stage")?.innerText, figure.querySelector(".says").innerText]),
            texts: Object.fromEntries(seen(texts.map((key) => `#${key.slice(5)}`).join() || "#none").map((e) => [e.id, e.innerText]).filter(([, text]) => text)),
            charts: Object.fromEntries(seen("[data-chart]:not([data-plain])").map((node) => [node.dataset.chart, drawn(Picture.all.get(node).painter.chart)])),
        }
    }""")  # noqa: E501
