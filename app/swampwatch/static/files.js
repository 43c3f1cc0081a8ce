// Files in and out. An upload goes through the page's own connection in pieces, so the server can refuse it early.
(({ shown, painters, local, element, send }) => {
  const PIECE = 1 << 19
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

  async function upload(file, kind) {
    if (!file) return
    const mine = current = { file, kind }
    await ask({ action: "begin", value: { name: file.name, size: file.size, trace: kind === "trace" } })
    for (let at = 0; at < file.size && shown.receiving; at += PIECE) {
      const value = await encoded(file.slice(at, at + PIECE))
      if (current !== mine) return
      await ask({ action: "chunk", value })
    }
  }

  // The server forgets an upload with its connection, and the browser still has the file.
  document.addEventListener("swampwatch:connected", () => {
    if (current && shown["html:read"] && shown.values.example === "none") upload(current.file, current.kind)
  })

  local.paste = () => upload(new File([element("pasted").value], "the pasted text"), "trace")
  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.upload) return
    upload(target.files[0], target.dataset.upload)
    target.value = ""
  })
  if (!document.querySelector("[data-drop]")) return
  addEventListener("dragover", (event) => event.preventDefault())
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return
    event.preventDefault()
    upload(event.dataTransfer.files[0], event.target.closest?.("[data-drop]")?.dataset.drop)
  })
})(Swampwatch);
