// For a class: the way from one page's step to the next's, and links to share.
(({ shown, painters, local, element, send }) => {
  // A lesson ends on the quiz, which has none of the controls that the lesson was embedded with.
  painters.go = (link) => Swampwatch.navigate(/[?&]lesson=/.test(link) ? link : link.replace(/([?&]embed=)[^&]*/, "$1none"))
  painters.linkable = (is) => { [element("links").hidden, element("no-link").hidden] = [!is, is] }
  painters.scroll = (id) => requestAnimationFrame(() => element(id).scrollIntoView())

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
