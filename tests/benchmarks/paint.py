"""From a control's event to the frame after the charts have painted, in headless Chromium."""

import time
from statistics import median

from playwright.sync_api import sync_playwright

from tests.driving import BROWSER, serving, settle

TIMERS = """() => {
  const answer = () => new Promise((done) => document.addEventListener("swampwatch:frame", done, { once: true }))
  const frame = () => new Promise(requestAnimationFrame)
  const paintedWhen = async (start, test) => {
    do await answer(); while (!test())
    await Promise.all(Bokeh.index.roots.map((view) => view.ready))
    await frame()
    return performance.now() - start
  }
  window.drag = async (name, positions) => {
    const dial = document.getElementById(`dial-${name}`)
    let start
    for (const position of positions) {
      await frame()
      start = performance.now()
      dial.value = position
      dial.dispatchEvent(new Event("input", { bubbles: true }))
    }
    return paintedWhen(start, () => document.body.dataset.settled === "true")
  }
  window.refit = (seed) => {
    const start = performance.now()
    Swampwatch.send({ set: { seed } })
    const fresh = (id) => paintedWhen(start, () => !Swampwatch.shown["mark:stale"].includes(id))
    return Promise.all(["curves-panel", "cells-panel"].map(fresh))
  }
}"""


def measure():
    with serving() as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{server.url}?seed=1")
        settle(page).wait_for_timeout(8000)  # the server's own warm-up
        page.goto(server.url)
        settle(page).evaluate(TIMERS)
        curves, cells = zip(*(settle(page).evaluate("seed => refit(seed)", seed) for seed in range(2, 13)))
        yield "a refit, median", f"first curves in {median(curves):.0f} ms, rank cells in {median(cells):.0f} ms"
        page.evaluate("refit(0)")
        for name in ("delta", "window", "noise", "cosine"):
            steps = [page.evaluate("a => drag(...a)", [name, [step % 8]]) for step in range(40)]
            drags = [page.evaluate("a => drag(...a)", [name, [*range(8)][::way]]) for way in (1, -1) * 4]
            yield (
                f"{name} dial to paint, median",
                f"{median(steps):.0f} ms; settled {median(drags):.0f} ms after a drag",
            )
        sizes = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: sizes.append(len(text.encode()))))
        page.goto(server.url)
        settle(page).evaluate(TIMERS)
        for name, position in ((name, step) for name in ("noise", "cosine", "delta") for step in range(8)):
            page.evaluate("a => drag(...a)", [name, [position]])
        yield "the largest reply to a step", f"{max(sizes) / 1000:.0f} kB"
        for name in ("swamps", "findings"):
            began = time.perf_counter()
            page.goto(f"{server.url}?page={name}")
            settle(page)
            yield f"opening the {name} page", f"{time.perf_counter() - began:.1f} s"
