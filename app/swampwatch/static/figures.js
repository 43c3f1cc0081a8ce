// The story's figures. Each arrives with all its positions, so its control answers at once, with no server.
(({ shown, painters, local, element, send }) => {
  const PLAY_SECONDS = 12, REVEAL_SECONDS = 5, RACE_SECONDS = 4, SHORTEST_STEP = 0.45
  const figures = new Map(), calm = matchMedia("(prefers-reduced-motion: reduce)")
  const heldBack = () => [...shown["mark:veiled"] ?? [], ...shown["mark:omitted"] ?? []]

  class Figure {
    constructor(name, scene) {
      const node = element(`figure-${name}`), panels = [...node.querySelectorAll("[data-panel]")]
      Object.assign(this, { name, scene, node, panels, place: shown[`place:${name}`], slider: node.querySelector("[type=range]"), scales: {} })
      this.positionAt = (place) => scene.positions[place]
      if (scene.wall) Swampwatch.steerWall(this)
      if (this.slider) {
        Object.assign(this.slider, { max: scene.positions.length - 1, disabled: false })
        this.slider.addEventListener("input", () => this.choose(Number(this.slider.value)))
      }
      for (const [place, button] of node.querySelectorAll("[data-choice]").entries()) {
        button.addEventListener("click", () => { this.choose(place); this.race() })
      }
      const resized = new ResizeObserver(() => this.measure())
      panels.forEach((panel) => resized.observe(panel))
      this.measure()
    }

    measure() {
      const style = getComputedStyle(this.panels[0] ?? this.node), colours = {}
      const shared = { size: parseFloat(style.fontSize), family: style.fontFamily, colour: (tone) => colours[tone] ??= style.getPropertyValue(`--${tone}`) }
      this.looks = this.panels.map(({ clientWidth: width, clientHeight: height }) => ({ width, height, ...shared }))
      this.draw()
    }

    draw(head) {
      const { scene, node } = this, position = this.positionAt(this.place), held = heldBack()
      const marks = [...scene.marks, ...position.marks ?? []].filter((mark) => !held.includes(mark.tag))
      this.panels.forEach((panel, i) => {
        const name = panel.dataset.panel, look = this.looks[i], veiled = held.includes(name), mine = marks.filter((mark) => mark.in === name)
        const axes = position.panels?.[name] ?? scene.panels[name], note = panel.parentNode.querySelector(".note")
        panel.classList.toggle("withheld", veiled)
        if (note) note.textContent = veiled ? "" : position.notes?.[name] ?? ""
        if (veiled || !look.width || !look.height) panel.replaceChildren()
        else if (axes) this.scales[name] = Swampwatch.drawPlot(panel, axes, mine, head ?? position.head ?? Infinity, look)
        else Swampwatch.drawCube(panel, mine[0], look)
      })
      const write = (selector, words) => { const target = node.querySelector(selector); if (target && target.textContent !== words) target.textContent = words }
      write(".says", shown.withholding ? "" : position.caption)
      write(".reading", position.reading ?? "")
      const link = node.querySelector(".elsewhere")
      if (link) link.href = Swampwatch.withLooks(position.link)
      if (this.slider) Object.assign(this.slider, { value: this.place, ariaValueText: position.reading })
      for (const [place, button] of node.querySelectorAll("[data-choice]").entries()) button.ariaPressed = place === this.place
      node.dataset.place = this.place
      this.drawn?.()
    }

    // The reader's own move.
    choose(place) {
      this.halt()
      this.place = place
      this.draw()
      send({ set: { [this.name]: this.scene.positions[place].value } })
    }

    animate(seconds, show, ended) {
      this.halt()
      const began = performance.now()
      const advance = () => {
        const done = Math.min(1, (performance.now() - began) / seconds / 1000)
        show(done)
        if (done < 1) return this.motion = requestAnimationFrame(advance)
        this.halt()
        ended?.()
      }
      this.moving(true)
      advance()
    }

    halt() {
      cancelAnimationFrame(this.motion)
      this.moving(false)
    }

    moving(now) {
      this.node.toggleAttribute("data-moving", now)
      this.node.querySelector(".says").ariaLive = now ? "off" : "polite"
      const button = this.node.querySelector("[data-local=run]")
      if (button) button.textContent = now ? "Pause" : "Play"
    }

    travel(from, to, seconds, ended) {
      this.animate(seconds, (done) => {
        const place = Math.round(from + done * (to - from))
        if (place !== this.place) this.draw(void (this.place = place))
      }, ended)
    }

    play() {
      if (this.node.hasAttribute("data-moving")) return this.choose(this.place)
      const last = this.scene.positions.length - 1, from = this.place < last ? this.place : 0
      this.travel(from, last, (last - from) * Math.min(SHORTEST_STEP, PLAY_SECONDS / last), () => this.choose(last))
    }

    race() {
      if (!calm.matches && !shown.withholding) this.animate(RACE_SECONDS, (done) => this.draw(done < 1 ? this.scene.race ** done : undefined))
    }

    // A link or a lesson has moved it. A lesson's reveal is played out, where there is something to watch.
    follow(place, revealed) {
      const from = this.place
      this.halt()
      if (revealed && place > from && !calm.matches && this.node.querySelector("[data-local=run]")) return this.travel(from, place, REVEAL_SECONDS)
      this.place = place
      this.measure()
      if (revealed && this.scene.race) this.race()
    }
  }

  const firstSight = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      firstSight.unobserve(target)
      figures.get(target.dataset.figure).race()
    }
  }, { threshold: 0.5 })

  painters.figure = (text, name) => {
    if (figures.has(name)) return
    const figure = new Figure(name, JSON.parse(text))
    figures.set(name, figure)
    if (figure.scene.race) firstSight.observe(figure.node)
  }
  painters.alone = (name) => {
    for (const section of document.querySelectorAll(".story .section")) section.classList.toggle("aside", Boolean(name) && section.id !== name)
  }
  local.run = (button) => figures.get(button.closest("[data-figure]").dataset.figure)?.play()

  let seen = {}
  document.addEventListener("swampwatch:frame", ({ detail: { waiting } }) => {
    const { lesson, step, guess, theme, projector } = shown.values, now = { step: `${lesson} ${step}`, guess, look: document.documentElement.dataset.theme + theme + projector }
    if (waiting) return
    const changed = Object.keys(now).some((key) => now[key] !== seen[key]), revealed = now.step === seen.step && seen.guess === "0" && guess !== "0"
    for (const [name, figure] of figures) {
      const place = shown[`place:${name}`]
      if (changed || (place !== figure.place && !figure.node.hasAttribute("data-moving"))) figure.follow(place, revealed)
    }
    seen = now
  })
  document.addEventListener("swampwatch:look", () => figures.forEach((figure) => figure.measure()))
})(Swampwatch);
