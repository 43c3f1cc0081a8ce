// A clicker sends the page keys. It plays a step's animation to its end before it moves on.
{
  const { shown, send } = Swampwatch
  /** @type {Record<string, string>} */
  const MOVES = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" }

  /** Starts or finishes the animation in view, and returns whether there was any of it left. */
  const playOn = () => {
    if (!shown.teaching || shown.withholding) return false
    return shown.alone ? Boolean(Figure.all.get(shown.alone)?.playOn()) : Playback.playOn()
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event
    const isStepping = shown.teaching || document.querySelector("[data-steps]")
    const hasOwnArrows = target instanceof Element && target.matches("input:not([type=checkbox]), select, textarea")
    const isTaken = (key.startsWith("Arrow") && hasOwnArrows) || event.altKey || event.ctrlKey || event.metaKey
    if (!MOVES[key] || !isStepping || isTaken) return
    event.preventDefault()
    if (event.repeat || (MOVES[key] === "next" && playOn())) return
    send({ action: MOVES[key] })
  })
}
