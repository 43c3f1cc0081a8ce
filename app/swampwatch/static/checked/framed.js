// Inside a Panel component, a page has no address and no socket. It speaks only to `host.mjs`, which holds its frame.
{
  const { painters, starters, connect, receive } = Swampwatch
  painters.url = painters.private = () => {}

  Swampwatch.navigate = (link) => {
    const { search, hash } = new URL(link, document.baseURI)
    parent.postMessage({ link: search.slice(1), anchor: hash }, "*")
  }
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href]")?.getAttribute("href")
    if (!link) return
    event.preventDefault()
    if (link.startsWith("#")) location.hash = link
    else Swampwatch.navigate(link)
  })

  addEventListener("message", ({ source, data }) => source === parent && receive(JSON.parse(data)))
  starters.push(() => {
    connect((message) => parent.postMessage({ message: JSON.stringify(message) }, "*"))
    if (document.body.dataset.anchor) location.hash = document.body.dataset.anchor
  })
}
