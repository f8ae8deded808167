/* A <line-chart>'s legend, of real buttons. */
import { element } from "../player/elements.js";

const DASHES = ["", "7,5", "1,5", "9,5,1,5"];

export function createLegend(chart) {
  const node = element("div", { class: "chart-legend", role: "group", "aria-label": "Lines to show" });
  let buttons = new Map();
  let described;
  node.onpointerleave = () => chart.pickOut(null);

  function button({ key, name, hue }, earlier) {
    // Bots of like colour differ in their dashes.
    const alike = earlier.filter((other) => 180 - Math.abs(Math.abs(other.hue - hue) - 180) < 25);
    const dashes = DASHES[alike.length % DASHES.length];
    const stroke = element("line", { x1: 1.5, x2: 18.5, y1: 3, y2: 3, "stroke-dasharray": dashes || "none" });
    const sample = element("svg", { viewBox: "0 0 20 6", "aria-hidden": "true" }, stroke);
    const label = element("span", { class: "truncate" }, name);
    const made = element("button", { type: "button", class: `hue-${hue}`, title: name, "data-dashes": dashes }, sample, label);
    made.onclick = () => chart.choose(chart.shown.includes(key) ? chart.shown.filter((one) => one !== key) : [...chart.shown, key]);
    made.onpointerenter = (event) => event.pointerType === "mouse" && chart.pickOut(key);
    return made;
  }

  const all = element("button", { type: "button" }, "All");
  all.onclick = () => chart.choose([...buttons.keys()]);
  const none = element("button", { type: "button" }, "None");
  none.onclick = () => chart.choose([]);

  /** Buttons keep their places once made, in the order of their names, so that none moves under the pointer. */
  function show(lines, shown) {
    const sorted = lines.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }) || a.key.localeCompare(b.key));
    const description = JSON.stringify(sorted.map(({ key, name, hue }) => [key, name, hue]));
    if (description !== described) {
      described = description;
      const focused = [...buttons].find(([, each]) => each === document.activeElement)?.[0];
      buttons = new Map(sorted.map((line, at) => [line.key, button(line, sorted.slice(0, at))]));
      node.replaceChildren(...(lines.length > 2 ? [all, none] : []), ...buttons.values());
      buttons.get(focused)?.focus({ preventScroll: true });
    }
    for (const [key, each] of buttons) each.ariaPressed = shown.includes(key);
  }

  return { node, show, dashesOf: (key) => buttons.get(key).dataset.dashes };
}
