// The theme and the projector's larger type.
(({ shown, painters }) => {
  const dark = matchMedia("(prefers-color-scheme: dark)"), root = document.documentElement
  let look = ""

  painters.values = ({ theme, projector }) => {
    const shade = theme === "auto" ? (dark.matches ? "dark" : "light") : theme
    if (look === shade + projector) return
    look = shade + projector
    root.dataset.theme = shade
    root.classList.toggle("projector", projector === "1")
    document.dispatchEvent(new Event("swampwatch:look"))
  }
  document.fonts.load("1em Inter").then(() => document.dispatchEvent(new Event("swampwatch:look")))
  dark.addEventListener("change", () => painters.values(shown.values))

  // A link to another page, which keeps this one's look.
  Swampwatch.withLooks = (link) => {
    const url = new URL(link, document.baseURI), { theme, projector } = shown.values
    theme === "auto" ? url.searchParams.delete("theme") : url.searchParams.set("theme", theme)
    projector === "1" ? url.searchParams.set("projector", 1) : url.searchParams.delete("projector")
    return url.href
  }
})(Swampwatch);
