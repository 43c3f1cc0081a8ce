// Returns the words of the text in view, and the number of controls. The ticks and labels of charts are not counted.
() => {
  const isInView = (node) => node.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && node.getBoundingClientRect().top < innerHeight
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), words = []
  while (texts.nextNode()) {
    const holder = texts.currentNode.parentElement.closest(":not(.contents)")
    if (!holder.closest("svg") && isInView(holder)) words.push(...texts.currentNode.data.match(/\S*[\p{L}\p{N}]\S*/gu) ?? [])
  }
  const controls = [...document.querySelectorAll("a[href], button, input, select, summary")]
  return [words, controls.filter((node) => isInView(node.type === "radio" ? node.parentElement : node)).length]
}
