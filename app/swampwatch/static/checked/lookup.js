// Stands in for the server in an exported file. Python computed every piece, and this only finds the right ones.
{
  const { index, open } = Parcels
  const { defaults, offered } = index
  const page = ExportedPages[index.name] ?? {}
  const OF_A_STEP = ["lesson", "step", "guess"]
  /** Keeps the logarithm of zero finite. */
  const TINY = 1e-9
  /** The values that change what is drawn. */
  const held = Object.keys(defaults).filter((name) => !index.free.includes(name))
  /** Those that a value which is held aside needs at their defaults. */
  const underAside = [...index.splitBy, ...index.groups[0]].filter((name) => name !== "more")
  /** @type {Record<string, unknown>} */
  const sent = {}
  let values = { ...defaults }
  let notices = Parcels.notices
  /** @type {Table & { states: Record<string, Step> }} */
  let steps = { states: {}, pieces: [], frames: {} }
  let hasStarted = false

  /** @param {Values} from @param {string[]} names @returns {Values} */
  const pick = (from, names) => Object.fromEntries(names.map((name) => [name, from[name]]))
  const stepKey = () => OF_A_STEP.map((name) => values[name]).join()
  const step = () => steps.states[stepKey()]
  const isAsInTheStep = (/** @type {string[]} */ names) => names.every((name) => values[name] === step()?.values[name])

  /** The values that the link need not spell out. @returns {Values} */
  const base = () => {
    if (step()) return { ...step().values, ...pick(defaults, OF_A_STEP) }
    return index.behindMore.some((name) => values[name] !== defaults[name]) ? { ...defaults, more: "1" } : defaults
  }

  /** @param {string} first @param {string} second */
  const isSame = (first, second) => first === second || parseFloat(first) === Number(second)

  /** Returns `shown`, with a notice if that is not what was asked for.
   * @param {string} name @param {string} asked @param {string} shown */
  const instead = (name, asked, shown) => {
    const lack = `${name} = “${asked.slice(0, 40)}” needs the Swampwatch server.`
    if (!isSame(asked, shown)) notices.push(`${lack} This copy shows ${shown || "none"} in its place.`)
    return shown
  }

  /** The offered value that is nearest to this one. @param {string} name @param {string} text */
  const nearest = (name, text) => {
    const choices = offered[name] ?? [defaults[name]]
    const gap = (/** @type {string} */ choice) => Math.abs(Math.log((Number(choice) + TINY) / (Number(text) + TINY)))
    const [closest] = choices.filter((choice) => gap(choice) >= 0).sort((a, b) => gap(a) - gap(b))
    const fallback = choices.includes(defaults[name]) ? defaults[name] : choices[0]
    return instead(name, text, choices.includes(text) ? text : (closest ?? fallback))
  }

  /** @param {string} name @param {string} typed */
  const takeOne = (name, typed) => {
    const [text, ofTheStep] = [Grammar.read(name, typed, index), step()?.values[name]]
    if (text === undefined) {
      const { allowed } = index.grammar[name]
      notices.push(`${name} cannot be “${typed.slice(0, 40)}”: give ${allowed}. Using ${values[name]}.`)
    } else if (index.free.includes(name)) values[name] = text
    else values[name] = step() && isSame(text, ofTheStep) ? ofTheStep : nearest(name, text)
  }

  /** @param {Record<string, Value>} asked */
  const take = (asked) => {
    const before = { ...values }
    if (Object.keys(asked).some((name) => underAside.includes(name)))
      Object.assign(values, pick(defaults, Object.keys(index.aside)))
    for (const [name, given] of Object.entries(asked)) {
      if (Object.hasOwn(defaults, name)) takeOne(name, String(given))
      else if (name !== "page" && name.search(index.addedByOthers) !== 0)
        notices.push(`This page has no setting “${name.slice(0, 40)}”.`)
    }
    Grammar.reset(values, before, asked, index)
    page.tidy?.(values, notices, index)
  }

  /** @param {Values} query */
  const openStep = async ({ lesson, step: number = "1", guess = "0" }) => {
    steps = await open(`${index.name} steps`)
    const found = steps.states[[lesson.toLowerCase(), number, guess].join()]
    if (found) values = { ...found.values }
    else if (lesson !== "none") notices.push(`There is no lesson “${lesson.slice(0, 40)}” with that step.`)
  }

  const begin = async () => {
    const query = Object.fromEntries(new URLSearchParams(location.search))
    const asked = { ...page.opening?.(index, query), ...query }
    if ("lesson" in query) {
      await openStep(query)
      for (const name of OF_A_STEP) delete asked[name]
    }
    take(asked)
    if ("more" in defaults && !("more" in query)) values.more = base().more
    const controls = [...document.querySelectorAll("[data-control]")].map((node) => node.getAttribute("data-control"))
    for (const name of step() ? [] : values.embed.split(",")) {
      if (!["", "none", ...controls].includes(name)) notices.push(`This page has no control “${name}” to embed.`)
    }
  }

  /** Returns what is sent once, beside the frame. @param {{ action?: string, value?: string }} message */
  const act = ({ action = "", value = "" }) => {
    const [move, looks] = [step()?.moves[`${action} ${value}`], pick(values, index.looks)]
    if (move?.go) {
      const changed = Object.entries(looks).filter(([name, text]) => text !== defaults[name])
      return { go: [move.go, String(new URLSearchParams(changed))].filter(Boolean).join("&") }
    }
    if (move) values = { ...steps.states[move.to].values, ...looks }
    else if (action === "dismiss") notices = []
    else if (action === "finish") {
      for (const name of [...OF_A_STEP, "sweep"].filter((name) => name in defaults)) values[name] = defaults[name]
      if (sent.alone) return { scroll: sent.alone }
    } else page.act?.(values, action, value, index)
    return {}
  }

  /** @param {Table} table @param {string} key */
  const frameOf = (table, key) => Object.fromEntries(table.frames[key].map((place) => table.pieces[place]))

  /** The frame that stands in for the first group's, if a value is set that is held aside. */
  const asideFrame = async () => {
    for (const [name, texts] of Object.entries(index.aside)) {
      if (!texts.includes(values[name])) {
        values[name] = instead(name, values[name], defaults[name])
        continue
      }
      const turned = underAside.filter((other) => values[other] !== defaults[other])
      if (turned.length) notices.push(`This copy draws a chosen ${name} only with the dials where they began.`)
      Object.assign(values, pick(defaults, turned))
      return frameOf(await open(`${index.name} aside`), `${values[name]},${values.more}`)
    }
  }

  /** Moves the values to the nearest that the file holds, and returns the name of their table. */
  const settleOnTable = () => {
    const own = step()?.own
    const kept = own && isAsInTheStep(own.names) ? own.names : []
    for (const name of held.filter((name) => !kept.includes(name))) values[name] = nearest(name, values[name])
    if (own && kept.length) return own.table
    const shown = index.nearest[index.splitBy.map((name) => values[name]).join()]
    for (const [at, name] of index.splitBy.entries())
      values[name] = hasStarted ? shown[at] : instead(name, values[name], shown[at]) // only a link asks for each by name
    return `${index.name} at ${shown}`
  }

  const pieces = async () => {
    if (step() && isAsInTheStep(held))
      return { ...frameOf(steps, stepKey()), ...page.pieces?.(values, index, (key) => frameOf(steps, key)) }
    const aside = await asideFrame()
    const [table, keys] = [await open(settleOnTable()), { ...values, ...page.keys?.(values, index) }]
    const frames = index.groups.map((names, group) => frameOf(table, `${group} ${names.map((each) => keys[each])}`))
    if (aside) frames[0] = aside
    if (step()) frames.push(frameOf(steps, `${stepKey()} words`))
    return Object.assign(
      {},
      ...frames,
      page.pieces?.(values, index, (key) => frameOf(table, key)),
    )
  }

  const noticesHtml = () => {
    if (!notices.length) return ""
    const textContent = `${[...new Set(notices)].join(" ")} `
    const notice = Object.assign(document.createElement("p"), { className: "notice", textContent })
    notice.insertAdjacentHTML("beforeend", '<button data-action="dismiss">Dismiss</button>')
    return notice.outerHTML
  }

  const url = () => {
    const unspoken = { ...base(), ...pick(defaults, index.looks), ...page.always }
    const spoken = Object.entries(values).filter(([name, text]) => text !== unspoken[name])
    const shared = spoken.filter(([name]) => !index.private.includes(name))
    const query = new URLSearchParams(index.name === "explore" ? shared : [["page", index.name], ...shared])
    return String(query).replaceAll("%2C", ",") || "page=explore"
  }

  /** @param {string} name */
  const reading = (name) => index.readings[name][values[name]] ?? step().readings[name][values[name]]

  Swampwatch.connect(async (message) => {
    if (!hasStarted) await begin()
    else if (message.set) notices = []
    take(message.set ?? {})
    const once = act(message)
    const frame = await pieces()
    const changed = Object.entries(frame).filter(([key, piece]) => sent[key] !== piece)
    Object.assign(sent, frame)
    Swampwatch.receive({
      ...Object.fromEntries(changed),
      ...once,
      answered: true,
      busy: false,
      "html:notices": noticesHtml(),
      values: { ...values },
      private: pick(values, index.private),
      dials: Object.fromEntries(Object.keys(index.readings).map((name) => [name, reading(name)])),
      url: url(),
    })
    if (!hasStarted) Swampwatch.starters.forEach((start) => start())
    hasStarted = true
    if (location.hash && message.action === "hello") document.getElementById(location.hash.slice(1))?.scrollIntoView()
  })
}
