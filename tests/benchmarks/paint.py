"""From a dial's input event to the frame after the charts have painted, in headless Chromium."""

from statistics import median

from playwright.sync_api import sync_playwright

from tests.driving import BROWSER, serving, settle

STEP = """async ([name, position]) => {
  const dial = document.getElementById(`dial-${name}`), frame = () => new Promise(requestAnimationFrame)
  const answered = new Promise((done) => document.addEventListener("swampwatch:frame", done, { once: true }))
  const start = performance.now()
  dial.value = position
  dial.dispatchEvent(new Event("input", { bubbles: true }))
  await answered
  await Promise.all(Object.values(Bokeh.index).map((view) => view.ready))
  await frame()
  return performance.now() - start
}"""


def measure():
    with serving() as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(viewport={"width": 1366, "height": 768})
        page.goto(server.url)
        for name in ("delta", "window", "noise", "cosine"):
            times = [settle(page).evaluate(STEP, [name, step % 8]) for step in range(40)]
            yield f"{name} dial to paint, median", f"{median(times):.0f} ms"
