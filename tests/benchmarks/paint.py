"""From a control's event to the frame after the charts have painted, in headless Chromium."""

import time
from itertools import cycle
from statistics import median

from playwright.sync_api import sync_playwright

from tests.driving import BROWSER, serving, settle

TIMERS = """() => {
  const answer = () => new Promise((done) => document.addEventListener("swampwatch:frame", done, { once: true }))
  const frame = () => new Promise(requestAnimationFrame)
  const paintedWhen = async (start, test) => {
    do await answer(); while (!test())
    const owed = Bokeh.index.roots.filter((view) => view._needs_paint && view.el.checkVisibility())
    await Promise.all(owed.map((view) => new Promise((done) => view.repainted.connect(done))))
    await frame()
    return performance.now() - start
  }
  window.drag = async (name, positions, panel) => {
    const dial = document.getElementById(`dial-${name}`)
    let start
    for (const position of positions) {
      await frame()
      start = performance.now()
      dial.value = position
      dial.dispatchEvent(new Event("input", { bubbles: true }))
    }
    return paintedWhen(start, () => !Swampwatch.inFlight() && !Swampwatch.shown["mark:stale"].includes(panel))
  }
  window.refit = (seed) => {
    const start = performance.now()
    Swampwatch.send({ set: { seed } })
    const fresh = (id) => paintedWhen(start, () => !Swampwatch.shown["mark:stale"].includes(id))
    return Promise.all(["curves-panel", "cells-panel"].map(fresh))
  }
}"""


RATE = """async (step) => {
  const began = await new Promise(requestAnimationFrame), move = eval(step)
  let frames = 0, now = began
  for (; now - began < 3000; frames++) {
    move(frames)
    now = await new Promise(requestAnimationFrame)
  }
  return 1000 * frames / (now - began)
}"""
DRAG = """(frame) => {
  const plane = document.querySelector("[data-panel=plane]"), { x, y, width, height } = plane.getBoundingClientRect()
  Object.assign(plane, { setPointerCapture() {}, hasPointerCapture: () => true })
  const clientX = x + width * (0.5 + 0.3 * Math.sin(frame / 9))
  const clientY = y + height * (0.5 + 0.3 * Math.cos(frame / 7))
  plane.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }))
}"""
SCRUB = """(frame) => {
  const slider = document.getElementById("steer-plateau")
  slider.value = frame % slider.max
  slider.dispatchEvent(new Event("input"))
}"""
ALONG = """(frame) => {
  document.dispatchEvent(new PointerEvent("pointermove", { clientX: 260 + 180 * Math.sin(frame / 20), buttons: 1 }))
}"""
NOTCH = """(frame) => {
  const dial = document.getElementById("dial-noise")
  if (frame % 15) return
  dial.value = (frame / 15) % 8
  dial.dispatchEvent(new Event("input", { bubbles: true }))
}"""


def frame_rates(page, server):
    first = []
    for _ in range(5):
        with page.context.browser.new_page() as fresh:
            fresh.goto(f"{server.url}?page=story", wait_until="commit")
            fresh.wait_for_selector("#figure-stakes svg")
            first.append(fresh.evaluate("performance.now()"))
    yield (
        "the story's first figure, with an empty cache",
        f"{first[0] / 1000:.2f} s at first, then {median(first) / 1000:.2f} s",
    )
    page.goto(f"{server.url}?page=story")
    for name, step in (("valley", DRAG.replace("=plane", "=ground")), ("wall", DRAG), ("plateau", SCRUB)):
        settle(page).locator(f"#figure-{name}").scroll_into_view_if_needed()
        yield f"the story's {name}, moved every frame", f"{page.evaluate(RATE, step):.0f} frames a second"
    page.goto(server.url)
    yield "Explore gliding, a notch in 15 frames", f"{settle(page).evaluate(RATE, NOTCH):.0f} frames a second"
    page.goto(server.url)
    settle(page).mouse.move(200, 300)
    page.mouse.down()
    yield "Explore's fit, dragged along its curve", f"{page.evaluate(RATE, ALONG):.0f} frames a second"
    page.mouse.up()
    for name in ("explore", "swamps"):
        page.goto(f"{server.url}?page={name}&more=1")
        settle(page).locator("#play").click()
        yield f"playback on {name}", f"{page.evaluate(RATE, '() => {}'):.0f} frames a second"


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
            steps = [page.evaluate("a => drag(...a)", [name, [step % 8], "curves-panel"]) for step in range(40)]
            drags = [page.evaluate("a => drag(...a)", [name, [*range(8)][::way], "terms-panel"]) for way in (1, -1) * 4]
            yield (
                f"{name} dial to paint, median",
                f"{median(steps):.0f} ms; settled {median(drags):.0f} ms after a drag",
            )
        fresh = [(name, step, tensor) for tensor in (2, 3, 5) for name in ("noise", "cosine") for step in range(1, 8)]
        times = {"curves-panel": [], "terms-panel": []}
        for (name, step, tensor), panel in zip(fresh, cycle(times)):
            page.evaluate("tensor => Swampwatch.send({ set: { tensor } })", tensor)
            times[panel].append(settle(page).evaluate("a => drag(...a)", [name, [step], panel]))
        yield "a setting not seen before", "curves in {:.0f} ms, fit in {:.0f} ms".format(*map(median, times.values()))
        sizes = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: sizes.append(len(text.encode()))))
        page.goto(server.url)
        settle(page).evaluate(TIMERS)
        for name, position in ((name, step) for name in ("noise", "cosine", "delta") for step in range(8)):
            page.evaluate("a => drag(...a)", [name, [position]])
        yield "the largest reply to a step", f"{max(sizes) / 1000:.0f} kB"
        yield from frame_rates(page, server)
        for name in ("swamps", "findings"):
            began = time.perf_counter()
            page.goto(f"{server.url}?page={name}")
            settle(page)
            yield f"opening the {name} page", f"{time.perf_counter() - began:.1f} s"
