// Paints a dashboard's plots with Bokeh, each on its own copy of the chart that HoloViews drew.
class BokehPainter {
  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node
    /** @type {any} Bokeh's plot, once the chart has come into view. */
    this.chart = undefined
    /** @type {Promise<any> | undefined} Bokeh's view of it. */
    this.view = undefined
    this.dressed = ""
    /** @type {Painting | undefined} */
    this.latest = undefined
  }

  /** @param {Painting} painting */
  paint(painting) {
    const drawing = this.chart ? undefined : Bokeh.require("document").Document.from_json(BokehPainter.drawing())
    this.chart ??= drawing.roots()[0]
    this.dress(painting)
    this.scale(painting)
    // Bokeh takes in new data over several microtasks, and fails if more comes meanwhile. So only the last is given.
    this.latest = painting
    if (!drawing) return queueMicrotask(() => this.latest === painting && this.fill(painting))
    this.fill(painting)
    this.node.setAttribute("data-loading", "")
    this.view = Bokeh.embed.add_document_standalone(drawing, this.node).then(async (/** @type {any} */ views) => {
      const [view] = views.roots
      await view.ready
      Object.defineProperty(view, "base_font_size", { value: view.base_font_size })
      this.node.removeAttribute("data-loading")
      return view
    })
  }

  static drawing() {
    // Bokeh asks for CSS each time that it reads a colour or a font size, which is half of a paint. We set none there.
    Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => ""
    return JSON.parse(JSON.parse(Swampwatch.element("drawing").textContent ?? ""))
  }

  /** @param {Painting} painting */
  dress({ plot, box, look, size: outer }) {
    const [muted, rule, size] = [look.colour("muted"), look.colour("rule"), `${look.size}px`]
    const [right, bottom] = [outer.clientWidth - box.left - box.width, outer.clientHeight - box.top - box.height]
    const sides = [plot.x, plot.y].map(({ label, shows }) => ({
      visible: shows !== "grid",
      axis_label: shows ? "" : label,
    }))
    const dressed = JSON.stringify([muted, size, box, right, bottom, sides])
    if (dressed === this.dressed) return
    this.dressed = dressed
    this.chart.setv({
      min_border_left: box.left,
      min_border_top: box.top,
      min_border_right: right,
      min_border_bottom: bottom,
    })
    for (const [side, axis] of [this.chart.below[0], this.chart.left[0]].entries()) {
      for (const text of ["axis_label", "major_label"]) {
        axis.setv({
          [`${text}_text_color`]: muted,
          [`${text}_text_font`]: look.family,
          [`${text}_text_font_size`]: size,
        })
      }
      axis.setv(sides[side])
    }
    this.chart.below[0].major_label_orientation = box.areNamesTurned ? "vertical" : "horizontal"
    for (const grid of this.chart.center) grid.setv({ grid_line_color: rule, grid_line_alpha: 0.6 })
    const font = {
      text_font: { value: look.family },
      text_font_size: { value: size },
      text_font_style: { value: "bold" },
    }
    this.layer("labels").glyph.setv({ ...font, text_line_height: { value: 1.25 } })
  }

  /** @param {Painting} painting */
  scale({ x, y, ticks }) {
    this.chart.x_range.setv({ start: x[0], end: x[1] })
    this.chart.y_range.setv({ start: y[0], end: y[1] })
    for (const [side, axis] of [this.chart.below[0], this.chart.left[0]].entries()) {
      const texts = Object.fromEntries(ticks[side].map(({ at, text }) => [at, text]))
      if (JSON.stringify(texts) === JSON.stringify(axis.formatter.args.texts)) continue
      axis.formatter.args = { texts }
      axis.ticker.ticks = ticks[side].map(({ at }) => at)
    }
  }

  /** @param {Painting} painting */
  fill({ shapes, labels, look, x, y, box }) {
    const of = (/** @type {Mark["kind"]} */ kind) =>
      shapes.filter(({ mark }) => mark.kind === kind).map((shape) => ({ ...shape, ...Shapes.styleOf(shape, look) }))
    this.write(
      "areas",
      of("area").map(({ xs, ys, colour, alpha }) => ({ xs: [[xs]], ys: [[ys]], color: colour, alpha })),
    )
    this.write(
      "lines",
      of("line").map(({ xs, ys, colour, alpha, width, dash }) => ({
        xs,
        ys,
        color: colour,
        alpha,
        line_width: width,
        line_dash: dash,
      })),
    )
    this.write(
      "dots",
      of("dots").flatMap(({ mark, xs, ys, colour, alpha, width, radius, isOutline }) => {
        const style = { line_color: colour, fill_color: isOutline ? "transparent" : colour, alpha, line_width: width }
        return xs.map((at, point) => ({
          x: at,
          y: ys[point],
          marker: mark.shape ?? "circle",
          size: (["circle", "square", "x", undefined].includes(mark.shape) ? 2 : 2.6) * radius,
          ...style,
        }))
      }),
    )
    this.write(
      "labels",
      labels.map(({ left, top, width, height, lines, shape }) => ({
        x: x[0] + ((x[1] - x[0]) * (left + width / 2)) / box.width,
        y: y[1] - ((y[1] - y[0]) * (top + height / 2)) / box.height,
        text: lines.join("\n"),
        text_color: Shapes.styleOf(shape, look).colour,
        text_alpha: 1,
      })),
    )
    this.write(
      "image",
      of("image").map(({ mark: { values = [], limit = 1 }, xs, ys }) => {
        const flat = Float64Array.from(values.flat(), (value) => value ?? NaN)
        const image = Bokeh.require("core/util/ndarray").ndarray(flat, { shape: [values.length, values[0].length] })
        this.layer("image").glyph.color_mapper.setv({ low: -limit, high: limit })
        return { image, x: xs[0], y: ys[0], dw: xs[1] - xs[0], dh: ys[1] - ys[0] }
      }),
    )
  }

  /** @param {string} name */
  layer(name) {
    return this.chart.renderers.find((/** @type {any} */ layer) => layer.name === name)
  }

  /** @param {string} name @param {Record<string, unknown>[]} rows */
  write(name, rows) {
    const { data_source: source } = this.layer(name)
    if (!rows.length && !source.get_length()) return
    const columns = Object.keys(source.data).map((column) => [column, rows.map((row) => row[column])])
    source.setv({ data: Object.fromEntries(columns) }, { check_eq: false })
  }

  async image() {
    return (await this.view).export("png", true).canvas
  }
}

{
  /** The charts whose pieces have changed. @type {Set<string>} */
  const changed = new Set()
  Swampwatch.painters.plot = Swampwatch.painters.marks = (_, name) => changed.add(name)

  /** @param {string} name @returns {Plot} */
  const plotOf = (name) => {
    const { shown } = Swampwatch
    const { tags, request, ...plot } = shown[`plot:${name}`]
    const isAsked = request && shown.values[request.name] === "1"
    const drawn = tags.filter((/** @type {string} */ tag) => isAsked || tag !== request?.name)
    const marks = drawn.flatMap((/** @type {string} */ tag) => shown[`marks:${name}:${tag}`])
    return { ...plot, x: isAsked ? request.x : plot.x, marks }
  }

  const update = () => {
    for (const node of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-chart]"))) {
      const name = node.dataset.chart ?? ""
      if (!changed.has(name) && !Swampwatch.shown[`plot:${name}`]?.request) continue
      const picture =
        Picture.all.get(node) ?? new Picture(node, new ("plain" in node.dataset ? SvgPainter : BokehPainter)(node))
      const plot = plotOf(name)
      if (JSON.stringify(plot) !== JSON.stringify(picture.plot))
        picture.show(plot, Playback.headOf(node), "glides" in node.dataset)
    }
    changed.clear()
  }

  // The page draws itself before Bokeh's script arrives.
  Swampwatch.starters.push(function attach() {
    if (changed.size && !("Bokeh" in window)) return void setTimeout(attach, 10)
    document.addEventListener("swampwatch:frame", update)
    update()
    document.body.dataset.drawn = "true"
  })
}
