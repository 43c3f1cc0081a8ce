// One plot in one element: it is laid out here, and drawn by a painter. A change can glide.
class Picture {
  static GLIDE_MS = 220
  static GHOST_MS = 900
  static calm = matchMedia("(prefers-reduced-motion: reduce)")
  /** @type {Map<Element, Picture>} */
  static all = new Map()

  /** @param {HTMLElement} node @returns {Look} */
  static lookOf(node) {
    const style = getComputedStyle(node)
    /** @type {Record<string, string>} */
    const colours = {}
    const colour = (/** @type {string} */ tone) => (colours[tone] ??= style.getPropertyValue(`--${tone}`).trim())
    return { size: parseFloat(style.fontSize), family: style.fontFamily, scale: Number(colour("scale")), colour }
  }

  /** @param {HTMLElement} node @param {Painter} painter */
  constructor(node, painter) {
    this.node = node
    this.painter = painter
    /** @type {Plot | undefined} */
    this.plot = undefined
    /** The sweep that playback shows. */
    this.head = Infinity
    /** The line that is pointed at, beside which the others fade. */
    this.focus = ""
    this.look = Picture.lookOf(node)
    this.size = { clientWidth: node.clientWidth, clientHeight: node.clientHeight }
    /** @type {{ view: View, box: Box, labels: PlacedLabel[] } | undefined} Where it comes to rest. */
    this.target = undefined
    /** @type {View | undefined} Where it is now. */
    this.view = undefined
    /** @type {Painting | undefined} */
    this.painting = undefined
    /** @type {{ from: View, ghosts: Shape[], began: number } | undefined} */
    this.glide = undefined
    this.motion = 0
    Picture.all.set(node, this)
    new ResizeObserver(() => this.measure()).observe(node)
    document.addEventListener("swampwatch:look", () => this.measure())
  }

  measure() {
    this.look = Picture.lookOf(this.node)
    this.size = { clientWidth: this.node.clientWidth, clientHeight: this.node.clientHeight }
    if (this.plot) this.show(this.plot, this.head)
  }

  /** @param {Plot} plot @param {number} head @param {boolean} mayGlide */
  show(plot, head, mayGlide = false) {
    const [before, from] = [this.target, this.view]
    const isAlike = this.plot?.x.log === plot.x.log && this.plot?.y.label === plot.y.label
    Object.assign(this, { plot, head, target: undefined, view: undefined })
    if (!this.size.clientWidth || !this.size.clientHeight) return
    const view = Shapes.viewOf(plot, head)
    const box = Axes.boxOf(plot, view.y, this.size, this.look)
    this.target = { view, box, labels: Labelling.placed({ ...view, shapes: Shapes.plain(view, plot) }, box, this.look) }
    if (!isAlike) this.glide = undefined // its places were on other axes
    if (mayGlide && isAlike && before && from && !Picture.calm.matches) {
      const isGone = (/** @type {Shape} */ { mark }) => !plot.marks.includes(mark)
      const ghosts = before.view.shapes.filter(
        (old) => isGone(old) && old.mark.name && !old.mark.along && old.mark.kind === "line",
      )
      this.glide = { from, ghosts, began: performance.now() - 16 }
    }
    this.paint()
  }

  /** Playback moves no label. @param {number} head */
  cutAt(head) {
    this.head = head
    if (!this.plot || !this.target) return
    if (this.hasCursor) this.target.view = Shapes.viewOf(this.plot, head)
    if (this.plot.marks.some(({ cursor, timed }) => cursor || timed)) this.paint()
  }

  get hasCursor() {
    return Boolean(this.plot?.marks.some(({ cursor }) => cursor))
  }

  /** The sweep at which timed marks are cut. */
  get reach() {
    return this.hasCursor && !Swampwatch.shown.teaching ? Infinity : this.head
  }

  paint() {
    const { plot, target, glide, look } = this
    cancelAnimationFrame(this.motion)
    if (!plot || !target) return
    const elapsed = glide ? performance.now() - glide.began : Infinity
    const done = 1 - (1 - Math.min(1, elapsed / Picture.GLIDE_MS)) ** 3
    const view = (this.view = glide && done < 1 ? Shapes.between(glide.from, target.view, done) : target.view)
    const fading = glide?.ghosts.length && elapsed < Picture.GHOST_MS ? 0.4 * (1 - elapsed / Picture.GHOST_MS) : 0
    const ghosts = (fading && glide ? glide.ghosts : []).map((old) => ({
      ...old,
      mark: { ...old.mark, name: "", tag: "ghost" },
      opacity: fading,
    }))
    const last = this.reach === Infinity ? Infinity : Shapes.placeOn(plot.x)(this.reach)
    const labels = target.labels.filter(({ shape }) => done > 0.9 && Shapes.cut(shape, last).xs.length)
    const shapes = [...ghosts, ...Shapes.plain(view, plot, done < 1).filter(({ mark }) => mark.kind !== "label")]
      .map((shape) => this.faded(Shapes.cut(shape, last)))
      .concat(labels.flatMap((label) => Labelling.leader(label, view, target.box)))
    const { width, height } = target.box
    const ticks = [
      Axes.ticksOf(plot.x, view.x, width, look, !target.box.areNamesTurned),
      Axes.ticksOf(plot.y, view.y, height, look, false),
    ]
    this.painting = { ...view, shapes, plot, box: target.box, ticks, labels, look, size: this.size }
    this.painter.paint(this.painting)
    this.node.toggleAttribute("data-moving", done < 1 || fading > 0)
    if (done < 1 || fading) this.motion = requestAnimationFrame(() => this.paint())
    else this.glide = undefined
    this.node.dispatchEvent(new Event("swampwatch:painted"))
  }

  /** @param {Shape} shape @returns {Shape} */
  faded(shape) {
    const line = shape.mark.along ?? (shape.mark.kind === "line" && shape.mark.x[0] !== null ? shape.mark.name : "")
    return this.focus && line && line !== this.focus ? { ...shape, opacity: 0.15 * shape.opacity } : shape
  }
}
