// The box that a plot's axes leave for its marks, and the ticks that there is room for.
const Axes = (() => {
  /** More ticks than this are a scale rather than a list, and get more air. */
  const FEW = 30
  const GAP_PIXELS = 8
  /** The factor that a fitted axis leaves beyond its marks. */
  const ROOM = 2

  /** @param {Look} look */
  const fontOf = (look) => `${look.size}px ${look.family}`

  /** @param {Axis} axis @param {number} value @param {number} digits */
  const textOf = ({ percent }, value, digits) =>
    percent ? `${Swampwatch.number(100 * value, digits)}%` : Swampwatch.number(value, digits)

  /** @param {number} low @param {number} high @param {number} most @returns {number[]} */
  const onLogAxis = (low, high, most) => {
    const stride = Math.max(1, Math.ceil((Math.floor(high) - Math.ceil(low)) / most))
    const leads = 3 * (high - low) < most ? [1, 2, 5] : [1]
    const values = []
    for (let power = Math.floor(low / stride) * stride; power <= high; power += stride) {
      values.push(...leads.map((lead) => Number(`${lead}e${power}`)))
    }
    return values
  }

  /** @param {number} low @param {number} high @param {number} most @param {number} least @returns {number[]} */
  const onPlainAxis = (low, high, most, least) => {
    const rough = Math.max(least, (high - low) / Math.min(most, 6))
    const decade = 10 ** Math.floor(Math.log10(rough))
    const step = decade * ([1, 2, 5].find((lead) => lead * decade >= rough) ?? 10)
    const first = Math.ceil(low / step)
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step)
  }

  /** @param {Axis} axis @param {number[]} ends @param {number} most @returns {Tick[]} In rising order. */
  const candidates = (axis, ends, most) => {
    const [low, high] = [Math.min(...ends), Math.max(...ends)]
    const values = axis.log ? onLogAxis(low, high, most) : onPlainAxis(low, high, most, Number(axis.ticks === "whole"))
    /** @type {[number, string?][]} */
    const given = Array.isArray(axis.ticks) ? axis.ticks : values.map((value) => [value])
    return given
      .map(([value, text]) => ({ at: axis.log ? Math.log10(value) : value, text: text ?? textOf(axis, value, 6) }))
      .filter(({ at }) => low <= at && at <= high)
      .sort((a, b) => a.at - b.at)
  }

  /** @param {Axis} axis @param {number[]} ends @param {number} pixels @param {Look} look @param {boolean} isAcross
   * Whether the texts lie along the axis. */
  const ticksOf = (axis, ends, pixels, look, isAcross) => {
    const all = candidates(axis, ends, Math.max(3, pixels / look.size / (isAcross ? 3.6 : 2.3)))
    const sizes = all.map(({ text }) =>
      isAcross ? Swampwatch.textWidth(text, fontOf(look)) + GAP_PIXELS : (axis.names ? 0.9 : 1.3) * look.size,
    )
    const [scale, widest] = [pixels / Math.abs(ends[1] - ends[0]), Math.max(...sizes)]
    let last = -1
    const kept = all.filter(({ at }, index) => {
      const needed = all.length > FEW && !axis.names ? 1.5 * widest : (sizes[index] + sizes[last]) / 2
      if (last < 0 || (at - all[last].at) * scale >= needed) last = index
      return last === index
    })
    return axis.shows === "grid" ? kept.map(({ at }) => ({ at, text: "" })) : kept
  }

  /** Numbers can be thinned out, but a name cannot be read off its neighbours. So crowded names stand on their side.
   * @param {Axis} axis @param {number} pixels @param {Look} look @returns {number} 0 where they lie flat. */
  const heightOfNames = (axis, pixels, look) => {
    if (!axis.names || !Array.isArray(axis.ticks)) return 0
    if (ticksOf(axis, axis.range, pixels, look, true).length === axis.ticks.length) return 0
    return Math.ceil(Math.max(...axis.ticks.map(([, text]) => Swampwatch.textWidth(text ?? "", fontOf(look))))) + 4
  }

  /** All log axes get the same room, so that small charts line up and a glide moves nothing else.
   * @param {Plot} plot @param {number[]} ends Of its y axis. @param {Size} size @param {Look} look @returns {Box} */
  const boxOf = ({ x, y }, ends, { clientWidth, clientHeight }, look) => {
    const line = 1.25 * look.size
    const standing = heightOfNames(x, clientWidth - 4 * look.size, look)
    const below = 4 + (x.shows === "grid" ? 0 : (standing || line) + 2) + (x.label && !x.shows ? line + 5 : 0)
    const top = y.shows === "grid" ? 2 : Math.ceil(0.6 * look.size)
    const height = Math.max(10, Math.floor(clientHeight - top - below))
    const texts = ticksOf(y, ends, height, look, false).map(({ text }) => text)
    const least =
      y.shows === "grid" ? [] : [y.percent ? "0.001%" : y.log && !y.shows ? "5×10⁻⁴" : y.shows ? "0.001" : ""]
    const widest = Math.max(0, ...[...texts, ...least].map((text) => Swampwatch.textWidth(text, fontOf(look))))
    const left = Math.ceil(4 + (widest && widest + 3) + (y.label && !y.shows ? line + 5 : 0))
    return {
      areNamesTurned: standing > 0,
      left,
      top,
      height,
      width: Math.max(10, clientWidth - left - (x.shows === "grid" && y.shows === "grid" ? 4 : 12)),
    }
  }

  /** From places to pixels within the box. @param {View} view @param {Box} box */
  const scalesOf = ({ x, y }, { width, height }) => ({
    x: (/** @type {number} */ at) => (width * (at - x[0])) / (x[1] - x[0]),
    y: (/** @type {number} */ at) => (height * (y[1] - at)) / (y[1] - y[0]),
  })

  /** With log axes that end near the marks in view, so that they do not hint at marks that are held back.
   * @param {Plot} plot @param {number} head @returns {Plot} */
  const fitted = (plot, head) => {
    const drawn = plot.marks.filter(({ kind }) => kind !== "label")
    const fit = (/** @type {"x" | "y"} */ side) => {
      const inView = drawn.flatMap((mark) => mark[side].filter((_, at) => !mark.timed || Number(mark.x[at]) <= head))
      const values = inView.map(Number).filter((value) => value > 0)
      const { log, range } = plot[side]
      if (!log || !values.length || range[0] > range[1] || plot.y.categories) return plot[side]
      const [low, high] = [Math.min(...values) / ROOM, Math.max(...values) * ROOM]
      return { ...plot[side], range: [Math.max(range[0], low), Math.min(range[1], high)] }
    }
    return { ...plot, x: fit("x"), y: fit("y") }
  }

  return { fitted, fontOf, textOf, ticksOf, boxOf, scalesOf }
})()
