// `embed` drops the header, and keeps only the controls that it names.
{
  /** @type {HTMLElement[]} */
  const controls = [...document.querySelectorAll("main [data-control]")].filter((node) => node instanceof HTMLElement)
  const known = new Set(["none", ...controls.map((node) => node.dataset.control)])

  Swampwatch.isEmbeddedUnasked = (node) =>
    node.matches(
      ".dial:not([data-when] *), .section, #pair-panel, :is(.explore, .swamps) :is(#terms-panel, #play, .player)",
    )

  /** A picture that is embedded while paused keeps its playback, so that there is a way on. */
  let wasPaused = false

  /** A lesson moves from page to page and from figure to figure, and its link was written on just one of them.
   * @param {HTMLElement} node @param {string[]} names */
  const isKept = (node, names) => {
    const { teaching, alone, values } = Swampwatch.shown
    if (teaching && node.dataset.control === alone) return true
    wasPaused ||= !teaching && Number(values.sweep) > 0
    if (wasPaused && node.dataset.control === "player") return true
    if (teaching && !names.every((name) => known.has(name))) return Swampwatch.isEmbeddedUnasked(node)
    return names.includes(node.dataset.control ?? "")
  }

  /** The controls that the last step kept. A reader who leaves the lesson keeps those. @type {string[] | undefined} */
  let ofTheStep

  document.addEventListener("swampwatch:frame", () => {
    const { teaching, alone, values } = Swampwatch.shown
    const embed = !teaching && ofTheStep && values.embed ? ofTheStep.join(",") || "none" : values.embed
    if (embed !== values.embed) Swampwatch.send({ set: { embed } })
    document.documentElement.classList.toggle("embedded", Boolean(embed))
    for (const node of controls) node.classList.toggle("left-out", Boolean(embed) && !isKept(node, embed.split(",")))
    const kept = controls.filter((node) => !node.matches(".left-out")).map((node) => node.dataset.control ?? "")
    ofTheStep = !teaching ? undefined : alone ? [alone] : [...new Set(kept)]
  })
}
