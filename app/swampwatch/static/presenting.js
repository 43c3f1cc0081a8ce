// For a class: stepping by key or clicker, and links to share.
(({ shown, painters, local, element, send }) => {
  // A lesson ends on the quiz, which has none of the controls that the lesson was embedded with.
  painters.go = (link) => Swampwatch.navigate(/[?&]lesson=/.test(link) ? link : link.replace(/([?&]embed=)[^&]*/, "$1none"))
  painters.linkable = (is) => { [element("links").hidden, element("no-link").hidden] = [!is, is] }
  painters.scroll = (id) => requestAnimationFrame(() => element(id).scrollIntoView())

  // A clicker sends the page keys. Arrows stay with a slider or a text box that has the focus.
  const MOVES = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" }
  document.addEventListener("keydown", (event) => {
    const stepping = shown.teaching || document.querySelector("[data-steps]")
    const taken = event.key.startsWith("Arrow") && event.target.matches("input:not([type=checkbox]), select, textarea")
    if (!MOVES[event.key] || !stepping || taken || event.altKey || event.ctrlKey || event.metaKey) return
    event.preventDefault()
    if (!event.repeat) send({ action: MOVES[event.key] })
  })

  // A link to something that is folded away unfolds it, and then goes there.
  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-scrolls]")) document.addEventListener("swampwatch:frame", () => painters.scroll(target.hash.slice(1)), { once: true })
  })

  const controls = [...document.querySelectorAll("main [data-control]")]
  document.addEventListener("swampwatch:frame", () => {
    for (const link of document.querySelectorAll("a[data-page]")) {
      const href = Swampwatch.withLooks(link.href)
      if (link.href !== href) link.href = href
    }
    if (element("share").open) writeLinks()
  })

  function writeLinks() {
    const before = element("embed-link").value
    const link = new URL(`?${shown.url}`, location.href)
    element("link").value = link
    const chosen = [...element("embed-controls").querySelectorAll(":checked")].map((box) => box.value)
    link.searchParams.set("embed", chosen.join(",") || "none")
    element("embed-link").value = link
    if (link.href !== before) element("copied").textContent = ""
  }
  element("share").addEventListener("toggle", writeLinks)
  element("embed-controls").addEventListener("change", writeLinks)
  for (const [name, node] of new Map(controls.map((node) => [node.dataset.control, node]))) {
    const checked = Swampwatch.isEmbeddedUnasked(node)
    const box = Object.assign(document.createElement("input"), { type: "checkbox", value: name, checked })
    const label = Object.assign(document.createElement("label"), { className: "inline" })
    element("embed-controls").appendChild(label).append(box, node.dataset.label)
  }
  local.menu = (button) => { button.ariaExpanded = button.ariaExpanded !== "true" }
  local.copy = (button) => {
    element(button.dataset.value).select()
    // The clipboard API needs HTTPS, which a classroom server seldom has.
    element("copied").textContent = document.execCommand("copy") ? "Copied." : "Selected: copy it with Ctrl+C."
  }
})(Swampwatch);
