export function render({ model }) {
  model.on("msg:custom", (text) => Swampwatch.receive(JSON.parse(text)))
  Swampwatch.connect((message) => model.send_msg(JSON.stringify(message)))
  const live = Bokeh.documents.find((doc) => doc.roots().some((root) => root.type.includes("ReactiveESM")))
  live.on_event("connection_lost", Swampwatch.lose)
}
