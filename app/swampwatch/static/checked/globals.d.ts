// What the scripts of this folder take from Python, from Bokeh and from the other scripts.

/** BokehJS ships its types only through npm, and the page takes it from Python. */
declare var Bokeh: any

type Value = number | string | null

/** As `figure/marks.py` describes it. Defaults are left out. */
type Mark = {
  kind: "line" | "guide" | "dots" | "area" | "bars" | "label" | "image"
  x: Value[]
  y: Value[]
  tone?: string
  name?: string
  tag?: string
  timed?: boolean
  dodge?: [number, number]
  along?: string
  cursor?: boolean
  texts?: string[]
  sets?: Record<string, Value>[]
  setting?: string
  width?: "thin" | "normal" | "thick" | "band"
  dashed?: boolean
  faint?: boolean
  shape?: string
  size?: "tiny" | "small" | "normal" | "large"
  hollow?: boolean
  counted?: boolean
  at_edge?: boolean
  smooth?: boolean
  text?: string
  side?: string
  values?: (number | null)[][]
  limit?: number
  names?: (string[] | null)[]
}

/** As `figure/plot.py` describes them. */
type Axis = {
  label: string
  range: number[]
  log?: boolean
  ticks?: "whole" | [number, string?][]
  categories?: Value[]
  shows?: "ticks" | "grid"
  names?: boolean
  percent?: boolean
}
type Plot = { x: Axis; y: Axis; marks: Mark[]; setting?: string }
type Cube = { faces: string; unit: number; full: number; tone: string; edges: number[][][] }

/** As `figure/reel.py` describes them. Owners and statuses have a list of frames for each term or substance. */
type Changes = { step: number; changes: number[][] }
type Reel = {
  sweeps: number[]
  truth: number[][]
  names: string[]
  magnified: number | null
  lines: Changes
  logHeights: Changes
  owners: number[][]
  statuses: number[][]
  words: string[]
}
type Row = { place: number[]; measured: number[]; reach: number; misses: Changes }

/** As `figure/scene.py` and `figure/steering.py` describe them. */
type Position = {
  value: string
  reading?: string
  caption?: string
  marks?: Record<string, Mark[]>
  panels?: Record<string, Plot | Cube>
  notes?: Record<string, string>
  head?: number
  link?: string
}
type Steered = {
  panel: string
  name: string
  sweeps: number[]
  lengths: number[]
  runs: string
  steps: number
  logs: boolean[]
  captions: string[]
  caption: number[]
  tracks: { panel: string; x: number | null; y: number; mark: Mark; only_last: boolean }[]
  spots: { panel: string; points: string; count: number; mark: Mark }[]
}
type Scene = {
  panels: Record<string, Plot | Cube>
  positions: Position[]
  setting: string
  race?: number
  takes?: number[][]
  reel?: Reel
  steered?: Steered
  valley?: { start: number[]; cap: number; arrived: number }
}

/** A mark at its places along the axes, which on a log axis are logarithms. */
type Shape = { mark: Mark; xs: number[]; ys: number[]; opacity: number; isSolid?: boolean }
/** The ends of both axes as places, and the shapes between them. */
type View = { x: number[]; y: number[]; shapes: Shape[] }
type Box = { left: number; top: number; width: number; height: number; areNamesTurned?: boolean }
type Size = { clientWidth: number; clientHeight: number }
type Tick = { at: number; text: string }
type Look = { size: number; family: string; scale: number; colour(tone: string): string }
/** Pixels from the box's corner. */
type PlacedLabel = Box & { lines: string[]; anchor: number[]; gap: number; shape: Shape }
/** All that a painter needs. Its shapes are only lines, areas, dots and images. */
type Painting = View & { plot: Plot; box: Box; ticks: Tick[][]; labels: PlacedLabel[]; look: Look; size: Size }
type Painter = { paint(painting: Painting): void; image(): Promise<CanvasImageSource> }

/** A page's state, as its link writes it. */
type Values = Record<string, string>
/** As `export/offer.py` describes it. A page's `extras` come beside these. */
type Index = {
  name: string
  defaults: Values
  offered: Record<string, string[]>
  groups: string[][]
  splitBy: string[]
  nearest: Record<string, string[]>
  aside: Record<string, string[]>
  free: string[]
  readings: Record<string, Record<string, [number, string]>>
  grammar: Record<string, { allowed: string; words: Values; bounds?: number[]; isWhole?: boolean; pattern?: string }>
  typing: { refused: string; rewrites: string[][]; units: Record<string, number>; grouped: string }
  resets: { name: string; by: string[]; only: string[] }[]
  addedByOthers: string
  looks: string[]
  behindMore: string[]
  private: string[]
  [extra: string]: any
}
/** As `export/parcels.py` packs it. Each frame is a list of places among the pieces. */
type Table = { pieces: [string, any][]; frames: Record<string, number[]> }
/** As `export/steps.py` describes it. */
type Step = {
  values: Values
  own: { table: string; names: string[] } | null
  readings: Index["readings"]
  moves: Record<string, { go?: string; to: string }>
}
/** What `lookup.js` must know of one page. */
type ExportedPage = {
  always?: Values
  opening?(index: Index, query: Values): Values
  tidy?(values: Values, notices: string[], index: Index): void
  keys?(values: Values, index: Index): Values
  pieces?(values: Values, index: Index, frame: (key: string) => Record<string, any>): Record<string, unknown>
  act?(values: Values, action: string, value: string, index: Index): void
}

declare var Parcels: { index: Index; notices: string[]; open(name: string): Promise<any> }

interface DocumentEventMap {
  "swampwatch:frame": CustomEvent<{ waiting: unknown }>
}

declare class Room {
  constructor(width: number, height: number)
  box(left: number, top: number, width: number, height: number): number
  line(xs: number[], ys: number[]): void
  dot(x: number, y: number, radius: number): void
  place(x: number, y: number, text: string, side: string, font: string, lineHeight: number): Omit<PlacedLabel, "shape">
}

declare var Swampwatch: {
  /** The frame's pieces, by key. */
  shown: Record<string, any>
  painters: Record<string, (piece: any, name: string) => void>
  local: Record<string, (button: HTMLElement) => void>
  starters: (() => void)[]
  Room: typeof Room
  element(id: string): HTMLElement
  send(message: { set?: Record<string, Value>; action?: string }): void
  connect(post: (message: any) => void): void
  receive(pieces: Record<string, unknown>): void
  navigate(link: string): void
  save(blob: Blob, name: string): void
  number(value: number, digits?: number): string
  textWidth(text: string, font: string): number
  withLooks(link: string): string
  isEmbeddedUnasked(control: HTMLElement): boolean
}
