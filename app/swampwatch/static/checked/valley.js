// The valley's run. It follows the pointer, so ALS runs here. A browser test holds it to the engine's.
class Valley {
  static NUDGE = 0.05
  /** The engine's, which keeps a solve defined when the two terms coincide. */
  static RIDGE = 1e-14

  /** @param {Figure} figure @param {NonNullable<Scene["valley"]>} settings */
  constructor(figure, settings) {
    this.figure = figure
    this.settings = settings
    this.text = Swampwatch.shown.values.start
    this.plane = /** @type {HTMLElement} */ (figure.node.querySelector("[data-panel=ground]"))
    new Dragging(this.plane, {
      point: () => this.start,
      drag: (to) => this.moveTo(to),
      nudge: (way) => this.moveTo(this.start.map((angle, term) => angle + Valley.NUDGE * way[term])),
    })
    document.addEventListener("swampwatch:frame", ({ detail: { waiting } }) => {
      if (waiting || this.text === Swampwatch.shown.values.start) return
      this.text = Swampwatch.shown.values.start
      figure.draw()
    })
  }

  /** @returns {number[]} */
  get start() {
    return this.text ? this.text.split(",").map(Number) : this.settings.start
  }

  /** @param {number[]} angles */
  moveTo(angles) {
    this.text = angles.map((angle) => Number(Math.max(-1, Math.min(1, angle)).toFixed(3))).join()
    this.figure.draw()
    Swampwatch.send({ set: { start: this.text } })
  }

  /** After each sweep: the two terms' mean angles, the error, and the largest term over the data.
   * The data is symmetric, so one formula serves all three modes.
   * @param {number} d @param {number[]} start @param {number} cap @param {number} arrived @returns {number[][]} */
  static run(d, start, cap, arrived) {
    const vectors = [0, 1, 2].map(() => start.map((angle) => [Math.cos(angle), Math.sin(angle)]))
    const [rows, squared] = [/** @type {number[][]} */ ([]), 3 + d * d]
    const dot = (/** @type {number[]} */ u, /** @type {number[]} */ v) => u[0] * v[0] + u[1] * v[1]
    while (rows.length < cap && !(rows[rows.length - 1]?.[2] < arrived)) {
      let [explained, sizes] = [0, [1, 1]]
      for (const mode of [0, 1, 2]) {
        const [b, c] = [vectors[(mode + 1) % 3], vectors[(mode + 2) % 3]]
        const pulls = b.map(([b0, b1], r) => [b0 * c[r][1] + b1 * c[r][0], b0 * c[r][0] + d * b1 * c[r][1]])
        const [overlap, own] = [dot(b[0], b[1]) * dot(c[0], c[1]), 1 + Valley.RIDGE]
        const solved = pulls.map((pull, r) =>
          pull.map((value, i) => (own * value - overlap * pulls[1 - r][i]) / (own ** 2 - overlap ** 2)),
        )
        sizes = solved.map((vector) => Math.hypot(...vector))
        vectors[mode] = solved.map((vector, r) => vector.map((value) => value / sizes[r]))
        explained = dot(solved[0], pulls[0]) + dot(solved[1], pulls[1])
      }
      const angles = [0, 1].map((r) => vectors.reduce((sum, mode) => sum + Math.atan(mode[r][1] / mode[r][0]), 0) / 3)
      rows.push([
        ...angles,
        Math.sqrt(Math.max(1e-16, 1 - explained / squared)),
        Math.max(...sizes) / Math.sqrt(squared),
      ])
    }
    return rows
  }

  /** @param {number} place @returns {Position} */
  positionAt(place) {
    const [position, [x, y], { number }] = [this.figure.scene.positions[place], this.start, Swampwatch]
    const rows = Valley.run(Number(position.value), this.start, this.settings.cap, this.settings.arrived)
    const isDrawn = (/** @type {number} */ sweep) =>
      sweep < 40 || sweep % Math.ceil(sweep / 40) === 0 || sweep === rows.length
    const sweeps = rows.map((_, at) => at + 1).filter(isDrawn)
    const [first, second, error, term] = [0, 1, 2, 3].map((column) => sweeps.map((sweep) => rows[sweep - 1][column]))
    const [end, tag] = [rows[rows.length - 1], "run"]
    this.plane.ariaLabel = `The start, at angles ${number(x)} and ${number(y)}. Move it with the arrow keys.`
    /** @type {Mark[]} */
    const onMap = [
      { kind: "line", tag, width: "thin", x: [x, ...first], y: [y, ...second] },
      { kind: "dots", tag, name: "the fit", size: "small", x: first, y: second },
      { kind: "dots", name: "start", tag: "steered", size: "large", hollow: true, x: [x], y: [y] },
      { kind: "label", text: "start", x: [x], y: [y] },
    ]
    const curve = (/** @type {number[]} */ values) =>
      /** @type {Mark[]} */ ([{ kind: "line", tag, name: "the run", width: "thick", x: sweeps, y: values }])
    const isOff = Math.max(Math.abs(end[0]), Math.abs(end[1])) > 1
    const ending = `This run ends${isOff ? " off the map," : ""} with an error of ${number(end[2])} after ${number(rows.length, 4)} sweeps.`
    const caption =
      x === y
        ? "Two terms that start as one stay as one. Move the start off the line."
        : `${position.caption} ${ending}`
    return {
      ...position,
      caption,
      marks: { ground: [...(position.marks?.ground ?? []), ...onMap], error: curve(error), term: curve(term) },
    }
  }
}
