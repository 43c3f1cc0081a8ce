// Away from the stop, Explore's answer is the one that Python wrote for the sweep on show.
document.addEventListener("swampwatch:played", () => {
  const { shown, element } = Swampwatch
  const head = Playback.head()
  /** @type {[number, string, string] | undefined} */
  const answer =
    head < Infinity ? shown.answers?.findLast((/** @type {number[]} */ [after]) => after < head) : undefined
  element("caption").hidden = Boolean(answer)
  element("played").hidden = !answer
  const headline = /** @type {HTMLElement} */ (element("played").firstElementChild)
  if (!answer || headline.textContent === answer[2]) return
  headline.dataset.tone = answer[1]
  headline.textContent = answer[2]
})

// The small picture of the data, beside the question.
{
  const drawCube = () => {
    const [node, cube] = [Swampwatch.element("cube"), Swampwatch.shown["cube:cube"]]
    if (cube && node.clientWidth) Cubes.paint(node, cube, Picture.lookOf(node))
  }
  /** It can wait until the charts have been painted. */
  const DELAY_MS = 60
  Swampwatch.painters.cube = () => setTimeout(drawCube, DELAY_MS)
  document.addEventListener("swampwatch:look", drawCube)
}
