// Reads a link's values in an exported file. The rules are the server's own, which the export hands over as data.
const Grammar = (() => {
  /** NaN if it is not one number. @param {string} typed @param {Index["typing"]} typing */
  const numberIn = (typed, { refused, rewrites, units, grouped }) => {
    if (new RegExp(refused).test(typed)) return NaN
    const text = rewrites.reduce((done, [pattern, other]) => done.replace(new RegExp(pattern, "g"), other), typed)
    const unit = units[text.slice(-1)]
    const bare = unit ? text.slice(0, -1) : text
    const plain = bare.replaceAll(",", new RegExp(grouped).test(bare) ? "" : ".")
    const value = parseFloat(plain) === Number(plain) ? Number(plain) : NaN
    return unit ? Number((value * unit).toPrecision(12)) : value
  }

  /** The value that this text stands for, or undefined if the page refuses it.
   * @param {string} name @param {string} typed @param {Index} index */
  const read = (name, typed, { grammar, typing }) => {
    const { words, bounds, isWhole, pattern } = grammar[name]
    const text = typed.trim().toLowerCase()
    if (Object.hasOwn(words, text)) return words[text]
    if (!bounds) return pattern && new RegExp(pattern).test(text) ? text : undefined
    const value = numberIn(text, typing)
    const isAllowed = bounds[0] <= value && value <= bounds[1] && (!isWhole || Number.isInteger(value))
    return isAllowed ? String(value) : undefined
  }

  /** Sets back the values that a change lets go of.
   * @param {Values} values @param {Values} before @param {object} asked @param {Index} index */
  const reset = (values, before, asked, { resets, defaults }) => {
    for (const { name, by, only } of resets) {
      const hasCause = by.some((other) => values[other] !== before[other])
      if (hasCause && !(name in asked) && (!only.length || only.includes(before[name]))) values[name] = defaults[name]
    }
  }

  return { numberIn, read, reset }
})()
