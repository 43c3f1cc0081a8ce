// Draws one panel of a story figure from its marks: a plot in SVG, or a cube on a canvas.
(() => {
  const escaped = (text) => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)
  const text = (x, y, words, kind, anchor = "start") => `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" class="${kind}" text-anchor="${anchor}">${escaped(words)}</text>`
  const path = (xs, ys) => xs.map((x, i) => isFinite(x + ys[i]) ? `${i && isFinite(xs[i - 1] + ys[i - 1]) ? "L" : "M"}${x.toFixed(1)} ${ys[i].toFixed(1)}` : "").join("")
  const RADII = { circle: 5.5, small: 2.5, hollow: 3.5, ring: 12, triangle: 7, cross: 4.5, target: 11 }
  Swampwatch.bytes = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer

  function scale({ range, log }, from, to) {
    const warp = log ? Math.log : (value) => value, [low, high] = range.map(warp)
    return (value) => value === null ? NaN : from + (to - from) * (warp(value) - low) / (high - low)
  }

  // Every tick, or every second or third and so on, so that their texts keep apart.
  function thinned(ticks, at, need) {
    for (let stride = 1; ; stride++) {
      const kept = ticks.filter((_, i) => (ticks.length - 1 - i) % stride === 0)
      if (kept.every((tick, i) => !i || Math.abs(at(tick[0]) - at(kept[i - 1][0])) > need(tick, kept[i - 1]))) return kept
    }
  }

  function dot(x, y, shape, zoom) {
    const r = RADII[shape] * zoom
    if (shape === "triangle") return `M${x - r} ${y - 0.8 * r}h${2 * r}l${-r} ${1.8 * r}z`
    if (shape === "cross") return `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`
    return `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`
  }

  // The plot's area and axes, for a panel of this size.
  function frame(panel, { width, height, size, family }) {
    const wide = (words) => Swampwatch.textWidth(words, `${size}px ${family}`), { x: across, y: up } = panel
    const left = Math.max(4, ...up.ticks.map(([, words]) => wide(words) + 8)) + (up.label ? 1.2 * size : 0), top = up.ticks.length ? 0.7 * size : 2
    const inner = [Math.max(10, width - left - 4), Math.max(10, height - top - 3 - 1.35 * size * (Boolean(across.ticks.length) + Boolean(across.label)))]
    const x = scale(across, 0, inner[0]), y = scale(up, inner[1], 0), parts = []
    for (const [at, words] of thinned(up.ticks, y, () => 1.9 * size)) {
      parts.push(`<path class="grid" d="M0 ${y(at)}H${inner[0]}"/>`, text(-6, Math.min(y(at), inner[1] - 0.3 * size) + 0.35 * size, words, "tick", "end"))
    }
    for (const [at, words] of thinned(across.ticks, x, (a, b) => (wide(a[1]) + wide(b[1])) / 2 + 8)) {
      const centre = Math.max(wide(words) / 2 - left, Math.min(x(at), inner[0] + 3 - wide(words) / 2))
      parts.push(`<path class="grid" d="M${x(at)} 0V${inner[1]}"/>`, text(centre, inner[1] + 1.2 * size, words, "tick", "middle"))
    }
    if (across.label) parts.push(text(Math.min(inner[0] / 2, inner[0] - wide(across.label) / 2), inner[1] + 2.45 * size, across.label, "tick", "middle"))
    if (up.label) parts.push(text(1 - left, inner[1] / 2, up.label, "tick"))
    return { left, top, inner, x, y, axes: parts.join("") }
  }

  // Returns the scales, in pixels from the panel's corner.
  Swampwatch.drawPlot = (node, panel, marks, head, look) => {
    const { left, top, inner, x, y, axes } = frame(panel, look), room = new Swampwatch.Room(...inner)
    const clipped = [], loose = [], zoom = Math.min(1.3, look.size / 13), reached = (mark) => (_, i) => !mark.timed || mark.x[i] <= head
    for (const mark of marks.filter(({ kind }) => kind !== "label")) {
      const xs = mark.x.map(x), ys = mark.y.map(y), kinds = `${mark.kind} ${mark.tone} ${mark.style ?? mark.shape ?? ""}`
      const [seenX, seenY] = [xs, ys].map((all) => all.filter(reached(mark)))
      if (mark.kind === "dots") {
        xs.forEach((at, i) => room.dot(at, ys[i], RADII[mark.shape] * zoom))
        const inside = seenX.map((at, i) => at > -2 && at < inner[0] + 2 && seenY[i] > -9 && seenY[i] < inner[1] + 9 ? dot(at, seenY[i], mark.shape, zoom) : "")
        loose.push(`<path class="${kinds}" d="${inside.join("")}"/>`)
      } else {
        if (mark.kind === "line") room.line(xs, ys)
        clipped.push(`<path class="${kinds}" d="${path(seenX, seenY)}"/>`)
      }
    }
    for (const mark of marks.filter(({ kind }) => kind === "label")) {
      const lineHeight = 1.25 * look.size, spot = room.place(x(mark.x[0]), y(mark.y[0]), mark.text, mark.side, `600 ${look.size}px ${look.family}`, lineHeight)
      if (!reached(mark)(null, 0)) continue
      const near = [Math.max(spot.left, Math.min(spot.left + spot.width, spot.anchor[0])), Math.max(spot.top, Math.min(spot.top + spot.height, spot.anchor[1]))]
      if (spot.gap > 20) clipped.push(`<path class="leader ${mark.tone}" d="M${spot.anchor}L${near}"/>`)
      loose.push(...spot.lines.map((line, i) => text(spot.left, spot.top + (i + 0.77) * lineHeight, line, `label ${mark.tone}`)))
    }
    node.innerHTML = `<svg width="${look.width}" height="${look.height}" font-size="${look.size}" aria-hidden="true"><g transform="translate(${left} ${top})">${axes}
      <svg width="${inner[0]}" height="${inner[1]}">${clipped.join("")}</svg>${loose.join("")}</g></svg>`
    return { x: (value) => left + x(value), y: (value) => top + y(value) }
  }

  // The front face is the first two modes, and the third runs into the page. Vectors lie along their modes' edges.
  Swampwatch.drawCube = (node, mark, { width, height, size, colour }) => {
    const canvas = node.firstChild?.getContext ? node.firstChild : node.appendChild(document.createElement("canvas")), ratio = devicePixelRatio
    if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
      Object.assign(canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) })
    }
    const pen = canvas.getContext("2d"), values = new Int8Array(Swampwatch.bytes(mark.faces)), n = Math.sqrt(values.length / 3)
    const DEPTH = 0.42, margin = node.closest(".with-edges") ? 0.36 : 0, side = (Math.min(width, height) - 4) / (1 + DEPTH + margin)
    const x = (width - side * (1 + DEPTH - margin)) / 2, y = (height - side * (1 - DEPTH + margin)) / 2, deep = DEPTH * side
    const frameOf = (...matrix) => pen.setTransform(...matrix.map((entry) => entry * ratio))
    frameOf(1, 0, 0, 1, 0, 0)
    pen.clearRect(0, 0, width, height)
    const faces = [[side, 0, 0, side, x, y], [deep, -deep, side, 0, x, y], [deep, -deep, 0, side, x + side, y]]
    const small = new OffscreenCanvas(n, n), cells = small.getContext("2d", { willReadFrequently: true }), tones = [colour(mark.tone), colour("negative")]
    faces.forEach((matrix, face) => {
      cells.clearRect(0, 0, n, n)
      values.subarray(face * n * n, (face + 1) * n * n).forEach((value, at) => {
        if (value) Object.assign(cells, { fillStyle: tones[+(value < 0)], globalAlpha: Math.abs(value) / 127 }).fillRect(at % n, Math.floor(at / n), 1, 1)
      })
      frameOf(...matrix)
      Object.assign(pen, { fillStyle: colour(face ? "cube-side" : "cube-front"), imageSmoothingEnabled: false }).fillRect(0, 0, 1, 1)
      pen.drawImage(small, 0, 0, 1, 1)
      pen.beginPath()
      pen.rect(0, 0, 1, 1)
      frameOf(1, 0, 0, 1, 0, 0)
      Object.assign(pen, { strokeStyle: colour("grey"), lineWidth: 1, lineJoin: "round" }).stroke()
    })
    const reach = 1.35 * margin * side, gap = 0.03 * side
    const edges = [
      (along, out) => [x - gap - out * reach, y + along * side],
      (along, out) => [x + along * side, y + side + gap + out * reach],
      (along, out) => [x + side + along * deep, y + side - along * deep + 2 * gap + out * reach],
    ]
    mark.edges?.forEach(([truth, fitted], mode) => {
      const trace = (vector) => vector.forEach((value, i) => pen.lineTo(...edges[mode]((i + 0.5) / n, value)))
      pen.beginPath()
      pen.moveTo(...edges[mode](0.5 / n, 0))
      trace(truth)
      pen.lineTo(...edges[mode](1 - 0.5 / n, 0))
      Object.assign(pen, { fillStyle: tones[0], globalAlpha: 0.28 }).fill()
      pen.beginPath()
      trace(fitted)
      Object.assign(pen, { strokeStyle: tones[0], globalAlpha: 1, lineWidth: 2 }).stroke()
      Object.assign(pen, { fillStyle: colour("ink"), font: `italic ${size}px serif`, textAlign: "center", textBaseline: "middle" })
      pen.fillText("abc"[mode], ...edges[mode](truth[1] > truth[n - 2] ? 0.88 : 0.1, 0.5))
    })
  }
})();
