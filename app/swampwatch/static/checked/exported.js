// What `lookup.js` must know of particular pages. Tests hold each of these to what the server does.
const ExportedPages = (() => {
  /** @param {Values} values @param {Index} index @returns {{ column: string, stop: string }} */
  const ruleOf = ({ column, delta, window }, { rules }) => rules[[column, delta, window].join()]

  /** @type {ExportedPage} */
  const explore = {
    opening: ({ opening, addedByOthers }, query) =>
      Object.keys(query).every((name) => name.search(addedByOthers) === 0) ? opening : {},
    tidy(values, _, index) {
      values.column = ruleOf(values, index)?.column ?? values.column // a lesson's step may lie off the grid
    },
    keys: ruleOf,
  }

  /** A figure's place by name, or else the one whose numbers are nearest. It is undefined if there is none.
   * @param {string} text @param {Record<string, number>} places */
  const placeOf = (text, places) => {
    const asked = text.split(",").map(Number)
    const gap = (/** @type {string} */ value) =>
      value.split(",").reduce((sum, part, at) => sum + Math.abs(Number(part) - asked[at]), 0)
    const numbered = Object.keys(places).filter(
      (value) => value && value.split(",").length === asked.length && gap(value) >= 0,
    )
    return Object.hasOwn(places, text) ? places[text] : places[numbered.sort((a, b) => gap(a) - gap(b))[0]]
  }

  /** @type {ExportedPage} */
  const story = {
    tidy(values, notices, { places }) {
      for (const name of Object.keys(places).filter((name) => placeOf(values[name], places[name]) === undefined)) {
        notices.push(`The figure “${name}” has no position “${values[name].slice(0, 40)}”. Showing its first.`)
        values[name] = ""
      }
    },
    pieces: (values, { places }) =>
      Object.fromEntries(Object.keys(places).map((name) => [`place:${name}`, placeOf(values[name], places[name])])),
  }

  /** @param {Values} values @param {number} at */
  const guessesAt = ({ answers, second }, at) => answers[at] + (second[at] ?? "-")

  /** @param {Index} index @param {string} [not] */
  const anySeed = ({ offered }, not) => {
    const others = offered.seed.filter((seed) => seed !== not)
    return others[Math.floor(Math.random() * others.length)]
  }

  /** @type {ExportedPage} */
  const quiz = {
    always: { seed: "" },
    opening: (index) => ({ seed: anySeed(index) }),
    tidy(values) {
      values.question = String(Math.min(Number(values.question), values.answers.length + 1))
    },
    keys(values) {
      const number = Number(values.question)
      return { stage: number > values.answers.length ? `${values.hunch}/` : `/${guessesAt(values, number - 1)}` }
    },
    pieces(values, _, frame) {
      const tallies = [...values.answers].map((_, at) => frame(`0 ${at + 1},/${guessesAt(values, at)}`).tally)
      const rows = Object.keys(frame("0 1,/").tally).map((name) => {
        const [right, played] = [0, 1].map((side) => tallies.reduce((sum, tally) => sum + tally[name][side], 0))
        return `<tr><th scope="row">${name}</th><td>${right} of ${played}</td></tr>`
      })
      return { "html:score": `<table class="list">${rows.join("")}</table>` }
    },
    act(values, action, value, index) {
      /** @type {Values} */
      const move = Swampwatch.shown.moves?.[`${action === "reseed" ? "restart" : action} ${value}`] ?? {}
      const earlier = Number(values.question) - 1
      for (const [name, text] of Object.entries(move))
        values[name] = text.replace("…", values[name].padEnd(earlier, "-").slice(0, earlier))
      if (action === "reseed") values.seed = anySeed(index, values.seed)
    },
  }

  // A link to a setting that only the server has stays as its text.
  document.addEventListener("swampwatch:frame", () => {
    for (const link of document.querySelectorAll("a.served")) {
      link.removeAttribute("href")
      link.removeAttribute("data-page")
    }
  })

  return /** @type {Record<string, ExportedPage>} */ ({ explore, story, quiz })
})()
