// The figures that have their own control. Each arrives with all its positions, so it answers at once, with no server.
class Figure {
  static SECONDS = { play: 12, longestStep: 0.45, reveal: 5, race: 4 }
  /** @type {Map<string, Figure>} */
  static all = new Map()

  /** @param {string} name @param {Scene} scene */
  constructor(name, scene) {
    this.name = name
    this.scene = scene
    this.node = Swampwatch.element(`figure-${name}`)
    this.panels = [.../** @type {NodeListOf<HTMLElement>} */ (this.node.querySelectorAll("[data-panel]"))]
    this.choices = [...this.node.querySelectorAll("[data-choice]")]
    this.slider = /** @type {HTMLInputElement | null} */ (this.node.querySelector("[type=range]"))
    /** @type {number} */
    this.place = Swampwatch.shown[`place:${name}`]
    /** What each panel now shows. @type {Map<HTMLElement, Plot | Cube>} */
    this.drawn = new Map()
    this.motion = 0
    this.steering = scene.steered ? new Steering(this, scene.steered) : scene.valley && new Valley(this, scene.valley)
    const fitNode = this.node.querySelector("[data-fit]")
    this.fit = fitNode instanceof HTMLElement ? new Fit(fitNode) : undefined
    this.fit?.load({ reel: scene.reel })
    if (this.slider) Object.assign(this.slider, { disabled: false })
    this.slider?.addEventListener("input", () => this.choose(Number(this.slider?.value)))
    for (const [place, button] of this.choices.entries()) {
      button.addEventListener("click", () => {
        this.choose(place)
        this.race()
      })
    }
    const resized = new ResizeObserver(() => this.draw())
    for (const panel of this.panels) {
      panel.setAttribute("aria-describedby", `${name}-says lesson`)
      resized.observe(panel)
    }
    Figure.all.set(name, this)
    this.draw()
  }

  /** @returns {Position} */
  get position() {
    return this.steering?.positionAt(this.place) ?? this.scene.positions[this.place]
  }

  /** The first and the last place of the run on show. A figure with a switch has two runs, one after the other. */
  get take() {
    return this.scene.takes?.find(([, last]) => this.place <= last) ?? [0, this.scene.positions.length - 1]
  }

  /** @param {number} [head] */
  draw(head) {
    const { position, node } = this
    const held = [...(Swampwatch.shown["mark:veiled"] ?? []), ...(Swampwatch.shown["mark:omitted"] ?? [])]
    for (const panel of this.panels) this.drawPanel(panel, position, held, head ?? position.head ?? Infinity)
    this.fit?.showAt(position.head ?? Infinity)
    const write = (/** @type {string} */ selector, words = "") => {
      const target = node.querySelector(selector)
      if (target && target.textContent !== words) target.textContent = words
    }
    write(".says", Swampwatch.shown.withholding ? "" : position.caption)
    write(".reading", position.reading)
    const elsewhere = node.querySelector(".elsewhere")
    elsewhere?.setAttribute("href", Swampwatch.withLooks(position.link ?? ""))
    elsewhere?.classList.toggle("nowhere", !position.link)
    const [min, max] = this.take
    if (this.slider) Object.assign(this.slider, { min, max, value: this.place, ariaValueText: position.reading })
    node.querySelector("[data-local=take]")?.setAttribute("aria-pressed", String(min > 0))
    for (const [place, button] of this.choices.entries()) button.ariaPressed = String(place === this.place)
    node.dataset.place = String(this.place)
  }

  /** @param {HTMLElement} panel @param {Position} position @param {string[]} held @param {number} head */
  drawPanel(panel, position, held, head) {
    const name = panel.dataset.panel ?? ""
    const [own, isVeiled] = [position.panels?.[name] ?? this.scene.panels[name], held.includes(name)]
    const note = panel.parentElement?.querySelector(".note")
    if (note) note.textContent = isVeiled ? "" : (position.notes?.[name] ?? "")
    panel.classList.toggle("withheld", isVeiled)
    this.drawn.delete(panel)
    if (isVeiled) {
      Object.assign(Picture.all.get(panel) ?? {}, { plot: undefined })
      panel.replaceChildren()
    } else if ("faces" in own) {
      this.drawn.set(panel, own)
      if (panel.clientWidth && panel.clientHeight) Cubes.paint(panel, own, Picture.lookOf(panel))
    } else {
      const all = [...own.marks, ...(position.marks?.[name] ?? [])]
      const whole = { ...own, marks: all.filter(({ tag }) => !held.includes(tag ?? "")) }
      const hidesSome = all.some(({ tag }) => Swampwatch.shown["mark:veiled"]?.includes(tag))
      const plot = hidesSome ? Axes.fitted(whole, head) : whole
      this.drawn.set(panel, plot)
      const picture = Picture.all.get(panel) ?? new Picture(panel, new SvgPainter(panel))
      picture.show(plot, head)
    }
  }

  /** The reader's own move. @param {number} place */
  choose(place) {
    this.halt()
    this.place = place
    this.draw()
    Swampwatch.send({ set: { [this.name]: this.scene.positions[place].value } })
  }

  /** @param {number} seconds @param {(done: number) => void} show @param {() => void} [ended] */
  animate(seconds, show, ended) {
    this.halt()
    const began = performance.now()
    const advance = () => {
      const done = Math.min(1, (performance.now() - began) / seconds / 1000)
      show(done)
      if (done < 1) {
        this.motion = requestAnimationFrame(advance)
        return
      }
      this.halt()
      ended?.()
    }
    this.setMoving(true)
    advance()
  }

  halt() {
    cancelAnimationFrame(this.motion)
    this.setMoving(false)
  }

  get isMoving() {
    return this.node.hasAttribute("data-moving")
  }

  /** @param {boolean} isMoving */
  setMoving(isMoving) {
    this.node.toggleAttribute("data-moving", isMoving)
    this.node.querySelector(".says")?.setAttribute("aria-live", isMoving ? "off" : "polite")
    const button = this.node.querySelector("[data-local=run]")
    button?.replaceChildren(isMoving ? "Pause" : (button.getAttribute("data-words") ?? ""))
  }

  /** @param {number} from @param {number} to @param {number} seconds @param {() => void} [ended] */
  travel(from, to, seconds, ended) {
    const show = (/** @type {number} */ done) => {
      const place = Math.round(from + done * (to - from))
      if (place === this.place) return
      this.place = place
      this.draw()
    }
    this.animate(seconds, show, ended)
  }

  play() {
    if (this.isMoving) return this.choose(this.place)
    const [first, last] = this.take
    const from = this.place < last ? this.place : first
    const step = Math.min(Figure.SECONDS.longestStep, Figure.SECONDS.play / this.scene.positions.length)
    this.travel(from, last, (last - from) * step, () => this.choose(last))
  }

  /** Plays the other run from its beginning. */
  switchTake() {
    this.choose(this.scene.takes?.find(([first]) => first !== this.take[0])?.[0] ?? 0)
    this.play()
  }

  /** Starts its animation, or ends it. Returns whether there was any of it left. */
  playOn() {
    const [, last] = this.take
    if (!this.node.querySelector("[data-local=run]") || this.place === last) return false
    if (this.isMoving) this.choose(last)
    else this.play()
    return true
  }

  race() {
    const { race } = this.scene
    if (!race || Picture.calm.matches || Swampwatch.shown.withholding) return
    this.animate(Figure.SECONDS.race, (done) => this.draw(done < 1 ? race ** done : undefined))
  }

  /** A link or a lesson has moved it. A lesson's reveal is played out, where there is something to watch.
   * @param {number} place @param {boolean} isReveal */
  follow(place, isReveal) {
    this.halt()
    const canPlay = !Picture.calm.matches && this.node.querySelector("[data-local=run]")
    if (isReveal && place > this.place && canPlay) return this.travel(this.place, place, Figure.SECONDS.reveal)
    this.place = place
    this.draw()
    if (isReveal) this.race()
  }
}

{
  const { shown, painters, local } = Swampwatch
  const figureAround = (/** @type {Element} */ node) =>
    Figure.all.get(node.closest("[data-figure]")?.getAttribute("data-figure") ?? "")

  const firstSight = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        firstSight.unobserve(target)
        figureAround(target)?.race()
      }
    },
    { threshold: 0.5 },
  )

  painters.figure = (text, name) => {
    if (!Figure.all.has(name)) firstSight.observe(new Figure(name, JSON.parse(text)).node)
  }
  painters.alone = (name) => {
    for (const section of document.querySelectorAll(".story .section")) {
      section.classList.toggle("aside", Boolean(name) && section.id !== name)
    }
  }
  local.run = (button) => figureAround(button)?.play()
  local.take = (button) => figureAround(button)?.switchTake()

  let seen = { step: "", guess: "" }
  document.addEventListener("swampwatch:frame", ({ detail: { waiting } }) => {
    if (waiting) return
    const now = { step: `${shown.values.lesson} ${shown.values.step}`, guess: shown.values.guess }
    const hasMovedOn = now.step !== seen.step || now.guess !== seen.guess
    const isReveal = now.step === seen.step && seen.guess === "0" && now.guess !== "0"
    for (const [name, figure] of Figure.all) {
      const place = shown[`place:${name}`]
      if (hasMovedOn || (place !== figure.place && !figure.isMoving)) figure.follow(place, isReveal)
    }
    seen = now
  })
  document.addEventListener("swampwatch:look", () => Figure.all.forEach((figure) => figure.draw()))
}
