/*
 * <line-chart chart="…">: the lines that dashboard/charts.py describes. Chosen lines are drawn in colour and the others
 * faintly. The choice and the zoom outlast new data, and are kept in the address as #show=a,b&zoom=10,20.
 */
import { crosshair, layOut, picture, showTip } from "./chart/drawing.js";
import { listen } from "./chart/gestures.js";
import { createLegend } from "./chart/legend.js";
import { clamp, within } from "./chart/scales.js";
import { element } from "./player/elements.js";

const SHOWN_AT_FIRST = 8;
const REMEMBER_MS = 200; // Browsers limit how often the address may change.
const KEYS = "Arrow keys move between points and lines. Plus and minus zoom, and 0 shows everything.";

function tool(label, content, action) {
  const button = element("button", { type: "button", "aria-label": label, title: label }, content);
  button.onclick = action;
  return button;
}

const icon = (d) => element("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, element("path", { d }));

class LineChart extends HTMLElement {
  static observedAttributes = ["chart"];
  /** The range of x in view, or null for all. */
  zoom = null;
  /** The point that the tip is about, as { x, key }. */
  cursor = null;

  #picture = element("svg", { "aria-hidden": "true" });
  #crosshair = element("svg", { class: "chart-crosshair", "aria-hidden": "true" });
  #selection = element("div", { class: "chart-selection", hidden: "" });
  #tip = element("div", { class: "chart-tip", "aria-hidden": "true", hidden: "" });
  #spoken = element("span", { class: "visually-hidden", "aria-live": "polite" });
  #plot = element("div", { class: "chart-plot", role: "application", "aria-roledescription": "chart", tabindex: 0 });
  #reset = tool("Reset zoom", "Reset", () => this.zoomTo(null));
  #zoomOut = tool("Zoom out", icon("M6 12h12"), () => this.zoomBy(2));
  #zoomIn = tool("Zoom in", icon("M6 12h12M12 6v12"), () => this.zoomBy(0.5));
  #tools = element("div", { class: "chart-tools" }, this.#reset, this.#zoomOut, this.#zoomIn);
  #legend = createLegend(this);
  #sizes = new ResizeObserver(() => this.#draw());

  constructor() {
    super();
    this.#plot.append(this.#picture, this.#crosshair, this.#selection, this.#tip, this.#spoken);
    listen(this, this.#plot);
  }

  connectedCallback() {
    const remembered = new URLSearchParams(location.hash.slice(1));
    this.chosen = remembered.get("show")?.split(",");
    const zoom = remembered.get("zoom")?.split(",").map(Number);
    if (zoom?.length === 2) this.zoom = this.#allowed(zoom);
    this.replaceChildren(this.#plot, this.#tools, this.#legend.node);
    this.#sizes.observe(this.#plot);
    this.#draw();
  }

  disconnectedCallback() {
    clearTimeout(this.remembering);
    this.#sizes.disconnect();
  }

  attributeChangedCallback() {
    this.chart = JSON.parse(this.getAttribute("chart"));
    this.#plot.ariaLabel = `${this.chart.up} by ${this.chart.across.toLowerCase()}. ${KEYS}`;
    this.zoom &&= this.#allowed(this.zoom);
    this.#draw();
  }

  get shown() {
    const own = document.querySelector("[data-own-row]")?.dataset.ownRow;
    return this.chosen ?? this.chart.lines.map((line) => line.key).filter((key, at) => at < SHOWN_AT_FIRST || key === own);
  }

  choose(keys) {
    this.chosen = keys;
    this.picked = null;
    this.#remember();
    this.#draw();
  }

  /** A line stands out while the pointer is on its button. */
  pickOut(key) {
    this.picked = key;
    this.#drawCursor();
  }

  pointAt(cursor, { aloud = false } = {}) {
    this.cursor = cursor;
    const words = this.#drawCursor();
    if (aloud) this.#spoken.textContent = words;
  }

  /** Shades what is being dragged over, between two pixels. */
  select(ends) {
    this.#selection.hidden = !ends;
    if (!ends) return;
    const { left, right, top, bottom } = this.layout;
    const [from, to] = ends.map((end) => clamp(end, left, right)).sort((a, b) => a - b);
    Object.assign(this.#selection.style, { left: `${from}px`, width: `${to - from}px`, top: `${top}px`, height: `${bottom - top}px` });
  }

  zoomTo(range) {
    this.zoom = range && this.#allowed(range);
    clearTimeout(this.remembering);
    this.remembering = setTimeout(() => this.#remember(), REMEMBER_MS);
    this.#draw();
  }

  /** Unless a point is chosen, the first zoom is to the latest results. */
  zoomBy(factor, fixed = this.cursor?.x) {
    const [low, high] = this.layout.xRange;
    fixed ??= high >= this.chart.x.at(-1) ? high : (low + high) / 2;
    const scaled = Math.max(factor, this.#narrowest / (high - low));
    this.zoomTo([low, high].map((end) => fixed + (end - fixed) * scaled));
  }

  panBy(distance) {
    this.zoomTo(this.zoom.map((end) => end + distance));
  }

  /** Goes to the games behind the chosen point, where the page has said how to find them. */
  openGames() {
    const games = this.getAttribute("games");
    const { x } = this.chart;
    const at = x.indexOf(this.cursor?.x);
    if (!games || at < 0) return;
    const address = new URL(games, location.href);
    const from = at ? x[at - 1] + 1 : address.searchParams.get("from") || 1;
    for (const [name, value] of Object.entries({ bot: this.cursor.key, from, to: x[at] })) address.searchParams.set(name, value);
    location.assign(address);
  }

  /** Two steps of x. */
  get #narrowest() {
    const { x } = this.chart;
    return (2 * (x.at(-1) - x[0])) / Math.max(x.length - 1, 1);
  }

  #allowed(range) {
    const { x } = this.chart;
    // Rounded, so that a point at the very edge is not lost to a tiny error.
    return within(range, [x[0], x.at(-1)], this.#narrowest)?.map((end) => Number(end.toFixed(3))) ?? null;
  }

  #remember() {
    const parts = [];
    if (this.chosen) parts.push(`show=${this.chosen.map(encodeURIComponent).join(",")}`);
    if (this.zoom) parts.push(`zoom=${this.zoom}`);
    history.replaceState(null, "", parts.length ? `#${parts.join("&")}` : location.pathname + location.search);
  }

  #draw() {
    if (!this.#plot.isConnected) return;
    const { shown, chart } = this;
    this.#legend.show(chart.lines, shown);
    if (!this.#plot.clientHeight || !this.#plot.clientWidth) return;
    const lines = chart.lines.map((line) => ({ ...line, lit: shown.includes(line.key), dashes: this.#legend.dashesOf(line.key) }));
    this.layout = layOut(this.#plot, chart, lines, this.zoom);
    this.#picture.replaceChildren(...picture(this.layout));
    const [low, high] = this.layout.xRange;
    this.#tools.hidden = chart.x.length < 4;
    this.#zoomIn.ariaDisabled = high - low <= this.#narrowest + 0.01;
    this.#zoomOut.ariaDisabled = this.#reset.ariaDisabled = !this.zoom;
    this.#drawCursor();
  }

  /** Returns what the tip says, in words. */
  #drawCursor() {
    if (!this.layout) return "";
    const { x, seen, lines } = this.layout;
    const at = x.indexOf(this.cursor?.x);
    const line = seen.includes(at) && lines.find(({ key, y }) => key === this.cursor.key && Number.isFinite(y[at]));
    const pointed = this.picked ?? (line ? line.key : null);
    this.#picture.classList.toggle("pointing", pointed !== null);
    for (const part of this.#picture.querySelectorAll("[data-line]")) part.classList.toggle("pointed", part.dataset.line === pointed);
    this.#crosshair.replaceChildren(...(line ? crosshair(this.layout, at, line.key) : []));
    this.#tip.hidden = !line;
    return line ? showTip(this.#tip, this.layout, at, line.key) : "";
  }
}

// The chosen lines stay chosen when a filter changes.
document.addEventListener("submit", ({ target }) => target.matches(".filters") && (target.action = location.pathname + location.hash));
document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-keeps-choice] a");
  if (link) link.hash = location.hash;
});

customElements.define("line-chart", LineChart);
