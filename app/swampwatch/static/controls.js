// Ties native controls to the page's state: data-param, data-set, data-action and data-local; and for controls that
// a frame brings, data-sets, data-action-on-change and data-submits.
(({ shown, painters, local, send }) => {
  function label(dial, text) {
    dial.closest(".dial").querySelector(".reading").textContent = text
    dial.setAttribute("aria-valuetext", text)
  }

  painters.controls = () => {
    document.documentElement.classList.toggle("showing-more", shown.values.more === "1")
    for (const control of document.querySelectorAll("[data-param]")) {
      const name = control.dataset.param, value = shown.values[name]
      if (control.type === "range") {
        if (!shown.dials[name]) continue
        control.value = shown.dials[name][0]
        const idle = shown.idle?.[name], help = control.closest(".dial").querySelector("small")
        const isHeld = shown.held?.includes(name)  // a copy with no server has only this position of it
        control.disabled = Boolean(idle || isHeld)
        help.textContent = idle ?? (isHeld ? "This needs the server." : help.dataset.help)
        label(control, idle ? "none" : shown.dials[name][1])
      } else if (control.matches("button")) control.ariaExpanded = value === "1"
      else if (control.type === "checkbox") control.checked = !["0", "false"].includes(value)
      else if (control.type === "radio") control.checked = value === control.value
      else if (!control.editing || control !== document.activeElement) control.value = value
    }
    // A choice that was cancelled or refused leaves the frame's HTML as it was, so its control is set back here.
    for (const control of shown.busy ? [] : document.querySelectorAll("[data-sets], [data-action-on-change]")) {
      if (control.matches("select")) for (const option of control.options) option.selected = option.defaultSelected
      else if (control !== document.activeElement) control.value = control.defaultValue
    }
    for (const cell of document.querySelectorAll(":is(.cells, .scenes, .kinds) [data-set]")) {
      cell.ariaPressed = Object.entries(JSON.parse(cell.dataset.is ?? cell.dataset.set)).every(([name, value]) => shown.values[name] === String(value))
    }
    for (const node of document.querySelectorAll("[data-when], [data-unless]")) {
      const [name, values] = (node.dataset.when ?? node.dataset.unless).split("=")
      node.hidden = values.split(",").includes(shown.values[name]) === ("unless" in node.dataset)
    }
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.dataset.param) return
    if (target.type === "text") target.editing = true
    if (target.type !== "range") return
    const [value, text] = JSON.parse(target.dataset.positions)[target.value]
    label(target, text)
    send({ set: { [target.dataset.param]: value } })
  })

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.sets) send({ set: { [target.dataset.sets]: target.value } })
    if (target.dataset.actionOnChange) send({ action: target.dataset.actionOnChange, value: target.value })
    if (!target.dataset.param || target.type === "range") return
    target.editing = false
    send({ set: { [target.dataset.param]: target.type === "checkbox" ? +target.checked : target.value } })
  })

  document.addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll(".more[open]")) menu.open = menu.contains(target)
    if (target.matches("button[data-param]")) send({ set: { [target.dataset.param]: +(target.ariaExpanded !== "true") } })
    const button = target.closest("[data-set], [data-action], [data-local]")
    if (!button) return
    const { set, action, json } = button.dataset, value = json ? JSON.parse(json) : button.dataset.value
    if (button.dataset.local) local[button.dataset.local](button)
    else send({ set: set && JSON.parse(set), action, value })
  })

  document.addEventListener("submit", (event) => {
    event.preventDefault()
    send({ action: event.target.dataset.submits, value: Object.fromEntries(new FormData(event.target)) })
  })

  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return
    if (target.editing) Object.assign(target, { editing: false, value: shown.values[target.dataset.param] })
    for (const menu of document.querySelectorAll(".more[open]")) menu.open = false
  })
})(Swampwatch);
