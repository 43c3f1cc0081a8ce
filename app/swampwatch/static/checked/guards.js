// Keeps a slip of the hand from acting twice, or from throwing work away.
{
  const ACTS = "[data-action]:not([data-action=back]), form[data-submits] button"

  /** @param {Event} event @param {string} selector */
  const isWithin = ({ target }, selector) => target instanceof Element && target.closest(selector) !== null

  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault()
    event.stopImmediatePropagation()
  }

  // The second click of a double click was aimed at what the first one hit, whatever has since moved under it.
  let hasActed = false
  /** A key has no click count, so its second press is told by the time. This is the usual limit for a double click. */
  const DOUBLE_MS = 500
  let guessedAt = -Infinity
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    if (!event.detail && isWithin(event, "[data-action$=guess]")) {
      if (event.timeStamp - guessedAt < DOUBLE_MS) return swallow(event)
      guessedAt = event.timeStamp
    }
    if (event.detail <= 1) hasActed = isWithin(event, ACTS)
    else if (hasActed || isWithin(event, ACTS)) swallow(event)
  }
  addEventListener("click", onClick, true)

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.repeat && event.key === "Enter" && isWithin(event, `${ACTS}, form[data-submits]`)) swallow(event)
  }
  addEventListener("keydown", onKey, true)

  addEventListener("beforeunload", (event) => {
    if (Swampwatch.shown.unsaved && !document.body.classList.contains("standalone")) event.preventDefault()
  })
}
