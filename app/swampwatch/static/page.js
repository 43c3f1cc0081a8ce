// Sends what the reader asks for, and paints the frames that come back. Python computes every value.
var Swampwatch = (() => {
  const shown = {}, painters = {}, local = {}, starters = [], queue = []
  const element = (id) => document.getElementById(id)
  const standalone = document.body.classList.contains("standalone")
  let post = null, waiting = null  // the message that has no answer yet

  // One message is in flight at a time and settings merge meanwhile, so a drag builds no backlog.
  function send(message) {
    const last = queue.at(-1)
    if (message.set && !message.action && last?.set && !last.action) Object.assign(last.set, message.set)
    else queue.push(message)
    flush()
  }

  function flush() {
    if (post && !waiting && queue.length) {
      waiting = queue.shift()
      post(waiting)
    }
    document.body.dataset.settled = (Boolean(post) || standalone && !window.Parcels) && !waiting && !shown.busy
  }

  function receive({ answered, ...frame }) {
    if (answered) waiting = null
    Object.assign(shown, frame)
    flush()
    for (const [key, value] of Object.entries(frame)) {
      const [kind, name] = key.split(":")
      painters[kind]?.(value, name)
    }
    for (const name of ["teaching", "withholding"]) document.documentElement.classList.toggle(name, Boolean(shown[name]))
    for (const name of ["stale", "veiled", "omitted"]) mark(name)
    if (!waiting) painters.controls()
    document.dispatchEvent(new CustomEvent("swampwatch:frame", { detail: { waiting } }))
  }

  painters.html = (html, id) => {
    const target = element(id), focused = document.activeElement
    if (!target) throw new Error(`The page has no #${id} to fill.`)
    if (target.written === html) return
    const refocus = target.contains(focused) && focused.id
    patch(target, Object.assign(document.createElement("template"), { innerHTML: (target.written = html) }).content)
    if (refocus) element(refocus)?.focus()
  }
  // Replace only the nodes that differ, which spares most of the layout.
  function patch(old, fresh) {
    if (old.childNodes.length !== fresh.childNodes.length) return old.replaceChildren(...fresh.childNodes)
    for (const [i, node] of [...fresh.childNodes].entries()) {
      const mine = old.childNodes[i]
      if (mine.isEqualNode(node)) continue
      mine.nodeName !== "SELECT" && mine.cloneNode().isEqualNode(node.cloneNode()) ? patch(mine, node) : mine.replaceWith(node)
    }
  }
  painters.shown = (ids) => {
    for (const node of document.querySelectorAll("[data-optional]")) node.hidden = !ids.includes(node.id)
  }
  painters.busy = (busy) => { element("busy").hidden = !busy }
  painters.progress = (share) => {
    if (share === null) element("progress").removeAttribute("value")
    else element("progress").value = share
  }
  // After every frame, since new HTML comes without these classes.
  function mark(name) {
    const marked = (shown[`mark:${name}`] ?? []).flatMap((key) => [...document.querySelectorAll(`#${key}:not(.section), .${key}`)])
    for (const node of [...document.querySelectorAll(`.${name}`), ...marked]) node.classList.toggle(name, marked.includes(node))
  }

  // Browsers limit how often the address may change, so a drag writes it a few times a second.
  let addressTimer = null
  function writeAddress() {
    const search = shown.url && `?${shown.url}`
    addressTimer = search === location.search ? null : setTimeout(writeAddress, 120)
    if (addressTimer) history.replaceState(history.state, "", (search || location.pathname) + location.hash)
  }
  // A player's own progress survives a reload in the tab's history, which a copied link does not carry.
  painters.private = (values) => post && Object.keys(values).length && history.replaceState(values, "")
  painters.url = () => (post || !standalone) && (addressTimer ?? writeAddress())

  addEventListener("pagehide", () => post?.({ action: "leave" }))
  addEventListener("pageshow", (event) => event.persisted && location.reload())

  return {
    shown, painters, local, starters, element, send, receive,
    start() {
      receive(JSON.parse(element("first-frame").textContent))
      starters.forEach((start) => start())
    },
    connect(sender) {
      post = sender
      queue.unshift({ action: "hello", set: history.state ?? undefined })
      flush()
      document.dispatchEvent(new Event("swampwatch:connected"))
    },
    // A setting that was lost on its way is sent again. An action is not, since it may have been taken.
    disconnect() {
      if (waiting?.set && !waiting.action) queue.unshift(waiting)
      post = waiting = null
      flush()
    },
    inFlight: () => waiting,
    navigate: (link) => location.assign(link),
  }
})();
