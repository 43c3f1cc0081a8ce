// Finds each label a place near its point, inside its chart, and clear of the lines, the markers and the other labels.
(() => {
  const CELL = 3, GAPS = [7, 13, 22, 34, 50, 72, 100, 140]
  const SIDES = { above: [0, -1], below: [0, 1], right: [1, 0], left: [-1, 0] }
  const WAYS = [...Object.values(SIDES), [1, -1], [-1, -1], [1, 1], [-1, 1]]
  const ruler = document.createElement("canvas").getContext("2d")

  Swampwatch.textWidth = (text, font) => Object.assign(ruler, { font }).measureText(text).width

  // The parts of a chart that are taken, as a coarse grid of cells. All lengths are pixels from its top left corner.
  Swampwatch.Room = class {
    constructor(width, height) {
      Object.assign(this, { width, height, columns: Math.ceil(width / CELL) + 1, rows: Math.ceil(height / CELL) + 1 })
      this.taken = new Uint8Array(this.columns * this.rows)
    }

    // Counts the taken cells in a box, and takes them all if asked to.
    box(left, top, width, height, take = true) {
      const cell = (at, count) => Math.max(0, Math.min(count - 1, Math.floor(at / CELL)))
      let count = 0
      for (let row = cell(top, this.rows); row <= cell(top + height, this.rows); row++) {
        for (let column = cell(left, this.columns); column <= cell(left + width, this.columns); column++) {
          count += this.taken[row * this.columns + column]
          if (take) this.taken[row * this.columns + column] = 1
        }
      }
      return count
    }

    line(xs, ys) {
      for (let i = 1; i < xs.length; i++) {
        const dx = xs[i] - xs[i - 1], dy = ys[i] - ys[i - 1], steps = Math.min(2000, Math.ceil(Math.hypot(dx, dy) / 2))
        for (let step = 0; step <= steps; step++) {
          const x = xs[i - 1] + dx * step / steps, y = ys[i - 1] + dy * step / steps
          if (x >= 0 && x <= this.width && y >= 0 && y <= this.height) this.taken[Math.floor(y / CELL) * this.columns + Math.floor(x / CELL)] = 1
        }
      }
    }

    dot(x, y, radius) { this.box(x - radius, y - radius, 2 * radius, 2 * radius) }

    // The label on one line, or else on two, wherever it is nearest to its point.
    place(x, y, text, side, font, lineHeight) {
      const words = text.split(" "), wish = SIDES[side] ?? SIDES.above, shapes = [[text]]
      const uneven = (cut) => Math.abs(words.slice(0, cut).join(" ").length - text.length / 2)
      const cut = [...words.keys()].slice(1).sort((a, b) => uneven(a) - uneven(b))[0]
      if (cut) shapes.push([words.slice(0, cut).join(" "), words.slice(cut).join(" ")])
      const anchor = [Math.max(0, Math.min(this.width, x)), Math.max(0, Math.min(this.height, y))]
      let best = { cost: Infinity }
      for (const lines of shapes) {
        const width = Math.max(...lines.map((line) => Swampwatch.textWidth(line, font))), height = lines.length * lineHeight
        for (const gap of GAPS) for (const [across, down] of WAYS) {
          const spot = (at, way, size, limit) => Math.max(2, Math.min(limit - size - 2, at + way * gap + (way - 1) * size / 2))
          const left = spot(anchor[0], across, width, this.width), top = spot(anchor[1], down, height, this.height)
          let cost = gap + 9 * Math.hypot(across - wish[0], down - wish[1]) + 14 * (lines.length - 1) + 1e6 * (width > this.width - 4)
          if (cost < best.cost) cost += 300 * this.box(left - 2, top - 1, width + 4, height + 2, false)
          if (cost < best.cost) best = { cost, left, top, width, height, lines, gap, anchor }
        }
      }
      this.box(best.left, best.top, best.width, best.height)
      return best
    }
  }
})();
