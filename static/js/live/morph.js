/*
 * Makes an element's children look like new ones while keeping the nodes that stay, and with them focus,
 * selection, scrolling and whatever was typed. Attributes that steer it:
 *
 *   data-key      identifies a child among its siblings, such as a table's row
 *   data-steady   its children glide to new places, but never while the pointer is over them
 *   data-layout   names the order of its columns; a change of it waits until the pointer has gone
 *   data-keep     a script owns its children, so only its attributes are updated
 */
const STILL = matchMedia("(prefers-reduced-motion: reduce)");
const MOUSE = matchMedia("(hover: hover)");
const held = new WeakMap();

const keyOf = (node) => node.dataset?.key ?? node.getAttribute?.("id");

function update(node, wanted) {
  if (node.dataset?.layout && postponed(node, wanted)) return;
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  const kept = node.hasAttribute("data-keep");
  const opened = (name) => name === "open" && node.matches("details, dialog");
  for (const { name } of [...node.attributes]) {
    if (!wanted.hasAttribute(name) && !kept && !opened(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value && !opened(name)) node.setAttribute(name, value);
  }
  if (kept) return;
  if (node.hasAttribute("data-steady")) steady(node, wanted);
  else morph(node, wanted);
}

function postponed(table, wanted) {
  const wait = table.dataset.layout !== wanted.dataset.layout && MOUSE.matches && table.matches(":hover");
  if (wait && !held.has(table)) {
    table.addEventListener("pointerleave", () => held.has(table) && update(table, held.get(table)), { once: true });
  }
  if (wait) held.set(table, wanted);
  else held.delete(table);
  table.toggleAttribute("data-held", wait);
  return wait;
}

export function morph(parent, wanted) {
  const keyed = new Map([...parent.children].filter(keyOf).map((child) => [keyOf(child), child]));
  const plain = [...parent.childNodes].filter((child) => !keyOf(child));
  const children = [...wanted.childNodes].map((child) => {
    const key = keyOf(child);
    const at = key ? -1 : plain.findIndex((old) => old.nodeName === child.nodeName);
    const old = key ? keyed.get(key) : at >= 0 && plain.splice(at, 1)[0];
    keyed.delete(key);
    if (old?.nodeName !== child.nodeName) return child;
    update(old, child);
    return old;
  });

  const staying = new Set(children);
  for (const child of [...parent.childNodes]) if (!staying.has(child)) child.remove();
  const focused = document.activeElement;
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
  // Moving a node drops its focus.
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

function steady(list, wanted) {
  const order = (parent) => [...parent.children].map(keyOf).join();
  if (order(list) === order(wanted)) {
    list.removeAttribute("data-held");
    held.delete(list);
    morph(list, wanted);
  } else if (MOUSE.matches && list.matches(":hover")) {
    hold(list, wanted);
  } else {
    glide(list, wanted);
  }
}

/** Brings each row's figures up to date where it stands, and leaves the new order until the pointer goes. */
function hold(list, wanted) {
  const rows = new Map([...wanted.children].map((row) => [keyOf(row), row]));
  for (const row of list.children) if (rows.has(keyOf(row))) update(row, rows.get(keyOf(row)).cloneNode(true));
  if (!held.has(list)) list.addEventListener("pointerleave", () => held.has(list) && glide(list, held.get(list)), { once: true });
  held.set(list, wanted);
  list.setAttribute("data-held", "");
}

function glide(list, wanted) {
  held.delete(list);
  list.removeAttribute("data-held");
  const before = new Map([...list.children].map((row) => [row, row.offsetTop]));
  morph(list, wanted);
  if (STILL.matches) return;
  for (const [row, top] of [...list.children].map((row) => [row, row.offsetTop])) {
    const moved = before.get(row) - top;
    if (!before.has(row)) row.animate({ opacity: [0, 1] }, 300);
    else if (moved) row.animate({ transform: [`translateY(${moved}px)`, "none"] }, { duration: 300, easing: "ease-out" });
  }
}
