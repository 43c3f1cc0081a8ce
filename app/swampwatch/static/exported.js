// What `lookup.js` must know of particular pages. Tests hold each of these to what the server does.
Swampwatch.exported = {
  explore: {
    opening: (index, query) => Object.keys(query).length ? {} : index.opening,
    implied({ opinion, ...asked }, values) {
      if ("run" in asked && Swampwatch.shown.values) delete asked.batch  // New start goes round the five that this copy holds
      const changes = (names) => names.some((name) => name in asked && String(asked[name]) !== values[name])
      if (changes(["tensor", "rank", "column", "family", "start"])) asked = { run: 0, ...asked }
      if (changes(["noise", "cosine", "spread", "delta", "window", "tensor", "rank", "column", "family", "start", "run"])) asked = { sweep: 0, ...asked }
      const isYours = values.column === "settled" ? "window" in asked : "delta" in asked
      return { ...isYours && { column: "yours" }, ...opinion && asked.column !== "opinion" && { opinion }, ...asked }
    },
    tidy(values, notices, { defaults, withRuns }) {
      if (values.run !== "0" && !withRuns.some((scene) => Object.keys(scene).every((name) => scene[name] === values[name]))) {
        values.run = "0"
        notices.push("This copy brings another run forward only in the four scenes. The Swampwatch server does so anywhere.")
      }
      if (values.column === values.delta) values.column = "yours"
      if (values.column !== "settled" || values.window === defaults.window) return
      values.window = defaults.window
      notices.push(`This copy draws the settled test only with a window of ${values.window} sweeps.`)
    },
    keys({ column, delta, window }, { rules }) {
      const [stop, reason] = rules[[column, delta, window]]
      return { stop, reason }
    },
  },

  story: {
    free: { start: /^(-?(0(\.\d{1,6})?|1(\.0+)?),-?(0(\.\d{1,6})?|1(\.0+)?))?$/ },
    // A figure's place by name, or else the one whose numbers are nearest; undefined if there is none.
    place(text, places) {
      const asked = text.split(",").map(Number), gap = (value) => value.split(",").reduce((sum, part, i) => sum + Math.abs(part - asked[i]), 0)
      const numbered = Object.keys(places).filter((value) => value && value.split(",").length === asked.length && gap(value) >= 0)
      return Object.hasOwn(places, text) ? places[text] : places[numbered.sort((a, b) => gap(a) - gap(b))[0]]
    },
    tidy(values, notices, { places }) {
      for (const name of Object.keys(places).filter((name) => this.place(values[name], places[name]) === undefined)) {
        notices.push(`The figure “${name}” has no position “${values[name].slice(0, 40)}”. Showing its first.`)
        values[name] = ""
      }
    },
    pieces(values, { places }) {
      return Object.fromEntries(Object.keys(places).map((name) => [`place:${name}`, this.place(values[name], places[name])]))
    },
  },

  quiz: (() => {
    const guesses = ({ answers, second }, at) => answers[at] + (second[at] ?? "-")
    const anySeed = ({ offered }, not) => offered.seed.filter((seed) => seed !== not).at(Math.random() * (offered.seed.length - 1))
    const isOpen = ({ question, answers }) => question > answers.length
    return {
      always: { seed: "" },
      free: { question: /^([1-9]|10)$/, answers: /^[fps]{0,10}$/, second: /^[fps-]{0,10}$/, hunch: /^[fps]?$/ },
      opening: (index) => ({ seed: anySeed(index) }),
      tidy(values) { values.question = String(Math.min(values.question, values.answers.length + 1)) },
      keys: (values) => ({ stage: isOpen(values) ? `${values.hunch}/` : `/${guesses(values, values.question - 1)}` }),
      pieces(values, index, frame) {
        const tallies = [...values.answers].map((_, at) => frame(`0 ${at + 1},/${guesses(values, at)}`).tally)
        const total = (name, side) => tallies.reduce((sum, tally) => sum + tally[name][side], 0)
        const rows = Object.keys(frame("0 1,/").tally).map((name) => `<tr><th scope="row">${name}</th><td>${total(name, 0)} of ${total(name, 1)}</td></tr>`)
        return { "html:score": `<table class="list">${rows.join("")}</table>` }
      },
      act(values, action, value, index) {
        const move = Swampwatch.shown.moves?.[`${action === "reseed" ? "restart" : action} ${value}`] ?? {}, earlier = values.question - 1
        for (const [name, text] of Object.entries(move)) values[name] = text.replace("…", values[name].padEnd(earlier, "-").slice(0, earlier))
        if (action === "reseed") values.seed = anySeed(index, values.seed)
      },
    }
  })(),
};
