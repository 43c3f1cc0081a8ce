// A control that is a point in its own picture, which moves between computed runs.
class Steering {
  /** @param {Figure} figure @param {Steered} steered */
  constructor(figure, steered) {
    this.figure = figure
    this.steered = steered
    this.values = Shapes.unpacked(steered.runs)
    this.spots = steered.spots.map(({ points }) => Array.from(Shapes.unpacked(points), (at) => at / steered.steps))
    this.points = figure.scene.positions.map(({ value }) => value.split(",").map(Number))
    this.offsets = [0]
    for (const length of steered.lengths)
      this.offsets.push(this.offsets[this.offsets.length - 1] + steered.logs.length * length)
    this.plane = /** @type {HTMLElement} */ (figure.node.querySelector(`[data-panel=${steered.panel}]`))
    new Dragging(this.plane, {
      point: () => this.points[figure.place],
      drag: ([x0, y0], [across, up]) => this.moveTo(([x, y]) => Math.hypot((x - x0) * across, (y - y0) * up)),
      nudge: (way) => this.nudge(way),
    })
  }

  /** @param {number} place @returns {Position} */
  positionAt(place) {
    const { panel, name, sweeps, lengths, steps, logs, captions, caption, tracks } = this.steered
    const [[x, y], length, plot] = [
      this.points[place],
      lengths[place],
      /** @type {Plot} */ (this.figure.scene.panels[panel]),
    ]
    const row = (/** @type {number} */ at) => {
      const first = this.offsets[place] + at * length
      return Array.from(this.values.subarray(first, first + length), (value) =>
        logs[at] ? 10 ** (value / steps) : value / steps,
      )
    }
    /** @type {Record<string, Mark[]>} */
    const marks = {}
    for (const track of tracks) {
      const [xs, ys] = [track.x === null ? sweeps.slice(0, length) : row(track.x), row(track.y)]
      const first = track.only_last ? -1 : 0
      marks[track.panel] = [...(marks[track.panel] ?? []), { ...track.mark, x: xs.slice(first), y: ys.slice(first) }]
    }
    for (const [at, { panel, count, mark }] of this.steered.spots.entries()) {
      const own = this.spots[at].slice(2 * count * place, 2 * count * (place + 1))
      marks[panel] = [{ ...mark, x: own.slice(0, count), y: own.slice(count) }]
    }
    marks[panel].push(
      { kind: "dots", name, tag: "steered", size: "large", hollow: true, x: [x], y: [y] },
      { kind: "label", text: name, x: [x], y: [y] },
    )
    const reading = `${plot.x.label} = ${Swampwatch.number(x, 3)}, ${plot.y.label} = ${Swampwatch.number(y, 3)}`
    this.plane.ariaLabel = `The ${name}, at ${reading}. Move it with the arrow keys.`
    return { ...this.figure.scene.positions[place], reading, caption: captions[caption[place]], marks }
  }

  /** @param {(point: number[]) => number} distance */
  moveTo(distance) {
    const distances = this.points.map(distance)
    const nearest = distances.indexOf(Math.min(...distances))
    if (nearest !== this.figure.place && Number.isFinite(distances[nearest])) this.figure.choose(nearest)
  }

  /** @param {number[]} way */
  nudge([across, up]) {
    const [x0, y0] = this.points[this.figure.place]
    this.moveTo(([x, y]) => {
      const isThatWay = across ? (x - x0) * across > 0 : x === x0 && (y - y0) * up > 0
      return isThatWay ? 10 * Math.abs(x - x0) + Math.abs(y - y0) : Infinity
    })
  }
}
