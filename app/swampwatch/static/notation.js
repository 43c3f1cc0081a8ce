// `cp_engine.notation.number`, for the ticks and read-outs that are made in the browser. A test holds the two equal.
(({ element }) => {
  const [low, high] = JSON.parse(element("notation").textContent)
  const plain = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 })
  Swampwatch.number = (value, digits = 2) => {
    const rounded = Number(value.toPrecision(digits)) + 0, size = Math.abs(rounded)
    if (!size || (size >= low && size < high)) return plain.format(rounded).replace("-", "−")
    const [lead, exponent] = rounded.toExponential().split("e")
    const raised = [...exponent.replace("+", "")].map((c) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[c] ?? "⁻").join("")
    return `${lead === "1" ? "" : `${lead.replace("-", "−")}×`}10${raised}`
  }
})(Swampwatch);
