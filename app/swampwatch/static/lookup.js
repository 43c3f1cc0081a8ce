// Stands in for the server in an exported page. Python computed every piece; this only finds the right ones.
(({ shown, element }) => {
  const index = JSON.parse(element("lookup").textContent), values = { ...shown.values }, unpacked = new Map(), sent = {}

  function unpack(setting) {
    if (!unpacked.has(setting)) {
      const bytes = Uint8Array.from(atob(index.settings[setting]), (c) => c.charCodeAt(0))
      unpacked.set(setting, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json())
    }
    return unpacked.get(setting)
  }

  function take(asked) {
    for (const [name, value] of Object.entries("delta" in asked ? { column: "yours", ...asked } : asked)) {
      if (index.allowed[name]?.includes(String(value))) values[name] = String(value)
      else if (name === "sweep" && /^\d+$/.test(value) || name === "embed") values[name] = String(value)
    }
    if (values.column === values.delta) values.column = "yours"
  }

  take(Object.fromEntries(new URLSearchParams(location.search)))
  Swampwatch.connect(async (message) => {
    take(message.set ?? {})
    const { noise, cosine, spread, tensor, rank, column, delta, window: width } = values
    const table = await unpack([noise, cosine, spread].join()), [stop, reason] = index.rules[[column, delta, width]]
    const keys = [`runs ${[tensor, rank]}`, `stops ${[tensor, rank, stop]}`, `cells ${[delta, width]}`, `ranks ${[tensor, reason]}`]
    const pieces = Object.fromEntries(keys.flatMap((key) => table.frames[key]).map((place) => table.pieces[place]))
    const changed = Object.entries(pieces).filter(([key, piece]) => sent[key] !== piece)
    Object.assign(sent, pieces)
    Swampwatch.receive({
      ...Object.fromEntries(changed),
      answered: true,
      values: { ...values },
      dials: Object.fromEntries(Object.entries(index.readings).map(([name, readings]) => [name, readings[values[name]]])),
      url: String(new URLSearchParams(Object.entries(values).filter(([name, value]) => value !== index.defaults[name]))),
    })
  })
})(Swampwatch);
