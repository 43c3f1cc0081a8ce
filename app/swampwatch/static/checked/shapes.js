// From marks, which hold true values, to the lines, areas and dots that a painter draws.
const Shapes = (() => {
  const WIDTHS = { thin: 1.4, normal: 2.25, thick: 3, band: 10 }
  const RADII = { tiny: 1.3, small: 3.25, normal: 5.5, large: 11 }
  /** Of a category, what marks that stand side by side take in all, and at most each. */
  const [ALL_SHARE, EACH_SHARE, BAR_SHARE] = [0.76, 0.12, 0.4]
  /** The straight pieces that a smooth curve has between two of its points. */
  const BENDS = 6
  /** A dot that lies under the axis is drawn this share of the way up it, where it is not cut in half. */
  const EDGE_SHARE = 0.02

  /** @param {Axis} axis @returns {(value: Value) => number} */
  const placeOn = (axis) => (value) => {
    if (value === null) return NaN
    if (axis.categories) return axis.categories.indexOf(value)
    return axis.log ? Math.log10(Number(value)) : Number(value)
  }

  /** @param {Axis} axis */
  const ends = (axis) => (axis.log ? axis.range.map(Math.log10) : axis.range)

  /** @param {Mark} mark */
  const breadth = ({ kind, dodge }) => Math.min(kind === "bars" ? BAR_SHARE : EACH_SHARE, ALL_SHARE / (dodge?.[1] ?? 1))

  /** @param {Plot} plot @param {number} head @returns {View} */
  const viewOf = (plot, head) => {
    const [across, up] = [plot.x, plot.y].map(placeOn)
    const shapes = plot.marks.map((mark) => {
      const offset = mark.dodge ? (mark.dodge[0] - (mark.dodge[1] - 1) / 2) * breadth(mark) : 0
      const [dx, dy] = plot.y.categories ? [0, offset] : [offset, 0]
      const ys = mark.y.map((value) => up(value) + dy)
      const xs = mark.x.map((value) => across(value) + dx)
      if (mark.cursor && head < Infinity) xs[xs.length - 1] = across(head)
      return { mark, xs, ys, opacity: 1 }
    })
    return { x: ends(plot.x), y: ends(plot.y), shapes }
  }

  /** The shorter list keeps its last value. @param {number[]} from @param {number[]} to @param {number} done */
  const mixed = (from, to, done) =>
    Array.from({ length: Math.max(from.length, to.length) }, (_, at) => {
      const [old, fresh] = [from, to].map((values) => values[Math.min(at, values.length - 1)])
      return Number.isFinite(old) ? old + (fresh - old) * done : fresh
    })

  /** Each shape moves from the one that had its turn in its tag. A new one fades in.
   * @param {View} from @param {View} to @param {number} done @returns {View} */
  const between = (from, to, done) => {
    const waiting = [...from.shapes]
    const shapes = to.shapes.map((shape) => {
      const { tag, kind, along } = shape.mark
      const turn = waiting.findIndex(({ mark }) => mark.tag === tag && mark.kind === kind && mark.along === along)
      if (turn < 0) return { ...shape, opacity: done }
      const [old] = waiting.splice(turn, 1)
      return { ...shape, xs: mixed(old.xs, shape.xs, done), ys: mixed(old.ys, shape.ys, done) }
    })
    return { x: mixed(from.x, to.x, done), y: mixed(from.y, to.y, done), shapes }
  }

  /** @param {Shape} line @param {number} x */
  const heightAt = ({ xs, ys }, x) => {
    const next = xs.findIndex((at) => at >= x)
    if (next <= 0) return ys[next < 0 ? ys.length - 1 : 0]
    return ys[next - 1] + ((ys[next] - ys[next - 1]) * (x - xs[next - 1])) / (xs[next] - xs[next - 1])
  }

  /** @param {Shape} shape @param {Shape} line @param {boolean} isMoving @returns {Shape} */
  const laidAlong = (shape, line, isMoving) => {
    const xs = shape.mark.cursor ? shape.xs.map((x) => Math.min(x, line.xs[line.xs.length - 1])) : shape.xs
    const ys = isMoving || shape.mark.cursor ? xs.map((x) => heightAt(line, x)) : shape.ys
    if (shape.mark.kind !== "line") return { ...shape, xs, ys }
    const [first, last] = xs
    const inner = (/** @type {number[]} */ values) =>
      values.filter((_, at) => line.xs[at] > first && line.xs[at] < last)
    return { ...shape, xs: [first, ...inner(line.xs), last], ys: [ys[0], ...inner(line.ys), ys[1]] }
  }

  /** @param {Shape} shape @param {Mark["kind"]} kind @param {Partial<Shape>} changes @returns {Shape} */
  const as = (shape, kind, changes = {}) => ({ ...shape, mark: { ...shape.mark, kind }, ...changes })

  /** @param {Shape} shape @param {View} view @returns {Shape[]} */
  const guide = (shape, { x, y }) => {
    const isLevel = Number.isNaN(shape.xs[0])
    const [xs, ys] = isLevel ? [x, [shape.ys[0], shape.ys[0]]] : [[shape.xs[0], shape.xs[0]], y]
    const anchor = isLevel ? { xs: [x[0] + 0.12 * (x[1] - x[0])] } : { ys: [y[1]] }
    const label = as({ ...shape, mark: { side: "below", ...shape.mark } }, "label", anchor)
    return [as(shape, "line", { xs, ys }), ...(shape.mark.text ? [label] : [])]
  }

  /** @param {Shape} shape @param {boolean} liesDown @returns {Shape[]} */
  const bars = (shape, liesDown) =>
    shape.xs.map((x, at) => {
      const [middle, length] = liesDown ? [shape.ys[at], x] : [x, shape.ys[at]]
      const sides = [-1, -1, 1, 1].map((way) => middle + 0.45 * way * breadth(shape.mark))
      const [xs, ys] = liesDown ? [[0, length, length, 0], sides] : [sides, [0, length, length, 0]]
      return as(shape, "area", { xs, ys, isSolid: true, opacity: 4.5 * shape.opacity })
    })

  /** A Catmull-Rom curve through these values. @param {number[]} values */
  const through = (values) => {
    const last = values.length - 1
    const slope = (/** @type {number} */ at) => {
      const [before, after] = [Math.max(0, at - 1), Math.min(last, at + 1)]
      return (values[after] - values[before]) / (after - before)
    }
    return Array.from({ length: last * BENDS + 1 }, (_, step) => {
      const at = Math.min(last - 1, Math.floor(step / BENDS))
      const [t, rise] = [step / BENDS - at, values[at + 1] - values[at]]
      return values[at] + t * rise + t * (1 - t) * ((1 - t) * (slope(at) - rise) - t * (slope(at + 1) - rise))
    })
  }

  /** @param {Shape} shape @param {View} view @returns {Shape} */
  const keptInView = (shape, { y: [low, high] }) => ({
    ...shape,
    ys: shape.ys.map((at) => Math.max(at, low + EDGE_SHARE * (high - low))),
  })

  /** Only lines, areas, dots, labels and images.
   * @param {View} view @param {Plot} plot @param {boolean} isMoving @returns {Shape[]} */
  const plain = (view, plot, isMoving = false) =>
    view.shapes.flatMap((given) => {
      const shape = given.mark.smooth ? { ...given, xs: through(given.xs), ys: through(given.ys) } : given
      const { mark, xs, ys } = shape
      const line = mark.along && view.shapes.find((other) => other.mark.name === mark.along)
      const isOpen = mark.x[0] !== mark.x.at(-1) || mark.y[0] !== mark.y.at(-1)
      if (line && mark.at_edge) return [keptInView(laidAlong(shape, line, isMoving), view)]
      if (line) return [laidAlong(shape, line, isMoving)]
      if (mark.kind === "guide") return guide(shape, view)
      if (mark.kind === "bars") return bars(shape, Boolean(plot.y.categories))
      if (mark.kind === "area" && isOpen)
        return [{ ...shape, xs: [xs[0], ...xs, xs[xs.length - 1]], ys: [0, ...ys, 0] }]
      if (mark.kind === "line" && mark.shape)
        return [shape, { ...shape, mark: { ...mark, kind: "dots", size: "small" } }]
      return [shape]
    })

  /** @param {Shape} shape @param {number} last The place of playback's sweep. @returns {Shape} */
  const cut = (shape, last) => {
    if (!shape.mark.timed || last === Infinity) return shape
    const reached = (/** @type {number[]} */ values) => values.filter((_, at) => shape.xs[at] <= last + 1e-9)
    return { ...shape, xs: reached(shape.xs), ys: reached(shape.ys) }
  }

  /** @param {Shape} shape @param {Look} look */
  const styleOf = ({ mark, opacity }, look) => {
    const isOutline = mark.hollow || mark.shape === "x"
    const width = mark.kind === "dots" ? (isOutline ? 1.75 : 0.5) : WIDTHS[mark.width ?? "normal"]
    return {
      colour: look.colour(mark.tone ?? "ink"),
      alpha: Math.min(
        1,
        opacity * (mark.kind === "area" ? 0.2 : mark.width === "band" ? 0.3 : 1) * (mark.faint ? 0.5 : 1),
      ),
      width: width * look.scale,
      dash: mark.dashed ? [5, 5] : [],
      radius: RADII[mark.size ?? "normal"] * look.scale,
      isOutline,
    }
  }

  /** @param {string} base64 */
  const unpacked = (base64) => new Int16Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer)

  return { placeOn, viewOf, between, plain, cut, styleOf, through, unpacked }
})()
