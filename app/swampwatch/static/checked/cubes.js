// Paints a tensor as a cube, on a canvas.
const Cubes = (() => {
  const DEPTH = 0.42
  /** A power under 1 keeps small values in sight. */
  const CONTRAST = 0.6

  /** @param {Cube} cube @returns {number[][][]} By face, row and column. */
  const valuesOf = ({ faces, unit }) => {
    const values = Shapes.unpacked(faces)
    const n = Math.sqrt(values.length / 3)
    const row = (/** @type {number} */ at) => Array.from(values.subarray(at * n, (at + 1) * n), (value) => value * unit)
    return [0, 1, 2].map((face) => Array.from({ length: n }, (_, at) => row(face * n + at)))
  }

  /** @param {number[][]} face @param {Cube} cube @param {Look} look */
  const shaded = (face, { full, tone }, look) => {
    const canvas = new OffscreenCanvas(face.length, face.length)
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }))
    for (const [row, values] of face.entries()) {
      for (const [column, value] of values.entries()) {
        pen.fillStyle = look.colour(value < 0 ? "negative" : tone)
        pen.globalAlpha = Math.min(1, Math.abs(value) / full) ** CONTRAST
        pen.fillRect(column, row, 1, 1)
      }
    }
    return canvas
  }

  /** The front face is the first two modes, and the third runs into the page. Vectors lie along their modes' edges.
   * @param {HTMLElement} node @param {Cube} cube @param {Look} look */
  const paint = (node, cube, look) => {
    const canvas = node.querySelector("canvas") ?? node.appendChild(document.createElement("canvas"))
    const [width, height, ratio] = [node.clientWidth, node.clientHeight, devicePixelRatio]
    Object.assign(canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) })
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"))
    const frame = (matrix = [1, 0, 0, 1, 0, 0]) => pen.setTransform(new DOMMatrix(matrix.map((entry) => entry * ratio)))
    const margin = node.closest(".with-edges") ? 0.36 : 0
    const side = (Math.min(width, height) - 4) / (1 + DEPTH + margin)
    const [x, y, deep] = [
      (width - side * (1 + DEPTH - margin)) / 2,
      (height - side * (1 - DEPTH + margin)) / 2,
      DEPTH * side,
    ]
    const faces = [
      [side, 0, 0, side, x, y],
      [deep, -deep, side, 0, x, y],
      [deep, -deep, 0, side, x + side, y],
    ]
    for (const [face, values] of valuesOf(cube).entries()) {
      frame(faces[face])
      Object.assign(pen, { fillStyle: look.colour(face ? "neutral" : "card"), imageSmoothingEnabled: false }).fillRect(
        0,
        0,
        1,
        1,
      )
      pen.drawImage(shaded(values, cube, look), 0, 0, 1, 1)
      pen.beginPath()
      pen.rect(0, 0, 1, 1)
      frame()
      Object.assign(pen, { strokeStyle: look.colour("grey"), lineWidth: 1, lineJoin: "round" }).stroke()
    }
    const [reach, gap] = [1.35 * margin * side, 0.03 * side]
    /** @type {((along: number, out: number) => [number, number])[]} */
    const edges = [
      (along, out) => [x - gap - out * reach, y + along * side],
      (along, out) => [x + along * side, y + side + gap + out * reach],
      (along, out) => [x + side + along * deep, y + side - along * deep + 2 * gap + out * reach],
    ]
    for (const [mode, [truth, fitted]] of cube.edges.entries()) {
      const n = truth.length
      const places = Shapes.through(truth.map((_, at) => (at + 0.5) / n))
      const trace = (/** @type {number[]} */ vector) =>
        Shapes.through(vector).forEach((value, at) => pen.lineTo(...edges[mode](places[at], value)))
      pen.beginPath()
      pen.moveTo(...edges[mode](0.5 / n, 0))
      trace(truth)
      pen.lineTo(...edges[mode](1 - 0.5 / n, 0))
      Object.assign(pen, { fillStyle: look.colour(cube.tone), globalAlpha: 0.28 }).fill()
      pen.beginPath()
      trace(fitted)
      Object.assign(pen, { strokeStyle: look.colour(cube.tone), globalAlpha: 1, lineWidth: 2 }).stroke()
      Object.assign(pen, {
        fillStyle: look.colour("ink"),
        font: `italic ${look.size}px serif`,
        textAlign: "center",
        textBaseline: "middle",
      })
      pen.fillText("abc"[mode], ...edges[mode](truth[1] > truth[n - 2] ? 0.88 : 0.1, 0.5))
    }
  }

  return { valuesOf, paint }
})()
