// A button unfolds the parts of a page that have its name. A link or an anchor that concerns them unfolds them too.
{
  const { shown, local, starters } = Swampwatch
  const buttons = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-local=fold]"))]
  /** The values of its own that each button's link last held. @type {Map<HTMLElement, string>} */
  const seen = new Map()

  /** @param {HTMLElement} button @param {boolean} isOpen */
  const unfold = (button, isOpen) => {
    button.ariaExpanded = String(isOpen)
    for (const part of document.querySelectorAll(`[data-fold=${button.dataset.value}]`))
      part.classList.toggle("unfolded", isOpen)
  }
  local.fold = (button) => unfold(button, button.ariaExpanded !== "true")

  document.addEventListener("swampwatch:frame", () => {
    const link = new URLSearchParams(shown.url)
    for (const button of buttons) {
      const asked = (button.dataset.opensFor ?? "").split(" ").map((name) => link.get(name) ?? "")
      if (asked.some(Boolean) && asked.join() !== seen.get(button)) unfold(button, true)
      seen.set(button, asked.join())
    }
  })

  const land = () => {
    const target = document.getElementById(location.hash.slice(1))
    const name = target?.closest("[data-fold]")?.getAttribute("data-fold")
    for (const button of buttons.filter(({ dataset }) => dataset.value === name)) unfold(button, true)
    if (name) target?.scrollIntoView()
  }
  starters.push(land)
  addEventListener("hashchange", land)
}
