// A step's words are true of its own setting. While a control stands elsewhere, the picture's caption joins them.
document.addEventListener("swampwatch:frame", ({ detail: { waiting } }) => {
  const { values, alone } = Swampwatch.shown
  const moved = document.getElementById("moved")
  if (!moved || waiting) return
  moved.hidden = Object.entries(JSON.parse(moved.dataset.own ?? "{}")).every(([name, text]) => values[name] === text)
  const caption = alone && document.getElementById(`${alone}-says`)?.textContent
  moved.children[0].textContent = `The setting has changed. ${caption || "The page's own words now describe it."}`
})
