// Opens every fold of the page, and returns a line for each thing that a reader could not see whole.
const faults = [];
const width = document.documentElement.clientWidth;
const quoted = (node) => `"${node.textContent.trim().replace(/\s+/g, " ").slice(0, 60)}"`;
const isOutside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;

for (const fold of document.querySelectorAll("details")) fold.open = true;

for (const element of document.querySelectorAll("body, body *")) {
  const overflows = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
  // On a phone a picture spreads into the padding of its card.
  if (overflows && !element.matches("figure")) faults.push(`too wide for its ${element.localName}: ${quoted(element)}`);
  if (isOutside(element.getBoundingClientRect(), { left: 0, right: width })) faults.push(`off the page: ${quoted(element)}`);
}

const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
const range = document.createRange();
while (texts.nextNode()) {
  for (const word of texts.currentNode.data.matchAll(/\p{L}{2,}|\d[\d.,]*\d/gu)) {
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    const lines = new Set([...range.getClientRects()].filter((box) => box.width > 1).map((box) => Math.round(box.top)));
    if (lines.size > 1) faults.push(`cut mid-word: "${word[0]}" in ${quoted(texts.currentNode.parentNode)}`);
  }
}

// A figure's words are set in the browser's own fonts, so each figure is laid out here to measure them.
for (const image of document.images) {
  if (!image.naturalWidth) faults.push(`not drawn: ${image.alt}`);
  const holder = document.body.appendChild(document.createElement("div"));
  holder.innerHTML = new TextDecoder().decode(Uint8Array.from(atob(image.src.split(",")[1]), (c) => c.charCodeAt(0)));
  const frame = holder.firstElementChild.getBoundingClientRect();
  for (const text of holder.querySelectorAll("text")) {
    const box = text.getBoundingClientRect();
    const isCut = isOutside(box, frame) || box.top < frame.top - 1 || box.bottom > frame.bottom + 1;
    if (isCut && text.textContent.trim()) faults.push(`off its figure: ${quoted(text)}`);
  }
  holder.remove();
}
return faults;
