// Files in and out. An upload goes through the page's own connection in pieces, so the server can refuse it early.
(({ shown, painters, local, element, send }) => {
  const PIECE = 1 << 19
  const given = []
  let current = null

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
  const ask = (message) => new Promise((done) => {
    send(message)
    document.addEventListener("swampwatch:frame", function answered({ detail }) {
      if (detail.waiting) return
      document.removeEventListener("swampwatch:frame", answered)
      done()
    })
  })

  // Several files go end to end, each under its path.
  function bundle(files, kind) {
    const parts = files.map(([path, file]) => [path, file.size]), [folder, ...rest] = new Set(files.map(([path]) => path.split("/")[0]))
    const blob = new Blob(files.map(([, file]) => file)), name = rest.length ? `${files.length} files` : folder
    return { blob, value: { name, size: blob.size, trace: kind === "trace", parts } }
  }

  async function upload(sent, again) {
    const mine = current = {}
    await ask({ action: "begin", value: { ...sent.value, again } })
    if (!shown.receiving) return
    given.push(sent)
    for (let at = 0; at < sent.blob.size && shown.receiving; at += PIECE) {
      const value = await encoded(sent.blob.slice(at, at + PIECE))
      if (current !== mine || !shown.receiving) return
      await ask({ action: "chunk", value })
    }
  }
  const choose = (files, kind) => files.length && upload(bundle(files, kind))

  // The server forgets an upload with its connection, and the browser still has the file.
  document.addEventListener("swampwatch:connected", () => {
    const { subject } = shown, sent = given.findLast(({ value }) => value.name === subject?.upload?.name && value.size === subject.upload.size)
    if (sent) upload(sent, subject)
    else if (subject?.steps.length) send({ action: "restore", value: subject })
  })

  // The verdict is the first thing to be seen of new data, however small the screen.
  let seen = JSON.stringify([null, "none"])
  document.addEventListener("swampwatch:frame", () => {
    const about = JSON.stringify([shown.subject?.upload, shown.values.example])
    document.body.classList.toggle("has-data", Boolean(shown["html:read"]))
    if (!shown.subject || !shown["html:verdict"] || about === seen) return
    seen = about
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
