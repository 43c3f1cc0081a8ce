// Any figure or table saves as an image, and its true values as CSV. Both say what produced them.
{
  const LINE_PIXELS = 18
  const wordsOf = (/** @type {Element | null | undefined} */ node) =>
    node instanceof HTMLElement ? node.innerText.replace(/\s+/g, " ").trim() : ""

  /** @param {Value} value */
  const cell = (value) =>
    typeof value === "string" ? `"${value.replace(/^[=+@-]/, "'$&").replaceAll('"', '""')}"` : (value ?? "")

  /** @param {Mark} mark @param {number} head */
  const isCut = (mark, head) => head < Infinity && Boolean(mark.timed)

  /** As far as playback shows them. @param {Plot} plot @param {number} head @param {(mark: Mark) => string} settingOf */
  const plotRows = (plot, head, settingOf) =>
    plot.marks
      .filter((mark) => mark.name)
      .flatMap((mark) => {
        const ys = mark.y
        const isDrawn = (/** @type {number} */ at) =>
          mark.kind === "guide" || (ys[at] !== null && !(mark.timed && Number(mark.x[at]) > head))
        return [...mark.x.keys()]
          .filter(isDrawn)
          .map((at) => [mark.tag ?? "", mark.texts?.[at] ?? mark.name ?? "", mark.x[at], ys[at], settingOf(mark)])
      })

  /** @param {Picture} picture @param {Plot} plot */
  const chartFile = ({ reach: head }, plot) => {
    const stamp = (/** @type {boolean} */ isPart) => `${plot.setting}${isPart ? `; up to sweep ${head}` : ""}`
    const rows = plotRows(plot, head, (mark) => mark.setting ?? stamp(isCut(mark, head)))
    const heading = ["layer", "series", plot.x.label, plot.y.label, "setting"]
    return { rows: [heading, ...rows], setting: stamp(plot.marks.some((mark) => isCut(mark, head))) }
  }

  /** A cube's x and y are the column and the row of a face. @param {Figure} figure */
  const figureFile = (figure) => {
    const setting = `${figure.scene.setting}; ${`${figure.node.querySelector(".steer label")?.textContent ?? ""} ${figure.position.reading}`.trim()}`
    /** @type {Value[][]} */
    const rows = [["panel", "axes", "layer", "series", "x", "y", "value", "setting"]]
    for (const [{ dataset }, drawn] of figure.drawn) {
      if ("faces" in drawn) {
        for (const [face, values] of Cubes.valuesOf(drawn).entries()) {
          const start = [dataset.panel ?? "", "row against column", "", ["front", "top", "side"][face]]
          rows.push(
            ...values.flatMap((row, y) =>
              row.map((value, x) => [...start, x + 1, y + 1, Number(value.toPrecision(4)), setting]),
            ),
          )
        }
      } else {
        const start = [dataset.panel ?? "", `${drawn.y.label} against ${drawn.x.label}`]
        rows.push(
          ...plotRows(drawn, figure.position.head ?? Infinity, () => setting).map((row) => [
            ...start,
            ...row.toSpliced(-1, 0, null),
          ]),
        )
      }
    }
    return { rows, setting }
  }

  /** @param {HTMLElement} holder @param {string} name @returns {{ csv: string, setting: string } | undefined} */
  const fileOf = (holder, name) => {
    if (holder.matches(".table")) return Swampwatch.shown[`table:${name}`]
    const chart = holder.querySelector("[data-chart]")
    const [picture, figure] = chart ? [Picture.all.get(chart)] : [undefined, Figure.all.get(name)]
    const file = figure
      ? figureFile(figure)
      : picture?.plot
        ? chartFile(picture, picture.plot)
        : Fit.all.get(name)?.file()
    return file && { csv: file.rows.map((row) => `${row.map(cell).join(",")}\n`).join(""), setting: file.setting }
  }

  /** @param {string} text @param {number} width @param {string} font */
  const wrapped = (text, width, font) => {
    const lines = [""]
    for (const word of text.split(" ")) {
      if (Swampwatch.textWidth(`${lines.at(-1)} ${word}`, font) > width - 16) lines.push("")
      lines.push(`${lines.pop()} ${word}`.trim())
    }
    return lines.filter(Boolean)
  }

  /** So that a picture explains itself: its heading, its legend, and the settings behind it.
   * @param {HTMLElement} holder @param {string} setting @returns {string[][]} Each text with its colour. */
  const captionsOf = (holder, setting) => {
    const card = holder.closest(".run, .card, .section") ?? holder
    const [ink, scale] = [getComputedStyle(holder).color, holder.parentElement?.querySelector(":scope > .scale")]
    const texts = [
      wordsOf(card.querySelector(":is(h2, h3, .about):not(.group *, .fit *)")) || (card.ariaLabel ?? ""),
      wordsOf(holder.parentElement?.querySelector(":scope > h3:not(.card > *)")),
      holder.querySelector("[data-chart]")?.ariaLabel ?? "",
      wordsOf(card.querySelector(":scope > .saves")),
      scale ? `Brown to teal: ${wordsOf(scale.firstElementChild)} to ${wordsOf(scale.lastElementChild)}` : "",
    ]
    const keys = [...card.querySelectorAll(".legend i")]
      .filter((key) => !key.closest("[hidden]"))
      .map((key) => [wordsOf(key.parentElement), getComputedStyle(key).color])
    return [...[...new Set(texts)].map((text) => [text, ink]), ...keys, [`Swampwatch: ${setting}`, ink]]
  }

  /** Each part is drawn where it stands. @param {Element} whole @param {CanvasRenderingContext2D} pen */
  const drawParts = async (whole, pen) => {
    const corner = whole.getBoundingClientRect()
    for (const outer of whole.querySelectorAll(
      "[data-chart], [data-panel], .lines, th, td, .title, .sign, .fit-title > p",
    )) {
      const node = outer.querySelector("a[style], button") ?? outer
      const { x, y, width, height } = node.getBoundingClientRect()
      const [left, top, style] = [x - corner.x, y - corner.y, getComputedStyle(node)]
      if (!width || !node.firstChild || style.visibility === "hidden") continue
      const image = (await Picture.all.get(node)?.painter.image()) ?? node.querySelector("canvas")
      if (image) {
        pen.drawImage(image, left, top, width, height)
        continue
      }
      Object.assign(pen, { fillStyle: style.backgroundColor }).fillRect(left, top, width, height)
      Object.assign(pen, { fillStyle: style.color, font: `${style.fontSize} ${style.fontFamily}`, textAlign: "center" })
      const lines = wrapped(wordsOf(node), width + 16, pen.font)
      for (const [row, line] of lines.entries())
        pen.fillText(line, left + width / 2, top + (height * (row + 0.5)) / lines.length, width)
    }
  }

  /** @param {HTMLElement} holder @param {string} setting @returns {Promise<Blob>} */
  const imageOf = async (holder, setting) => {
    const whole = holder.querySelector(".fit-parts, table, .stage") ?? holder
    const { width, height } = whole.getBoundingClientRect()
    const { family, colour } = Picture.lookOf(holder)
    const [[title, ink], ...captions] = captionsOf(holder, setting)
    const lines = captions.flatMap(([text, tone]) => wrapped(text, width, `12px ${family}`).map((line) => [line, tone]))
    const canvas = Object.assign(document.createElement("canvas"), {
      width: 2 * width,
      height: 2 * (height + LINE_PIXELS * (2 + lines.length)),
    })
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"))
    Object.assign(pen, { fillStyle: colour("card"), textBaseline: "middle" }).fillRect(
      0,
      0,
      canvas.width,
      canvas.height,
    )
    pen.scale(2, 2)
    Object.assign(pen, { fillStyle: ink, font: `bold 14px ${family}` }).fillText(
      title,
      8,
      0.7 * LINE_PIXELS,
      width - 16,
    )
    pen.translate(0, 1.4 * LINE_PIXELS)
    for (const [row, [text, fillStyle]] of lines.entries()) {
      Object.assign(pen, { fillStyle, font: `12px ${family}` }).fillText(text, 8, height + LINE_PIXELS * (row + 0.7))
    }
    await drawParts(whole, pen)
    return new Promise((done) => canvas.toBlob((blob) => done(/** @type {Blob} */ (blob))))
  }

  Swampwatch.local.save = async (button) => {
    const holder = /** @type {HTMLElement} */ (button.closest("[data-saves]"))
    const [name, kind] = [holder.dataset.saves ?? "", button.dataset.value]
    Figure.all.get(name)?.follow(Figure.all.get(name)?.place ?? 0, false) // not in the middle of a race
    const file = fileOf(holder, name)
    if (!file) return
    const blob = kind === "csv" ? new Blob(["\ufeff", file.csv]) : await imageOf(holder, file.setting)
    Swampwatch.save(blob, `swampwatch-${name}.${kind}`)
  }
}
