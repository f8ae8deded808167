/*
 * <line-chart chart="…" plotly="…">: the lines that dashboard/charts.py describes, with a legend of real buttons.
 * Chosen lines are drawn in colour and the others faintly; the choice is kept in the address as #show=a,b.
 */
import { botColour, colour } from "./colours.js";
import { element } from "./player/elements.js";

const SHOWN_AT_FIRST = 8;
const REDRAW_MS = 1000;
const RETRY_MS = 3000;
const MAX_RETRY_MS = 60_000;
const DASHES = ["", "7,3", "2,3", "8,3,2,3"];

let plotly;

/** Plotly is megabytes of script, so it is fetched only when a chart comes into view. */
function loadPlotly(address) {
  // The site's policy forbids injected styles. Plotly has a switch for its own, but none for those of its map library.
  const { head } = document;
  const id = "plotly.js-style-global";
  if (!document.getElementById(id)) head.append(element("meta", { id, class: "no-inline-styles" }));
  head.appendChild = (node) => (node.nodeName === "STYLE" || head.append(node), node);
  const script = Object.assign(document.createElement("script"), { src: address });
  return new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    head.append(script);
  }).then(() => {
    delete head.appendChild;
    if (window.Plotly) return;
    script.remove();
    plotly = null;
  });
}

// Plotly reads a little HTML in its labels.
const plain = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`).replaceAll("%{", "%&#123;");

class LineChart extends HTMLElement {
  static observedAttributes = ["chart"];
  plot = element("div", { class: "chart-plot", role: "img" });
  legend = element("div", { class: "chart-legend", role: "group", "aria-label": "Lines to show" });
  problem = element("p", { class: "notice warn", role: "status", hidden: "" }, "The chart could not be downloaded. Trying again…");
  failures = 0;
  buttons = new Map();
  redraw = () => this.draw();

  connectedCallback() {
    this.chosen = new URLSearchParams(location.hash.slice(1)).get("show")?.split(",");
    this.replaceChildren(this.problem, this.plot, this.legend);
    this.legend.onpointerleave = () => this.point(null);
    addEventListener("themechange", this.redraw);
    this.sizes = new ResizeObserver(this.redraw);
    this.sizes.observe(this.plot);
    this.visibilityObserver = new IntersectionObserver((changes) => {
      this.inView = changes.at(-1).isIntersecting;
      if (this.inView) this.load();
      else this.draw();
    }, { rootMargin: "300px" });
    this.visibilityObserver.observe(this);
  }

  async load() {
    await (plotly ??= loadPlotly(this.getAttribute("plotly")));
    clearTimeout(this.retry);
    this.problem.hidden = Boolean(window.Plotly);
    if (!window.Plotly && this.isConnected) {
      this.retry = setTimeout(() => this.load(), Math.min(RETRY_MS * 2 ** this.failures++, MAX_RETRY_MS));
    }
    this.draw();
  }

  disconnectedCallback() {
    clearTimeout(this.retry);
    removeEventListener("themechange", this.redraw);
    this.sizes.disconnect();
    this.visibilityObserver.disconnect();
    window.Plotly?.purge(this.plot);
  }

  attributeChangedCallback() {
    this.chart = JSON.parse(this.getAttribute("chart"));
    this.plot.ariaLabel = `${this.chart.up} by ${this.chart.across.toLowerCase()}`;
    this.due ??= setTimeout(() => {
      this.due = null;
      this.draw();
    }, REDRAW_MS);
  }

  get shown() {
    return this.chosen ?? this.chart.lines.slice(0, SHOWN_AT_FIRST).map((line) => line.key);
  }

  choose(keys) {
    this.chosen = keys;
    this.pointed = null;
    history.replaceState(null, "", `#show=${keys.map(encodeURIComponent).join(",")}`);
    this.draw();
  }

  /** Goes to the games behind a point, where the page has said how to find them. */
  open(key, at) {
    const games = this.getAttribute("games");
    if (!games || !matchMedia("(hover: hover)").matches) return;
    const address = new URL(games, location.href);
    const { x } = this.chart;
    const from = at ? x[at - 1] + 1 : address.searchParams.get("from") || 1;
    for (const [name, value] of Object.entries({ bot: key, from, to: x[at] })) address.searchParams.set(name, value);
    location.assign(address);
  }

  point(key) {
    this.pointed = key;
    this.draw();
  }

  /** Buttons keep their places once made, in the order of their names, so that none moves under the pointer. */
  drawLegend() {
    const { lines } = this.chart;
    if (lines.length !== this.buttons.size || lines.some((line) => !this.buttons.has(line.key))) {
      const sorted = lines.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
      this.buttons = new Map(sorted.map((line, at) => [line.key, this.button(line, sorted.slice(0, at))]));
      const all = element("button", { type: "button" }, "All");
      all.onclick = () => this.choose([...this.buttons.keys()]);
      const none = element("button", { type: "button" }, "None");
      none.onclick = () => this.choose([]);
      this.legend.replaceChildren(...(lines.length > 2 ? [all, none] : []), ...this.buttons.values());
    }
    for (const [key, button] of this.buttons) button.ariaPressed = this.shown.includes(key);
  }

  button({ key, name, hue }, earlier) {
    // Bots of like colour differ in their dashes.
    const alike = earlier.filter((other) => 180 - Math.abs(Math.abs(other.hue - hue) - 180) < 25);
    const dashes = DASHES[alike.length % DASHES.length];
    const stroke = element("line", { x2: 18, y1: 3, y2: 3, "stroke-dasharray": dashes || "none" });
    const sample = element("svg", { viewBox: "0 0 18 6", "aria-hidden": "true" }, stroke);
    const label = element("span", { class: "truncate" }, name);
    const button = element("button", { type: "button", class: `hue-${hue}`, title: name, "data-dashes": dashes }, sample, label);
    button.onclick = () => this.choose(this.shown.includes(key) ? this.shown.filter((one) => one !== key) : [...this.shown, key]);
    button.onpointerenter = (event) => event.pointerType === "mouse" && this.point(key);
    return button;
  }

  draw() {
    if (!this.isConnected) return;
    this.drawLegend();
    if (!this.inView || !window.Plotly) return;
    const { x, lines, across, up, percent } = this.chart;
    const [text, muted, rule, surface] = ["--text", "--muted", "--line", "--surface"].map((token) => colour(token));
    const { fontFamily: family, fontSize } = getComputedStyle(this);
    const traces = lines.map(({ key, name, hue, y }) => {
      const lit = key === this.pointed || this.shown.includes(key);
      const dashes = this.buttons.get(key).dataset.dashes.replace(/\d+/g, "$&px") || "solid";
      return {
        x, y, key, lit, name: plain(name), connectgaps: true,
        mode: lit && y.filter((value) => value !== null).length < 13 ? "lines+markers" : "lines",
        line: lit ? { color: botColour(hue), width: key === this.pointed ? 3.5 : 2.2, dash: dashes } : { color: muted, width: 1 },
        opacity: lit ? (this.pointed && key !== this.pointed ? 0.45 : 1) : 0.18,
        hovertemplate: `<b>${plain(name)}</b><br>${across} %{x}: %{y}${percent ? "%" : ""}<extra></extra>`,
      };
    });
    const axis = { fixedrange: true, gridcolor: rule, zeroline: false, ticklabelstandoff: 4, automargin: true };
    const layout = {
      width: this.plot.clientWidth, height: this.plot.clientHeight, margin: { t: 8, r: 12, b: 40, l: 44 },
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", font: { family, color: muted, size: 0.78 * parseFloat(fontSize) },
      showlegend: false, dragmode: false, hovermode: "closest",
      hoverlabel: { bgcolor: surface, bordercolor: muted, font: { family, color: text } },
      xaxis: { ...axis, showgrid: false, title: { text: across, standoff: 6 }, ...(x.at(-1) - x[0] < 8 && { tickvals: x }) },
      yaxis: { ...axis, ...(percent ? { range: [-3, 103], dtick: 25, ticksuffix: "%" } : { title: { text: up } }) },
    };
    const first = !this.plot.on;
    Plotly.react(this.plot, traces.sort((a, b) => a.lit - b.lit), layout, { displayModeBar: false });
    if (first) this.plot.on("plotly_click", ({ points: [point] }) => this.open(point.data.key, point.pointIndex));
  }
}

// The chosen lines stay chosen when a filter changes.
document.addEventListener("submit", ({ target }) => target.matches(".filters") && (target.action = location.pathname + location.hash));
document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-keeps-choice] a");
  if (link) link.hash = location.hash;
});

customElements.define("line-chart", LineChart);
