// Pointing at a picture reads out the nearest mark and fades the other lines. A click makes that mark's settings.
{
  const REACH_PIXELS = 14
  const readout = Object.assign(document.createElement("div"), { className: "readout", hidden: true })
  document.body.append(readout)
  /** @type {Picture | undefined} */
  let focused

  /** @param {Axis} axis @param {number} at @param {number} digits */
  const reading = (axis, at, digits) =>
    `${axis.label}: ${axis.categories?.[Math.round(at)] ?? Axes.textOf(axis, axis.log ? 10 ** at : at, digits)}`

  /** @param {Mark} mark @param {number[]} shares Of the way across and up. */
  const cellAt = ({ x, y, values = [], names = [] }, shares) => {
    const row = values[Math.floor(shares[1] * values.length)]
    const value = row[Math.floor(shares[0] * row.length)]
    const places = [x, y].map((ends, axis) => Math.floor(shares[axis] * (Number(ends[1]) - Number(ends[0]))))
    const where = places.map((place, axis) => names[axis]?.[place] ?? place + 1).join(", ")
    return `${value === null ? "Missing" : Swampwatch.number(value, 4)} at ${where}`
  }

  /** How far a point is from a mark's vertex, or from the piece of line that ends there.
   * @param {number[]} xs @param {number[]} ys @param {number} at @param {boolean} isJoined */
  const gapTo = (xs, ys, at, isJoined) => {
    if (!isJoined || !at) return Math.hypot(xs[at], ys[at])
    const [dx, dy] = [xs[at - 1] - xs[at], ys[at - 1] - ys[at]]
    const share = Math.max(0, Math.min(1, -(xs[at] * dx + ys[at] * dy) / (dx * dx + dy * dy) || 0))
    return Math.hypot(xs[at] + share * dx, ys[at] + share * dy)
  }

  /** Dots come before lines. @param {Painting} painting @param {number} x @param {number} y Within its box. */
  const nearest = (painting, x, y) => {
    const scales = Axes.scalesOf(painting, painting.box)
    let [best, least] = [/** @type {{ shape: Shape, at: number } | undefined} */ (undefined), REACH_PIXELS]
    for (const shape of painting.shapes.filter(({ mark }) => mark.name && mark.kind !== "area" && mark.x[0] !== null)) {
      const [xs, ys] = [shape.xs.map((at) => scales.x(at) - x), shape.ys.map((at) => scales.y(at) - y)]
      const isLine = shape.mark.kind === "line"
      for (const at of xs.keys()) {
        const gap = gapTo(xs, ys, at, isLine) - (isLine ? 0 : REACH_PIXELS / 2)
        const isEarlier = isLine && Math.hypot(xs[at - 1], ys[at - 1]) < Math.hypot(xs[at], ys[at])
        if (gap < least) [best, least] = [{ shape, at: at - Number(isEarlier) }, gap]
      }
    }
    return best
  }

  /** @param {MouseEvent} event @returns {{ picture?: Picture, words?: string, line?: string, set?: Record<string, Value> }} */
  const under = ({ target, clientX, clientY }) => {
    const node = target instanceof Element && target.closest("[data-chart], [data-panel]:not([role=application])")
    const picture = node ? Picture.all.get(node) : undefined
    if (!picture?.painting || Swampwatch.shown.withholding) return {}
    const { box, plot, shapes } = picture.painting
    const corner = picture.node.getBoundingClientRect()
    const [x, y] = [clientX - corner.x - box.left, clientY - corner.y - box.top]
    const shares = [x / box.width, 1 - y / box.height]
    if (shapes[0]?.mark.kind === "image") {
      return shares.every((share) => share >= 0 && share < 1) ? { picture, words: cellAt(shapes[0].mark, shares) } : {}
    }
    const found = nearest(picture.painting, x, y)
    if (!found) return { picture }
    const { shape, at } = found
    const values = `${shape.mark.name}\n${reading(plot.x, shape.xs[at], 4)}\n${reading(plot.y, shape.ys[at], 3)}`
    const line = picture.hasCursor ? "" : (shape.mark.along ?? (shape.mark.kind === "line" ? shape.mark.name : ""))
    return {
      picture,
      words: shape.mark.texts?.[at] ?? values,
      line,
      set: shape.mark.sets?.[at] ?? shape.mark.sets?.[0],
    }
  }

  /** One line crosses all the charts of a group, at the sweep that is pointed at.
   * @param {Picture | undefined} picture @param {number} clientX */
  const drawHairline = (picture, clientX) => {
    const box = picture?.node.closest("[data-hairline]") && picture.plot?.x.log ? picture.painting?.box : undefined
    const share = box && picture ? (clientX - picture.node.getBoundingClientRect().x - box.left) / box.width : -1
    for (const { node, painting } of Picture.all.values()) {
      if (!painting?.plot.x.log || !node.closest("[data-hairline]")) continue
      const left = share >= 0 && share <= 1 ? `${painting.box.left + share * painting.box.width}px` : ""
      node.style.setProperty("--hairline", left)
    }
  }

  /** @param {Picture | undefined} picture @param {string} line */
  const focus = (picture, line) => {
    if (!picture || picture.focus === line) return
    picture.focus = line
    picture.paint()
  }

  /** @param {PointerEvent} event */
  const follow = (event) => {
    const {
      picture,
      words = "",
      line = "",
      set = undefined,
    } = event.buttons && event.type === "pointermove" ? {} : under(event)
    if (focused !== picture) focus(focused, "")
    focused = picture
    focus(picture, line)
    drawHairline(picture, event.clientX)
    picture?.node.classList.toggle("clickable", Boolean(set))
    Object.assign(readout, { textContent: words, hidden: !words })
    if (!words) return
    const left = Math.max(0, Math.min(event.clientX + 12, innerWidth - readout.offsetWidth - 4))
    readout.style.translate = `${left}px ${event.clientY - readout.offsetHeight - 10}px`
  }
  document.addEventListener("pointermove", follow)
  document.addEventListener("pointerdown", follow)
  addEventListener("scroll", () => (readout.hidden = true))
  document.addEventListener("click", (event) => {
    const { set } = under(event)
    if (set) Swampwatch.send({ set })
  })
}
