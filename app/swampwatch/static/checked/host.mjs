// The Panel component's own script. It holds a page in a sandboxed frame, and passes messages between that and Python.

/** Bokeh's script is sent once, and put into each page. A notebook inlines this file, so it may hold no script tag. */
const BOKEHS_PLACE = '<meta name="bokeh">'
/** How long a view waits for an answer before it asks again, in milliseconds. The last wait is repeated. */
const RETRY_MS = [1000, 3000, 6000, 15000]
/** After this many tries, it says why it is empty. */
const SILENT_TRIES = 2
/** Jupyter's server holds a reply back until the browser has acknowledged its last small packet, which the browser puts
 * off for 40 ms unless it has something to send. So while a reply is awaited, an empty message goes at these times. */
const NUDGE_MS = [12, 24, 36]
const UNANSWERED =
  "This explorer has had no answer from Python. If its kernel is busy, wait. If that has ended, run the cell again. " +
  "In JupyterLab, the server's environment needs Swampwatch's “jupyter” extra."

/** @param {{ model: any, el: HTMLElement }} component */
export function render({ model, el }) {
  const view = crypto.getRandomValues(new Uint32Array(2)).join("-")
  const send = (/** @type {object} */ parts) => model.send_msg({ view, ...parts })
  const frame = Object.assign(document.createElement("iframe"), { title: "Swampwatch" })
  frame.sandbox.add("allow-scripts", "allow-downloads", "allow-forms")
  frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0"
  el.style.cssText = "width: 100%; height: 100%"
  el.append(frame)
  let bokeh = ""
  let retry = 0
  /** @type {number[]} */
  let nudges = []
  /** Panel's channel to the kernel. Under a server there is none. */
  const comm = () => model.document?.roots().find((/** @type {any} */ root) => root.type.endsWith(".CommManager"))

  model.on("msg:custom", (/** @type {Record<string, string>} */ parts) => {
    if (parts.view !== view) return
    if (parts.bokeh && bokeh) return // a second answer, to a view that had asked twice
    nudges.forEach(clearTimeout)
    if (parts.bokeh || parts.closed) clearTimeout(retry)
    bokeh = parts.bokeh ?? bokeh
    if (parts.html) frame.srcdoc = parts.html.replace(BOKEHS_PLACE, () => bokeh)
    if (parts.closed) frame.srcdoc = "This explorer has been closed."
    if (parts.frame) frame.contentWindow?.postMessage(parts.frame, "*")
  })

  const nudge = () => {
    send({})
    comm()?.process_events() // at once, where Panel would wait for the last message to be answered
  }

  /** @param {MessageEvent} event */
  const pass = ({ source, data }) => {
    if (source !== frame.contentWindow) return
    send(data)
    nudges.forEach(clearTimeout)
    nudges = comm() ? NUDGE_MS.map((wait) => setTimeout(nudge, wait)) : []
  }
  addEventListener("message", pass)

  /** @param {number} tries */
  const open = (tries) => {
    if (tries === SILENT_TRIES) frame.srcdoc = UNANSWERED
    // In a notebook Panel holds each message back for 50 ms. The page sends one at a time, and needs no such brake.
    comm()?.setv({ debounce: 0 }, { sync: false })
    send({ opens: true })
    retry = setTimeout(open, RETRY_MS[Math.min(tries, RETRY_MS.length - 1)], tries + 1)
  }
  retry = setTimeout(open, 0, 0)

  model.on("remove", () => {
    for (const timer of [retry, ...nudges]) clearTimeout(timer)
    removeEventListener("message", pass)
    send({ gone: true })
  })
}
