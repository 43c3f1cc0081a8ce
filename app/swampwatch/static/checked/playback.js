// Shows the charts and fits as they stood at one sweep. It only hides and picks values that Python sent.
const Playback = (() => {
  const { shown, local, element, send } = Swampwatch
  const SECONDS = 9
  /** A press that moves less than this is a click. */
  const DRAG_PIXELS = 4
  const slider = /** @type {HTMLInputElement | null} */ (document.getElementById("playhead"))
  /** Infinity is where the page rests: at the whole run, or on Explore at the stop. */
  let head = Infinity
  /** The sweeps of the stop and the end, on a page that rests at a stop. @returns {number[] | undefined} */
  const span = () => shown.span
  const sweep = () => (head < Infinity ? head : (span()?.[0] ?? Infinity))
  /** A chart within `data-rests` is cut where the page rests, and any other is whole there. @param {Element} node */
  const headOf = (node) => (node.closest("[data-rests]") ? sweep() : head)
  if (!slider) return { head: () => head, sweep, headOf, playOn: () => false }

  let playing = 0
  /** The sweep that a link last asked for, and the step or question that it belonged to. */
  let [taken, scene] = ["", ""]
  const last = () => shown.last_sweep ?? 2
  const end = () => span()?.[1] ?? last()
  const shareOf = (/** @type {number} */ at) => Math.min(1, Math.log(at) / Math.log(last()))

  const isAtTheEnd = () => sweep() >= end()

  const buttonWords = () => {
    if (playing) return "Pause"
    const { words = "", backWords = "Rewind" } = element("play").dataset
    return span() && head < Infinity && isAtTheEnd() ? backWords : words
  }

  const tell = () => {
    const text = sweep() === Infinity ? "whole run" : `sweep ${sweep().toLocaleString("en-US")}`
    if (text !== slider.ariaValueText) element("playhead-reading").textContent = slider.ariaValueText = text
    if (element("play").textContent !== buttonWords()) element("play").textContent = buttonWords()
    for (const node of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-from], [data-until]")))
      node.hidden = sweep() < Number(node.dataset.from ?? 0) || sweep() >= Number(node.dataset.until ?? Infinity)
    document.dispatchEvent(new Event("swampwatch:played"))
  }

  /** @param {number} asked @param {boolean} movesSlider */
  const show = (asked, movesSlider = true) => {
    const before = head
    const isAtRest = span() ? asked === Infinity : asked >= last()
    head = isAtRest ? Infinity : Math.max(1, Math.round(Math.min(asked, last())))
    if (movesSlider) slider.value = String(100 * shareOf(sweep()))
    if (head !== before) for (const picture of Picture.all.values()) picture.cutAt(headOf(picture.node))
    tell()
  }

  const halt = () => {
    cancelAnimationFrame(playing)
    playing = 0
    tell()
  }

  const pause = () => {
    taken = ""
    halt()
    send({ set: { sweep: head === Infinity ? 0 : head } })
  }

  local.play = () => {
    if (playing) return pause()
    if (span() && head < Infinity && head >= end()) {
      show(Infinity)
      return pause()
    }
    const began = performance.now() - (sweep() < Infinity ? shareOf(sweep()) : 0) * SECONDS * 1000
    const advance = () => {
      const reached = last() ** ((performance.now() - began) / SECONDS / 1000)
      playing = requestAnimationFrame(advance)
      show(Math.min(reached, end()))
      if (reached >= end()) pause()
    }
    advance()
  }
  local.step = ({ dataset }) => {
    const from = Math.min(sweep(), last())
    show(Number(dataset.value) > 0 ? Math.max(from + 1, from * 1.25) : Math.min(from - 1, from / 1.25))
    pause()
  }
  slider.addEventListener("input", () => {
    show(last() ** (Number(slider.value) / 100), false)
    if (playing) pause()
  })
  slider.addEventListener("change", pause)

  // A drag along a chart that has a cursor moves the cursor.
  /** @type {{ picture: Picture, from: number } | undefined} */
  let pressed
  let isDragging = false
  /** @param {Picture} picture @param {number} clientX */
  const sweepUnder = ({ node, painting }, clientX) => {
    if (!painting) return 1
    const { box, x, plot } = painting
    const place = x[0] + ((x[1] - x[0]) * (clientX - node.getBoundingClientRect().x - box.left)) / box.width
    return Math.min(plot.x.log ? 10 ** place : place, end())
  }
  document.addEventListener("pointerdown", ({ target, clientX, button }) => {
    const node = target instanceof Element && target.closest("[data-chart]")
    const picture = node ? Picture.all.get(node) : undefined
    pressed = picture?.hasCursor && !button && !shown.withholding ? { picture, from: clientX } : undefined
    isDragging = false
  })
  document.addEventListener("pointermove", ({ clientX }) => {
    if (!pressed || (!isDragging && Math.abs(clientX - pressed.from) < DRAG_PIXELS)) return
    isDragging = true
    if (playing) halt()
    show(sweepUnder(pressed.picture, clientX))
  })
  for (const type of ["pointerup", "pointercancel"]) {
    document.addEventListener(type, () => {
      if (pressed && isDragging) pause()
      pressed = undefined
    })
  }
  // The click that ends a drag must not bring another run forward.
  addEventListener("click", (event) => isDragging && event.detail && event.stopImmediatePropagation(), true)

  // A link, a lesson or a dial may set the sweep too.
  document.addEventListener("swampwatch:frame", ({ detail: { waiting } }) => {
    const { sweep: given, lesson, step, guess, question, answers, hunch } = shown.values
    const now = [lesson, step, guess, question, answers, hunch, shown["stamp:fit"]].join()
    if (playing && now !== scene) halt() // it must not run on into the next question, and show its answer
    scene = now
    const asked = `${given} of ${last()} in ${scene}`
    if (waiting || playing || (pressed && isDragging) || asked === taken) return tell()
    taken = asked
    const isThere = (Number(given) || Infinity) === head
    show(Number(given) || Infinity, !isThere || head === Infinity)
  })

  /** Starts the playback that is in view, or ends it. Returns whether there was any of it left. */
  const playOn = () => {
    if (!element("play").checkVisibility({ visibilityProperty: true }) || isAtTheEnd()) return false
    if (playing) show(end())
    local.play(element("play"))
    return true
  }
  return { head: () => head, sweep, headOf, playOn }
})()
