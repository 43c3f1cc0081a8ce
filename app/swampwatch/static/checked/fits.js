// Draws a fit over the truth, at any sweep of a reel. Python has judged every frame; this adds up its curves.
class Fit {
  static TONES = ["one", "two", "three", "four", "five"]
  static SIGNS = ["✓", "≈", "✗"]
  /** The room that is left for lines above the shapes and under them, as shares of their height. */
  static ROOM = [0.22, 0.2]
  /** That room grows to hold a line that strays, up to this many times their height. */
  static MOST_ROOM = 2
  /** @type {Map<string, Fit>} */
  static all = new Map()

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node
    this.name = node.dataset.fit ?? ""
    const panels = /** @type {NodeListOf<HTMLElement>} */ (node.querySelectorAll(".lines"))
    this.pictures = [...panels].map((panel) => new Picture(panel, new SvgPainter(panel)))
    /** @type {Reel | null} */
    this.reel = null
    this.loadings = new Int16Array()
    this.frame = -1
    Fit.all.set(this.name, this)
    document.addEventListener("swampwatch:look", () => this.drawCube())
  }

  /** @param {Reel | null} reel */
  load(reel) {
    Object.assign(this, { reel, frame: -1, loadings: Shapes.unpacked(reel?.loadings ?? "") })
    this.node.classList.toggle("empty", !reel)
    this.drawCube()
  }

  drawCube() {
    const node = document.querySelector(`[data-cube=${this.name}]`)
    if (this.reel && node instanceof HTMLElement && node.clientWidth)
      Cubes.paint(node, this.reel.cube, Picture.lookOf(node))
  }

  /** @param {number} sweep */
  showAt(sweep) {
    const { reel } = this
    const frame = reel?.sweeps.findLastIndex((each) => each <= sweep) ?? -1
    if (!reel || frame === this.frame) return
    this.frame = frame
    for (const [mode, picture] of this.pictures.entries()) picture.show(this.plotOf(reel, mode), Infinity)
    this.writeStatuses(reel)
    this.writeSizes(reel)
  }

  /** A line takes a substance's colour only once it is near that substance. Where there are none, each has its own.
   * @param {Reel} reel @param {number} term */
  toneOf(reel, term) {
    return Fit.TONES[reel.names.length ? reel.owners[term][this.frame] : term] ?? "grey"
  }

  /** @param {Reel} reel @param {number} term */
  nameOf(reel, term) {
    if (!reel.names.length) return `term ${term + 1}`
    const isSpare = reel.owners.filter((owners) => owners[this.frame] >= 0).length === reel.names.length
    return reel.names[reel.owners[term][this.frame]] ?? (isSpare ? "spare" : "stray")
  }

  /** @param {Reel} reel @param {number} mode @param {number} term */
  lineOf(reel, mode, term) {
    const first = (mode * reel.sizes.length + term) * reel.curves[0].length
    const coordinate = (/** @type {number} */ at) => this.loadings[(first + at) * reel.sweeps.length + this.frame]
    return reel.curves.map((row) => row.reduce((sum, value, at) => sum + value * coordinate(at), 0) / reel.steps)
  }

  /** @param {Reel} reel @param {number} mode @returns {Plot} */
  plotOf(reel, mode) {
    const x = [...reel.curves.keys()]
    const [last, top] = [x.length - 1, Math.max(...reel.shapes[0])]
    const [above, below] = Fit.ROOM.map((share) => share * (top - reel.base))
    /** @type {(shape: number[], at: number, points: number[]) => Mark} */
    const area = (shape, at, points) => ({
      kind: "area",
      tag: "truth",
      x: [points[0], ...points, points[points.length - 1], points[0]],
      y: [reel.base, ...points.map((point) => shape[point]), reel.base, reel.base],
      tone: reel.names.length ? Fit.TONES[at] : "grey",
      faint: true,
    })
    // Each is shaded again where it is the highest, so that its peak stands out from the overlap.
    const ownOf = (/** @type {number[]} */ shape) =>
      x.filter((at) => reel.shapes.every((other) => other[at] <= shape[at] || other[at - 1] <= shape[at - 1]))
    const shapes = reel.shapes.flatMap((shape, at) => [area(shape, at, x), area(shape, at, ownOf(shape))])
    /** @type {Mark[]} */
    const lines = reel.sizes.map((_, term) => {
      const [y, tone] = [this.lineOf(reel, mode, term), this.toneOf(reel, term)]
      return { kind: "line", tag: "fitted", x, y, tone, width: mode ? "thin" : "thick", dashed: tone === "grey" }
    })
    /** @type {(range: number[]) => Axis} */
    const axis = (range) => ({ label: "", range, ticks: [], shows: "grid" })
    const [drawn, most] = [lines.flatMap(({ y }) => y.map(Number)), Fit.MOST_ROOM * (top - reel.base)]
    const low = Math.max(reel.base - most, Math.min(reel.base - below, ...drawn.map((value) => value - below / 4)))
    const high = Math.min(top + most, Math.max(top + above, ...drawn.map((value) => value + above / 4)))
    return { x: axis([0, last]), y: axis([low, high]), marks: [...shapes, ...lines] }
  }

  /** @param {string} selector @param {string} html */
  write(selector, html) {
    const target = this.node.querySelector(selector)
    if (target && target.innerHTML !== html) target.innerHTML = html
  }

  /** @param {Reel} reel */
  writeStatuses(reel) {
    const labels = reel.names.map((name, at) => {
      const status = reel.statuses[at][this.frame]
      const words = `${name}: ${reel.words[status]} ${Fit.SIGNS[status]}`
      const label = `<span class="title ${reel.words[status]}" style="--tone:var(--${Fit.TONES[at]})">${words}</span>`
      return `<div>${label}<small>${reel.noteWords[reel.notes[at][this.frame]]}</small></div>`
    })
    this.write(".statuses", labels.join(""))
  }

  /** Terms that stand for nothing are drawn on one scale throughout, so that they are seen to grow. @param {Reel} reel */
  writeSizes(reel) {
    const sizes = reel.sizes.map((each) => each[this.frame])
    const reached = [0, 1, ...reel.trueSizes, ...(reel.names.length ? sizes : reel.sizes.flat())]
    const [low, high] = [Math.min(...reached), Math.max(...reached)]
    const place = (/** @type {number} */ size) => `${((100 * (size - low)) / (high - low)).toFixed(1)}%`
    const rows = sizes.map((size, term) => {
      const truth = reel.names.length ? reel.trueSizes[reel.owners[term][this.frame]] : 1
      const bar = `<i style="--from:${place(Math.min(0, size))};--to:${place(Math.max(0, size))}"></i>`
      const tick = truth === undefined ? "" : `<b style="left:${place(truth)}"></b>`
      return `<tr style="--tone:var(--${this.toneOf(reel, term)})"><th scope="row">${this.nameOf(reel, term)}</th>
        <td class="track">${bar}${tick}</td><td>${Math.abs(size) < 100 ? `${Swampwatch.number(100 * size, 3)}%` : "huge"}</td></tr>`
    })
    this.write("caption", `Size as a share of the data. ┃ is ${reel.names.length ? "the true size" : "100%"}.`)
    this.write("tbody", rows.join(""))
  }

  /** Its lines and shapes as they are drawn, for a saved file. */
  file() {
    const { reel } = this
    if (!reel) return undefined
    const setting = `${Swampwatch.shown[`stamp:${this.name}`]}; at sweep ${reel.sweeps[this.frame]}`
    /** @type {Value[][]} */
    const rows = [["layer", "series", "size", "direction", "point", "value", "setting"]]
    /** @type {(start: Value[], values: number[]) => number} */
    const add = (start, values) =>
      rows.push(...values.map((value, at) => [...start, at + 1, Number(value.toFixed(4)), setting]))
    for (const mode of this.pictures.keys()) {
      for (const [at, shape] of reel.shapes.entries())
        add(["truth", reel.names[at] ?? "shape", reel.trueSizes[at] ?? null, mode + 1], shape)
      for (const [term, sizes] of reel.sizes.entries())
        add(["fitted", this.nameOf(reel, term), sizes[this.frame], mode + 1], this.lineOf(reel, mode, term))
    }
    return { rows, setting }
  }
}

{
  /** The fits that follow the page's playback. Those of the story follow their own figure. @type {Fit[]} */
  const played = []
  Swampwatch.painters.reel = (reel, name) => {
    const node = /** @type {HTMLElement} */ (document.querySelector(`[data-fit=${name}]`))
    if (!Fit.all.has(name)) played.push(new Fit(node))
    Fit.all.get(name)?.load(reel)
  }
  document.addEventListener("swampwatch:played", () => played.forEach((fit) => fit.showAt(Playback.sweep())))
}
