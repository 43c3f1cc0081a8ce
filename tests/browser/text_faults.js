// Lists the texts in view that are cut off, lie on each other, or are crossed by a line.
() => {
  const faults = [], visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility())
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3
  const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 3 && a.bottom <= b.bottom + 3
  const holds = (box, x, y) => x > box.left && x < box.right && y > box.top + 2 && y < box.bottom - 2

  function check(where, bounds, texts, points) {
    texts.forEach((text, i) => {
      if (!within(text.box, bounds)) faults.push(`${where}: “${text.words}” is cut off`)
      for (const other of texts.slice(i + 1)) if (meet(text.box, other.box)) faults.push(`${where}: “${text.words}” meets “${other.words}”`)
      if (text.isLabel && points.some(([x, y]) => holds(text.box, x, y))) faults.push(`${where}: “${text.words}” is struck through`)
    })
  }
  const along = (xs, ys) => xs.slice(1).flatMap((x, i) => {
    const steps = Math.min(1000, Math.ceil(Math.hypot(x - xs[i], ys[i + 1] - ys[i]) / 2)) || 0
    return Array.from({ length: steps }, (_, k) => [xs[i] + (x - xs[i]) * k / steps, ys[i] + (ys[i + 1] - ys[i]) * k / steps])
  })

  for (const svg of visible(".panel > svg, .lines > svg")) {
    const texts = [...svg.querySelectorAll("text")].map((node) => ({ box: node.getBoundingClientRect(), words: node.textContent, isLabel: node.matches(".label") }))
    const points = [...svg.querySelectorAll("path.line:not([data-tag=leader])")].flatMap((path) => path.getAttribute("d").split("M").flatMap((piece) => {
      const { e, f } = path.getScreenCTM(), pairs = piece.split("L").map((pair) => pair.split(" ").map(Number))
      return along(pairs.map(([x]) => x + e), pairs.map(([, y]) => y + f))
    }))
    check(`${svg.closest("figure").id} ${svg.parentNode.dataset.panel ?? svg.parentNode.dataset.part}`, svg.getBoundingClientRect(), texts.filter(({ words }) => words), points)
  }

  const ruler = document.createElement("canvas").getContext("2d")
  for (const node of visible("[data-chart]:not([data-plain])")) {
    const { painter, painting } = Picture.all.get(node), { chart } = node.dataset
    const { bbox, x_scale, y_scale } = Bokeh.index.find_one(painter.chart).frame
    const [x, y] = [x_scale, y_scale].map((scale) => (value) => scale.compute(value))
    const [lines, dots, labels] = ["lines", "dots", "labels"].map((name) => painter.layer(name).data_source.data)
    const leaders = painting.shapes.filter(({ mark }) => mark.tag === "leader").length
    const points = lines.xs.slice(0, lines.xs.length - leaders).flatMap((xs, i) => along(xs.map(x), lines.ys[i].map(y)))
    points.push(...dots.x.map((at, i) => [x(at), y(dots.y[i])]))
    ruler.font = `bold ${Axes.fontOf(painting.look)}`
    check(chart, bbox, labels.text.map((words, i) => {
      const rows = words.split("\n"), across = Math.max(...rows.map((row) => ruler.measureText(row).width)) / 2, up = 0.6 * painting.look.size * rows.length
      return { box: { left: x(labels.x[i]) - across, right: x(labels.x[i]) + across, top: y(labels.y[i]) - up, bottom: y(labels.y[i]) + up }, words, isLabel: true }
    }), points)
    if (["left", "top", "width", "height"].some((side) => Math.abs(bbox[side] - painting.box[side]) > 1.5)) faults.push(`${chart}: Bokeh's frame is ${bbox}, not ${JSON.stringify(painting.box)}`)
  }

  for (const node of visible(".title, .statuses, .small > small, .run-caption, .lesson, .steer, .cells th, .cells button")) {
    if (node.scrollWidth > node.clientWidth + 1 && node.clientWidth) faults.push(`“${node.innerText.slice(0, 40)}” overflows`)
  }
  for (const node of visible("math")) if (node.scrollWidth > node.parentNode.closest("div").clientWidth + 1) faults.push(`${node.textContent} overflows`)
  return faults
}
