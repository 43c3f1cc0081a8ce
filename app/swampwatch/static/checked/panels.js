// Paints a plot in SVG, for the figures that have their own control.
class SvgPainter {
  /** The corners of each shape of dot, and the turn of the first from straight up. @type {Record<string, number[]>} */
  static POLYGONS = { square: [4, 0.5], triangle: [3, 0], diamond: [4, 0], inverted_triangle: [3, 0.5], star: [10, 0] }

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node
  }

  /** @param {number[]} xs @param {number[]} ys */
  static path(xs, ys) {
    const isThere = (/** @type {number} */ at) => Number.isFinite(xs[at] + ys[at])
    return xs
      .map((x, at) => (isThere(at) ? `${isThere(at - 1) ? "L" : "M"}${x.toFixed(1)} ${ys[at].toFixed(1)}` : ""))
      .join("")
  }

  /** @param {number} x @param {number} y @param {number} r @param {string} shape */
  static dot(x, y, r, shape) {
    if (shape === "x") return `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`
    if (shape === "circle") return `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`
    const [count, turn] = SvgPainter.POLYGONS[shape]
    const corners = Array.from({ length: count }, (_, at) => {
      const [angle, reach] = [(2 * Math.PI * (at + turn)) / count, shape === "star" && at % 2 ? 0.6 * r : 1.3 * r]
      return `${x + reach * Math.sin(angle)} ${y - reach * Math.cos(angle)}`
    })
    return `M${corners.join("L")}z`
  }

  /** @param {number} x @param {number} y @param {string} words @param {string} attributes */
  static text(x, y, words, attributes) {
    const escaped = words.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`)
    return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escaped}</text>`
  }

  /** @param {Painting} painting */
  axes(painting) {
    const { plot, box, ticks, look } = painting
    const [{ x, y }, { text }, { size }] = [Axes.scalesOf(painting, box), SvgPainter, look]
    const grid = [
      ...ticks[0].map(({ at }) => `M${x(at)} 0V${box.height}`),
      ...ticks[1].map(({ at }) => `M0 ${y(at)}H${box.width}`),
    ]
    const texts = ticks[1].map((tick) =>
      text(-5, Math.min(y(tick.at), box.height - 0.3 * size) + 0.35 * size, tick.text, 'text-anchor="end"'),
    )
    for (const tick of ticks[0]) {
      if (box.areNamesTurned) {
        const [across, down] = [x(tick.at) + 0.35 * size, box.height + 5]
        texts.push(text(across, down, tick.text, `text-anchor="end" transform="rotate(-90 ${across} ${down})"`))
        continue
      }
      const half = Swampwatch.textWidth(tick.text, Axes.fontOf(look)) / 2
      texts.push(
        text(
          Math.max(half - box.left, Math.min(x(tick.at), box.width + 11 - half)),
          box.height + 1.2 * size,
          tick.text,
          "",
        ),
      )
    }
    if (!plot.x.shows) texts.push(text(box.width / 2, box.height + 2.45 * size, plot.x.label, ""))
    const turned = plot.y.label.length > 2 ? `transform="rotate(-90 ${size - box.left} ${box.height / 2})"` : ""
    if (!plot.y.shows) texts.push(text(size - box.left, box.height / 2, plot.y.label, turned))
    return `<path d="${grid.join("")}" stroke="${look.colour("rule")}" stroke-opacity=".6"/>
      <g fill="${look.colour("muted")}" text-anchor="middle">${texts.join("")}</g>`
  }

  /** @param {Shape} shape @param {Painting} painting */
  shape(shape, painting) {
    const [{ mark }, { box, look }, scales] = [shape, painting, Axes.scalesOf(painting, painting.box)]
    const { colour, alpha, width, dash, radius, isOutline } = Shapes.styleOf(shape, look)
    const [xs, ys] = [shape.xs.map(scales.x), shape.ys.map(scales.y)]
    const isInside = (/** @type {number} */ at) =>
      xs[at] > -2 && xs[at] < box.width + 2 && ys[at] > -9 && ys[at] < box.height + 9
    const dots = () =>
      xs.map((x, at) => (isInside(at) ? SvgPainter.dot(x, ys[at], radius, mark.shape ?? "circle") : "")).join("")
    const fill = mark.kind === "line" || isOutline ? "none" : colour
    const stroke = mark.kind === "area" ? "" : `stroke="${colour}" stroke-width="${width}" stroke-dasharray="${dash}"`
    const d = mark.kind === "dots" ? dots() : SvgPainter.path(xs, ys)
    return `<path class="${mark.kind}" data-tag="${mark.tag ?? ""}" d="${d}" fill="${fill}" ${stroke} opacity="${alpha}"/>`
  }

  /** @param {Painting} painting */
  paint(painting) {
    const { box, look, shapes, labels } = painting
    const drawn = (/** @type {boolean} */ areDots) =>
      shapes
        .filter(({ mark }) => (mark.kind === "dots") === areDots)
        .map((shape) => this.shape(shape, painting))
        .join("")
    const texts = labels.flatMap(({ left, top, lines, shape }) => {
      const attributes = `class="label" font-weight="bold" fill="${Shapes.styleOf(shape, look).colour}"`
      return lines.map((line, row) => SvgPainter.text(left, top + (row + 0.77) * 1.25 * look.size, line, attributes))
    })
    this.node.innerHTML = `<svg font-size="${look.size}" stroke-linejoin="round" aria-hidden="true">
      <g transform="translate(${box.left} ${box.top})">${this.axes(painting)}
      <svg width="${box.width}" height="${box.height}">${drawn(false)}</svg>${drawn(true)}${texts.join("")}</g></svg>`
  }

  async image() {
    const copy = /** @type {SVGElement} */ (this.node.children[0].cloneNode(true))
    copy.setAttribute("width", String(this.node.clientWidth))
    copy.setAttribute("height", String(this.node.clientHeight))
    copy.setAttribute("font-family", getComputedStyle(this.node).fontFamily)
    const image = new Image()
    image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`
    await image.decode()
    return image
  }
}
