const SVG = new Set(["svg", "g", "path", "line", "polyline", "circle", "rect", "text"]);

/** Builds an element. Strings among the children stay text, whatever a bot is called. */
export function element(tag, attributes = {}, ...children) {
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
