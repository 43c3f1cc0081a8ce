// Files in and out. An upload goes through the page's own connection in pieces, so the server can refuse it early.
(({ shown, painters, local, element, send }) => {
  const PIECE = 1 << 19
  const given = []
  let sending = false, kept = null

  Swampwatch.save = (blob, name) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name })
    link.click()
    setTimeout(() => URL.revokeObjectURL(link.href), 60000)
  }
  painters.download = ({ name, base64 }) => {
    delete shown.download
    Swampwatch.save(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]), name)
  }

  const encoded = (blob) => new Promise((done) => {
    Object.assign(new FileReader(), { onload: ({ target }) => done(target.result.split("base64,")[1]) }).readAsDataURL(blob)
  })
  // Several files go end to end, each under its path.
  function bundle(files, kind) {
    const parts = files.map(([path, file]) => [path, file.size]), [folder, ...rest] = new Set(files.map(([path]) => path.split("/")[0]))
    const blob = new Blob(files.map(([, file]) => file)), name = rest.length ? `${files.length} files` : folder
    return { blob, value: { id: given.length + 1, name, size: blob.size, trace: kind === "trace", parts } }
  }

  function choose(files, kind) {
    if (!files.length) return
    given.push(bundle(files, kind))
    send({ action: "begin", value: given.at(-1).value })
  }

  // The server says which piece of which file it lacks.
  async function sendPiece() {
    const wanted = shown.receiving
    if (!wanted || sending || Swampwatch.inFlight()) return
    sending = true
    const value = await encoded(given[wanted.upload - 1].blob.slice(wanted.from, wanted.from + PIECE))
    sending = false
    const isStillWanted = shown.receiving === wanted && !Swampwatch.inFlight()
    if (isStillWanted) send({ action: "chunk", value })
    else sendPiece()
  }
  document.addEventListener("swampwatch:frame", sendPiece)

  // The server forgets the data, its steps and the ways back with its connection. The browser still has them all.
  document.addEventListener("swampwatch:connected", () => {
    const withFile = (subject) => ({ ...subject, file: given[subject.upload - 1]?.value })
    const { subject, shelf } = shown
    if (subject?.upload || subject?.steps.length || shelf?.length) kept = { subject: withFile(subject), shelf: shelf.map(withFile) }
    if (kept) send({ action: "restore", value: kept })
  })
  document.addEventListener("swampwatch:frame", ({ detail }) => {
    if (!detail.waiting) kept = null
  })

  // The verdict is the first thing to be seen of new data, however small the screen.
  let seen = JSON.stringify([null, "none"])
  document.addEventListener("swampwatch:frame", () => {
    const about = JSON.stringify([shown.subject?.upload, shown.values.example])
    document.body.classList.toggle("has-data", Boolean(shown["html:read"]))
    if (!shown.subject || !shown["html:verdict"] || about === seen) return
    seen = about
    if (document.body.matches(".framed")) return  // it would scroll the notebook too
    element("verdict").parentNode.scrollIntoView({ block: "nearest" })
  })

  async function within(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]]
    const reader = entry.createReader(), found = []
    for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length;) {
      for (const child of batch) if (!child.name.startsWith(".")) found.push(...await within(child))
    }
    return found
  }

  local.paste = () => choose([["the pasted text", new Blob([element("pasted").value])]], "trace")
  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.upload) return
    choose([...target.files].map((file) => [file.webkitRelativePath || file.name, file]), target.dataset.upload)
    target.value = ""
  })
  if (!document.querySelector("[data-drop]")) return
  addEventListener("dragover", (event) => event.preventDefault())
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.files.length) return
    event.preventDefault()
    const kind = event.target.closest?.("[data-drop]")?.dataset.drop, items = [...event.dataTransfer.items].filter((item) => item.kind === "file")
    const found = items.map((item) => item.webkitGetAsEntry()?.isDirectory ? within(item.webkitGetAsEntry()) : [[item.getAsFile().name, item.getAsFile()]])
    choose((await Promise.all(found)).flat(), kind)
  })
})(Swampwatch);
