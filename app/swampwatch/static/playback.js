// Shows the charts as they stood at one sweep. It only hides and picks values that Python sent.
(({ shown, painters, local, element, send }) => {
  const slider = element("playhead"), SECONDS = 9
  if (!slider) return
  let head = Infinity, playing = null, taken = null, scene = null
  const last = () => shown.timed?.last ?? 2
  const share = () => Math.min(1, Math.log(head) / Math.log(last()))

  Swampwatch.cut = (columns, name) => {
    const film = shown[`film:${name}`]
    if (head === Infinity) return columns
    const column = film?.ys ? "ys" : "y"
    if (film) return { ...columns, [column]: film[column][film.sweeps.findLastIndex((sweep) => sweep <= head)] }
    if (!shown.timed?.sources.includes(name)) return columns
    if (columns.xs) {
      const before = (line, i) => line.filter((_, k) => columns.xs[i][k] <= head)
      return { ...columns, xs: columns.xs.map(before), ys: columns.ys.map(before) }
    }
    return Object.fromEntries(Object.entries(columns).map(([key, all]) => [key, all.filter((_, k) => columns.x[k] <= head)]))
  }

  function show(sweep) {
    const before = head
    head = sweep >= last() ? Infinity : Math.max(1, Math.round(sweep))
    const text = head === Infinity ? "whole run" : `sweep ${head.toLocaleString("en-US")}`
    element("playhead-reading").textContent = text
    slider.setAttribute("aria-valuetext", text)
    if (head === before) return
    for (const [key, value] of Object.entries(shown)) {
      const [kind, name] = key.split(":")
      if (kind !== "data") continue
      const sweeps = shown[`film:${name}`]?.sweeps ?? (shown.timed?.sources.includes(name) ? value.xs?.flat() ?? value.x : [])
      if (sweeps.some((at) => at <= head !== at <= before)) painters.data(value, name)  // only where a point came or went
    }
  }

  function halt() {
    cancelAnimationFrame(playing)
    playing = null
    element("play").textContent = "Play"
  }

  function pause() {
    halt()
    send({ set: { sweep: head === Infinity ? 0 : head } })
  }

  local.play = () => {
    if (playing) return pause()
    const began = performance.now() - (share() % 1) * SECONDS * 1000
    element("play").textContent = "Pause"
    ;(function advance() {
      const done = (performance.now() - began) / SECONDS / 1000
      slider.value = 100 * done
      show(last() ** done)
      done < 1 ? (playing = requestAnimationFrame(advance)) : pause()
    })()
  }
  local.step = ({ dataset }) => {
    const from = Math.min(head, last()), by = Number(dataset.value)
    show(by > 0 ? Math.max(from + 1, from * 1.25) : Math.min(from - 1, from / 1.25))
    slider.value = 100 * share()
    pause()
  }
  slider.addEventListener("input", () => {
    show(last() ** (slider.value / 100))
    if (playing) pause()
  })
  slider.addEventListener("change", pause)

  // A link or a lesson may set the sweep too.
  document.addEventListener("swampwatch:frame", ({ detail: { waiting } }) => {
    const { sweep, lesson, step, guess, question, answers, hunch } = shown.values, now = [lesson, step, guess, question, answers, hunch].join()
    if (playing && now !== scene) halt()  // it must not run on into the next question, and show its answer
    const asked = `${sweep} of ${last()} in ${scene = now}`
    if (waiting || playing || asked === taken) return
    taken = asked
    const before = head
    show(Number(shown.values.sweep) || Infinity)
    if (head !== before) slider.value = 100 * share()
  })
})(Swampwatch);
