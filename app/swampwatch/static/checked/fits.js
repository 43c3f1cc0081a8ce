// Draws a fit at any sweep of a reel: its terms over the truth, and one row of the data. Python has judged every frame.
class Fit {
  static TONES = ["one", "two", "three", "four", "five"]
  static SIGNS = [" ✓", "", " ✗"]
  /** The room that is left above and under what is drawn, as a share of its height. */
  static ROOM = 0.06
  /** Terms that grow are drawn on the scale that they end on, but never so small that they fill less than this share. */
  static LEAST_SHARE = 1 / 6
  /** @type {Map<string, Fit>} */
  static all = new Map()

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node
    this.name = node.dataset.fit ?? ""
    const panels = /** @type {NodeListOf<HTMLElement>} */ (node.querySelectorAll("[data-part]"))
    this.pictures = new Map([...panels].map((panel) => [panel.dataset.part, new Picture(panel, new SvgPainter(panel))]))
    /** @type {Reel | null} */
    this.reel = null
    /** @type {Row | null} */
    this.row = null
    this.frame = -1
    Fit.all.set(this.name, this)
  }

  /** The values of one frame. @param {Changes} packed @param {number} frame */
  static valuesAt({ step, changes }, frame) {
    return changes.map((each) => step * each.reduce((sum, change, at) => (at > frame ? sum : sum + change), 0))
  }

  /** @param {Reel} reel @param {number} frame */
  static linesAt(reel, frame) {
    const [values, points] = [Fit.valuesAt(reel.lines, frame), reel.truth[0].length]
    return Fit.valuesAt(reel.logHeights, frame).map((logHeight, term) =>
      values.slice(term * points, (term + 1) * points).map((value) => value * Math.exp(logHeight)),
    )
  }

  /** A plot with no ticks, whose axis holds these values and zero.
   * @param {number} last The number of points. @param {number[]} values @param {Mark[]} marks @returns {Plot} */
  static plot(last, values, marks) {
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)]
    const room = Fit.ROOM * (high - low)
    /** @type {(range: number[]) => Axis} */
    const axis = (range) => ({ label: "", range, ticks: [], shows: "grid" })
    /** @type {Mark} */
    const zero = { kind: "line", x: [1, last], y: [0, 0], tone: "rule", width: "thin" }
    return { x: axis([0.8, last + 0.2]), y: axis([low - room, high + room]), marks: [zero, ...marks] }
  }

  /** @param {Mark["kind"]} kind @param {number[]} y @param {Partial<Mark>} style @returns {Mark} */
  static curve(kind, y, style) {
    return { kind, x: y.map((_, at) => at + 1), y, smooth: true, ...style }
  }

  /** @param {Partial<{ reel: Reel | null, row: Row | null }>} pieces */
  load(pieces) {
    Object.assign(this, pieces, { frame: -1 })
    this.node.classList.toggle("empty", !this.reel)
    this.node.classList.toggle("magnifies", Number.isInteger(this.reel?.magnified))
  }

  /** @param {number} sweep */
  showAt(sweep) {
    const { reel, row } = this
    if (!reel) return
    const frame = Math.min(reel.sweeps.filter((each) => each < sweep).length, reel.sweeps.length - 1) // as `Film.frame_at`
    if (frame === this.frame) return
    this.frame = frame
    const lines = Fit.linesAt(reel, frame)
    this.pictures.get("terms")?.show(this.termsPlot(reel, lines), Infinity)
    if (reel.magnified !== null) this.pictures.get("lens")?.show(this.lensPlot(reel, lines, reel.magnified), Infinity)
    if (row) this.pictures.get("row")?.show(this.rowPlot(row), Infinity)
    if (row) this.pictures.get("miss")?.show(this.missPlot(row), Infinity)
    this.writeStatuses(reel)
    if (row) this.writeScale()
  }

  /** Says so if the strip of misses is on a larger scale than the row above it. */
  writeScale() {
    const [row, miss] = ["row", "miss"].map((part) => {
      const painting = this.pictures.get(part)?.painting
      return painting ? painting.box.height / (painting.y[1] - painting.y[0]) : NaN
    })
    const [title, words] = [this.node.querySelector(".misses"), `the miss${miss > 1.5 * row ? ", magnified" : ""}`]
    if (title && title.textContent !== words) title.textContent = words
  }

  /** A line takes a substance's colour only while it is like that substance. Where there are none, each has its own.
   * @param {Reel} reel @param {number} term */
  toneOf(reel, term) {
    return Fit.TONES[reel.names.length ? reel.owners[term][this.frame] : term] ?? "grey"
  }

  /** @param {Reel} reel @param {number} term */
  nameOf(reel, term) {
    if (!reel.names.length) return `term ${term + 1}`
    const isSpare = reel.statuses.every((statuses) => !statuses[this.frame])
    return reel.names[reel.owners[term][this.frame]] ?? (isSpare ? "spare" : "stray")
  }

  /** @param {Reel} reel @param {number} substance */
  shapeOf(reel, substance) {
    const tone = reel.names.length ? Fit.TONES[substance] : "grey"
    return Fit.curve("area", reel.truth[substance], { tag: "truth", tone })
  }

  /** @param {Reel} reel @param {number[]} line @param {number} term */
  lineOf(reel, line, term) {
    const tone = this.toneOf(reel, term)
    return Fit.curve("line", line, { tag: "fitted", tone, width: tone === "grey" ? "thin" : "thick" })
  }

  /** @param {Reel} reel @param {number[][]} lines */
  termsPlot(reel, lines) {
    /** A line that has no substance's colour is named where it is highest. @type {Mark[]} */
    const labels = lines.flatMap((line, term) => {
      if (reel.owners[term][this.frame] >= 0) return []
      const peak = line.reduce((best, value, at) => (Math.abs(value) > Math.abs(line[best]) ? at : best), 0)
      const [tone, text] = [this.toneOf(reel, term), this.nameOf(reel, term)]
      return [{ kind: "label", x: [peak + 1], y: [line[peak]], tone, text, side: line[peak] < 0 ? "below" : "above" }]
    })
    const held = [...reel.truth.flat(), ...lines.flat()]
    if (!reel.names.length) {
      const most = Math.max(...held.map(Math.abs)) / Fit.LEAST_SHARE
      const last = Fit.linesAt(reel, reel.sweeps.length - 1).flat()
      held.push(...last.map((value) => Math.max(-most, Math.min(most, value))))
    }
    const shapes = reel.truth.map((_, substance) => this.shapeOf(reel, substance))
    const fitted = lines.map((line, term) => this.lineOf(reel, line, term))
    return Fit.plot(lines[0].length, held, [...shapes, ...fitted, ...labels])
  }

  /** One substance on a scale of its own, with any term that is like it.
   * @param {Reel} reel @param {number[][]} lines @param {number} substance */
  lensPlot(reel, lines, substance) {
    const own = lines.flatMap((line, term) =>
      reel.owners[term][this.frame] === substance ? [this.lineOf(reel, line, term)] : [],
    )
    const height = Math.max(...reel.truth[substance])
    return Fit.plot(lines[0].length, [-0.1 * height, 1.15 * height], [this.shapeOf(reel, substance), ...own])
  }

  /** A stick from each of these values to the next one's. @param {number[]} from @param {number[]} to @returns {Mark} */
  static sticks(from, to) {
    const [x, y] = [from.flatMap((_, at) => [at + 1, at + 1, null]), from.flatMap((low, at) => [low, to[at], null])]
    return { kind: "line", tag: "miss", x, y, tone: "bad", width: "thick" }
  }

  /** @param {Row} row @param {number} frame */
  static fittedAt({ measured, misses }, frame) {
    return Fit.valuesAt(misses, frame).map((miss, at) => measured[at] - miss)
  }

  /** @param {Row} row */
  rowPlot(row) {
    const fitted = Fit.fittedAt(row, this.frame)
    const dots = Fit.curve("dots", row.measured, { tag: "measured", size: "small", smooth: false })
    const marks = [Fit.curve("line", fitted, { tag: "sum" }), Fit.sticks(fitted, row.measured), dots]
    return Fit.plot(fitted.length, [...row.measured, ...fitted], marks)
  }

  /** Its scale stays that of the stop, so that the miss is seen to shrink. @param {Row} row */
  missPlot({ misses, reach }) {
    const values = Fit.valuesAt(misses, this.frame)
    return Fit.plot(values.length, [-reach, reach], [Fit.sticks(Array(values.length).fill(0), values)])
  }

  /** The labels stand in the order of their peaks. @param {Reel} reel */
  writeStatuses(reel) {
    const peakOf = (/** @type {number} */ at) => reel.truth[at].indexOf(Math.max(...reel.truth[at]))
    this.node.classList.toggle("faint-on-right", peakOf(reel.magnified ?? 0) >= reel.truth[0].length / 2)
    const labels = [...reel.names.keys()]
      .sort((a, b) => peakOf(a) - peakOf(b))
      .map((at) => {
        const status = reel.statuses[at][this.frame]
        const words = `${reel.names[at]}: <span>${reel.words[status]}${Fit.SIGNS[status]}</span>`
        return `<span class="title ${reel.words[status]}" style="--tone:var(--${Fit.TONES[at]})">${words}</span>`
      })
    const target = this.node.querySelector(".statuses")
    if (target && target.innerHTML !== labels.join("")) target.innerHTML = labels.join("")
  }

  /** Its curves and dots as they are drawn, for a saved file. */
  file() {
    const { reel, row } = this
    if (!reel) return undefined
    const setting = `${Swampwatch.shown[`stamp:${this.name}`]}; at sweep ${reel.sweeps[this.frame]}`
    /** @type {Value[][]} */
    const rows = [["layer", "series", "point", "value", "setting"]]
    /** @type {(layer: string, series: string, values: number[]) => number} */
    const add = (layer, series, values) =>
      rows.push(...values.map((value, at) => [layer, series, at + 1, Number(value.toPrecision(3)), setting]))
    for (const [at, shape] of reel.truth.entries()) add("truth", reel.names[at] ?? "data", shape)
    for (const [term, line] of Fit.linesAt(reel, this.frame).entries()) add("fitted", this.nameOf(reel, term), line)
    if (row) {
      const layer = `row ${row.place.map((at) => at + 1).join(" by ")}`
      add(layer, "measured", row.measured)
      add(layer, "fit", Fit.fittedAt(row, this.frame))
    }
    return { rows, setting }
  }
}

{
  /** The fits that follow the page's playback. Those of the story follow their own figure. @type {Fit[]} */
  const played = []
  /** @param {string} name */
  const fitNamed = (name) => {
    const node = /** @type {HTMLElement} */ (document.querySelector(`[data-fit=${name}]`))
    if (!Fit.all.has(name)) played.push(new Fit(node))
    return Fit.all.get(name)
  }
  Swampwatch.painters.reel = (reel, name) => fitNamed(name)?.load({ reel })
  Swampwatch.painters.row = (row, name) => fitNamed(name)?.load({ row })
  document.addEventListener("swampwatch:played", () => played.forEach((fit) => fit.showAt(Playback.sweep())))
}
