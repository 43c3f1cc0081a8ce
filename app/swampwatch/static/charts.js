// Writes frames into the Bokeh charts, and dresses them in the page's colours.
(({ shown, painters, starters }) => {
  const models = new Map(), dark = matchMedia("(prefers-color-scheme: dark)")
  let all = [], look = ""

  Swampwatch.model = (name) => models.get(name)

  Swampwatch.cut = (columns) => columns
  const gaps = (value) => Array.isArray(value) ? value.map(gaps) : value ?? NaN
  painters.data = (columns, name) => {
    const data = Object.fromEntries(Object.entries(Swampwatch.cut(columns, name)).map(([key, values]) => [key, gaps(values)]))
    models.get(name)?.setv({ data }, { check_eq: false })
  }
  painters.range = ([start, end], name) => {
    models.get(name)?.setv({ start, end })
    const ticker = models.get(`${name}-ticks`)
    ticker?.setv({ ticks: logTicks(Math.min(start, end), Math.max(start, end), ticker.tags[0]) })
  }

  painters.labels = (labels, name) => {
    models.get(`${name}-labels`)?.setv({ ticks: Object.keys(labels).map(Number) }, { check_eq: false })
  }

  function logTicks(low, high, most) {
    const decades = Math.log10(high / low), stride = Math.ceil(decades / most), ticks = []
    for (let power = Math.floor(Math.log10(low) / stride) * stride; 10 ** power <= high; power += stride) {
      for (const lead of decades * 3 < most ? [1, 2, 5] : [1]) ticks.push(Number(`${lead}e${power}`))
    }
    return ticks.filter((tick) => low <= tick && tick <= high)
  }
  painters.values = ({ theme, projector }) => {
    const root = document.documentElement, shade = theme === "auto" ? (dark.matches ? "dark" : "light") : theme
    if (look === shade + projector) return
    look = shade + projector
    root.dataset.theme = shade
    root.classList.toggle("projector", projector === "1")
    dress()
  }

  function dress() {
    const style = getComputedStyle(document.body), read = (name) => style.getPropertyValue(name).trim()
    const [ink, muted, rule, font, scale] = ["--ink", "--muted", "--rule", "--font", "--scale"].map(read)
    for (const model of all) {
      // Sizes are scaled from what Python set, which is remembered here.
      const own = (name) => (model.plain ??= {})[name] ??= parseFloat(model[name]?.value ?? model[name])
      const type = (name) => ({ [name]: `${own(name) * scale}px` })
      if (model.type.endsWith("Axis")) {
        model.setv({
          axis_label_text_color: muted, major_label_text_color: muted, axis_line_color: rule,
          major_tick_line_color: rule, axis_label_text_font: font, major_label_text_font: font,
          ...type("axis_label_text_font_size"), ...type("major_label_text_font_size"),
        })
      } else if (model.type === "Grid") model.setv({ grid_line_color: rule, grid_line_alpha: 0.5 })
      else if (model.type === "Text") model.setv({ text_color: ink, text_font: { value: font }, ...type("text_font_size") })
      else if (model.type === "MultiLine") model.line_width = own("line_width") * scale ** 2
      else if (model.type === "Scatter") model.size = own("size") * scale
    }
  }
  dark.addEventListener("change", () => painters.values(shown.values))

  starters.push(function attach() {
    const charts = window.Bokeh?.documents.find((doc) => doc.roots().some((root) => root.type === "Figure"))
    if (!charts) return setTimeout(attach, 10)
    all = [...charts.all_models]
    for (const model of all) if (model.name) models.set(model.name, model)
    dress()
    for (const [key, value] of Object.entries(shown)) {
      const [kind, name] = key.split(":")
      if (["data", "range", "labels"].includes(kind)) painters[kind](value, name)
    }
    const ready = () => { document.body.dataset.drawn = true }
    charts.is_idle ? ready() : charts.idle.connect(ready)
  })
})(Swampwatch);
