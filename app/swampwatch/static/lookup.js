// Stands in for the server in an exported file. Python computed every piece; this only finds the right ones.
(({ element }) => {
  const { index, open } = Parcels, { defaults, offered } = index, page = Swampwatch.exported[index.name] ?? {}
  const LOOKS = ["theme", "projector", "embed"], WORDS = { true: "1", false: "0" }, sent = {}
  const FREE = { theme: /^(auto|light|dark)$/, embed: /^[a-z,]*$/, sweep: /^\d+$/, projector: /^[01]$/, more: /^[01]$/, conditioning: /^[01]$/, slope: /^[01]$/ }
  const pick = (from, names) => Object.fromEntries(names.map((name) => [name, from[name]]))
  const numberIn = (text) => /^[1-9]\d{0,2}(,\d{3})+$/.test(text) ? Number(text.replaceAll(",", "")) : text.endsWith("%") ? Number((text.slice(0, -1) / 100).toPrecision(12)) : text === "" ? NaN : Number(text)
  const same = (a, b) => a === b || numberIn(a) === numberIn(b)
  let values = { ...defaults }, notices = Parcels.notices, steps = { states: {} }, started = false

  const stepKey = () => [values.lesson, values.step, values.guess].join()
  const step = () => steps.states[stepKey()]
  const base = () => step() ? { ...step().values, ...pick(defaults, ["lesson", "step", "guess"]) }
    : { ...defaults, ...(index.behindMore.some((name) => values[name] !== defaults[name]) && { more: "1" }) }

  // The offered value that is nearest to this one, with a notice if it is another.
  function nearest(name, text) {
    const choices = offered[name] ?? [defaults[name]], match = choices.find((choice) => same(choice, text))
    if (match !== undefined) return match
    const gap = (choice) => Math.abs(Math.log((numberIn(choice) + 1e-9) / (numberIn(text) + 1e-9)))
    const best = choices.filter((choice) => gap(choice) >= 0).sort((a, b) => gap(a) - gap(b))[0] ?? (choices.includes(defaults[name]) ? defaults[name] : choices[0])
    notices.push(`${name} = “${text.slice(0, 40)}” needs the Swampwatch server. This copy shows ${best || "none"} in its place.`)
    return best
  }

  function take(asked) {
    for (const name of Object.keys(index.aside)) if (Object.keys(asked).some((other) => other !== "more" && other in offered)) values[name] = defaults[name]
    for (const [name, given] of Object.entries(page.implied?.(asked, values) ?? asked)) {
      const typed = String(given).trim().toLowerCase(), text = WORDS[typed] ?? typed
      if (!(name in defaults)) {
        if (!/^(page|utm_.*|\w*clid)$/.test(name)) notices.push(`This page has no setting “${name.slice(0, 40)}”.`)
      } else if (!index.free.includes(name)) values[name] = step() && same(step().values[name], text) ? step().values[name] : nearest(name, text)
      else if ((FREE[name] ?? page.free?.[name])?.test(text) ?? true) values[name] = text
      else notices.push(`${name} cannot be “${text.slice(0, 40)}”.`)
    }
    page.tidy?.(values, notices, index)
  }

  async function begin() {
    const query = Object.fromEntries(new URLSearchParams(location.search))
    if ("lesson" in query) {
      steps = await open(`${index.name} steps`)
      const key = [query.lesson.toLowerCase(), query.step ?? 1, query.guess ?? 0].join()
      if (key in steps.states) values = { ...steps.states[key].values }
      else if (query.lesson !== "none") notices.push(`There is no lesson “${query.lesson.slice(0, 40)}” with that step.`)
      for (const name of ["lesson", "step", "guess"]) delete query[name]
    }
    take({ ...page.opening?.(index, Object.fromEntries(new URLSearchParams(location.search))), ...query })
    if ("more" in defaults && !("more" in query)) values.more = base().more
    const controls = [...document.querySelectorAll("[data-control]")].map(({ dataset }) => dataset.control)
    for (const name of values.embed.split(",")) if (name && !step() && name !== "none" && !controls.includes(name)) notices.push(`This page has no control “${name}” to embed.`)
  }

  // Returns what is sent once, beside the frame.
  function act({ action, value = "" }) {
    const move = step()?.moves[`${action} ${value}`]
    if (action === "dismiss") notices = []
    else if (move?.go) return { go: `${move.go}&${new URLSearchParams(Object.entries(pick(values, LOOKS)).filter(([name, text]) => text !== defaults[name]))}`.replace(/&$/, "") }
    else if (move) values = { ...steps.states[move.to].values, ...pick(values, LOOKS) }
    else if (action === "finish") {
      Object.assign(values, pick(defaults, ["lesson", "step", "guess", "sweep"].filter((name) => name in defaults)))
      return sent.alone ? { scroll: sent.alone } : {}
    } else page.act?.(values, action, value, index)
    return {}
  }

  async function pieces() {
    const from = (table, key) => table.frames[key].map((place) => table.pieces[place])
    const held = Object.keys(defaults).filter((name) => !index.free.includes(name))
    if (step() && held.every((name) => values[name] === step().values[name])) return { ...Object.fromEntries(from(steps, stepKey())), ...page.pieces?.(values, index) }
    const own = step()?.own?.names.every((name) => values[name] === step().values[name]) && step().own
    for (const name of held) if (!own || !own.names.includes(name)) values[name] = nearest(name, values[name])
    for (const [name, texts] of Object.entries(index.aside).filter(([name]) => values[name] !== defaults[name])) {
      if (!texts.includes(values[name])) {
        values[name] = nearest(name, values[name])
        continue
      }
      const turned = held.filter((other) => other !== "more" && values[other] !== defaults[other])
      if (turned.length) notices.push(`This copy draws a chosen ${name} only with the dials where they began.`)
      Object.assign(values, pick(defaults, turned))
      return Object.fromEntries(from(await open(`${index.name} aside`), `${values[name]},${values.more}`))
    }
    const tableName = () => own ? own.table : index.tables[index.splitBy.map((name) => values[name])]
    for (const name of index.splitBy.toReversed()) {
      if (tableName() || values[name] === defaults[name]) continue
      notices.push(`At this setting, ${name} = “${values[name]}” needs the Swampwatch server.`)
      values[name] = defaults[name]
    }
    const table = await open(tableName()), keys = { ...values, ...page.keys?.(values, index) }
    const found = index.groups.flatMap((names, group) => from(table, `${group} ${names.map((name) => keys[name])}`))
    const frame = (key) => Object.fromEntries(from(table, key))
    return { ...Object.fromEntries([...found, ...step() ? from(steps, `${stepKey()} words`) : []]), ...page.pieces?.(values, index, frame) }
  }

  function noticesHtml() {
    if (!notices.length) return ""
    const notice = Object.assign(document.createElement("p"), { className: "notice", textContent: `${[...new Set(notices)].join(" ")} ` })
    notice.insertAdjacentHTML("beforeend", '<button data-action="dismiss">Dismiss</button>')
    return notice.outerHTML
  }

  Swampwatch.connect(async (message) => {
    if (!started) await begin()
    else if (message.set) notices = []
    take(message.set ?? {})
    const once = act(message), frame = await pieces(), unspoken = { ...base(), ...pick(defaults, LOOKS), ...page.always }
    const changed = Object.entries(frame).filter(([key, piece]) => sent[key] !== piece)
    const spoken = Object.entries(values).filter(([name, value]) => value !== unspoken[name] && !index.private.includes(name))
    const reading = (name) => index.readings[name][values[name]] ?? step().readings[name][values[name]]
    Object.assign(sent, frame)
    Swampwatch.receive({
      ...Object.fromEntries(changed), ...once, answered: true, busy: false, "html:notices": noticesHtml(),
      values: { ...values },
      private: pick(values, index.private),
      dials: Object.fromEntries(Object.keys(index.readings).map((name) => [name, reading(name)])),
      url: String(new URLSearchParams([...index.name === "explore" ? [] : [["page", index.name]], ...spoken])).replaceAll("%2C", ",") || "page=explore",
    })
    if (!started) Swampwatch.starters.forEach((start) => start())
    started = true
    if (location.hash && message.action === "hello") element(location.hash.slice(1))?.scrollIntoView()
  })
})(Swampwatch);
