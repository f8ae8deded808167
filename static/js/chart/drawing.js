/* Draws a chart as SVG. Its colours are all in css/charts.css, so a change of theme needs no script. */
import { element } from "../player/elements.js";
import { around, clamp, nearest, scale, spread, ticks } from "./scales.js";

const MAX_MARKED_POINTS = 12;
const MAX_NAME_LENGTH = 14;
const MAX_TIP_ROWS = 8;
const DOT = 5;

const figure = (value) => (value + 0).toLocaleString("en-GB", { maximumFractionDigits: 2 }).replace("-", "−");
const short = (name) => ([...name].length > MAX_NAME_LENGTH ? `${[...name].slice(0, MAX_NAME_LENGTH - 1).join("")}…` : name);

/** Where everything goes. `lines` have `lit` and `dashes` added, and `zoom` is a range of x or null. */
export function layOut(box, { x, across, up, percent }, lines, zoom) {
  const { clientWidth: width, clientHeight: height } = box;
  const em = parseFloat(getComputedStyle(box).fontSize);
  const xRange = zoom ?? [x[0], x.at(-1)];
  const seen = [...x.keys()].filter((at) => x[at] >= xRange[0] && x[at] <= xRange[1]);
  const lit = lines.filter((line) => line.lit);
  const values = (zoom && lit.length ? lit : lines).flatMap(({ y }) => seen.map((at) => y[at])).filter(Number.isFinite);
  const wholePercent = percent && !zoom;
  const yRange = wholePercent ? [-2, 102] : around(values);
  const top = 2.4 * em;
  const bottom = height - 3.2 * em;
  const yTicks = wholePercent ? [0, 25, 50, 75, 100] : ticks(yRange, (bottom - top) / (2.8 * em));
  const say = (value) => figure(value) + (percent ? "%" : "");
  const left = (0.7 * Math.max(3, ...yTicks.map((tick) => say(tick).length)) + 1) * em;
  const isNamed = width > 42 * em && lit.length > 1 && lit.length * 1.25 * em < bottom - top && lit.length <= 12;
  const right = width - (isNamed ? 0.64 * Math.max(...lit.map(({ name }) => short(name).length)) + 1.6 : 1) * em;
  return {
    x, across, up, percent, lines, seen, say, em, width, height, top, bottom, left, right, xRange, yTicks, isNamed,
    toX: scale(xRange, [left, right]),
    toY: scale(yRange, [bottom, top]),
  };
}

export function picture(layout) {
  const { lines, left, right, top, bottom } = layout;
  const area = { x: left - DOT, y: top - DOT, width: right - left + 2 * DOT, height: bottom - top + 2 * DOT };
  const curves = lines.toSorted((a, b) => a.lit - b.lit).map((line) => curve(layout, line));
  // An inner <svg> cuts off what a zoom leaves outside.
  const inside = element("svg", { ...area, viewBox: Object.values(area).join(" ") }, ...curves);
  const named = layout.isNamed ? names(layout) : [];
  return [...axes(layout), inside, ...named];
}

function axes({ across, up, percent, say, em, height, left, right, bottom, xRange, yTicks, toX, toY }) {
  const label = (x, y, anchor, text, kind = "") => element("text", { x, y, "text-anchor": anchor, class: kind }, text);
  const rule = (y, kind) => element("line", { x1: left, x2: right, y1: y, y2: y, class: kind });
  const shownTicks = yTicks.filter((tick) => !percent || (tick >= 0 && tick <= 100));
  return [
    ...shownTicks.map((tick) => rule(toY(tick), percent && tick === 50 ? "chart-rule even" : "chart-rule")),
    ...shownTicks.map((tick) => label(left - 0.8 * em, toY(tick), "end", say(tick))),
    ...ticks(xRange, (right - left) / (3.8 * em), 1).map((tick) => label(toX(tick), bottom + 1.1 * em, "middle", figure(tick))),
    label(0, 0.9 * em, "start", up, "chart-title"),
    label((left + right) / 2, height - 0.7 * em, "middle", across, "chart-title"),
  ];
}

function curve({ x, seen, toX, toY }, { key, hue, y, lit, dashes }) {
  const place = (at) => [toX(x[at]).toFixed(1), toY(y[at]).toFixed(1)];
  const known = (at) => Number.isFinite(y[at]);
  const d = [...x.keys()].filter(known).map((at, count) => `${count ? "L" : "M"}${place(at)}`).join("");
  const points = lit ? seen.filter(known) : [];
  const marked = points.length <= MAX_MARKED_POINTS ? points : points.slice(-1);
  const dots = marked.map(place).map(([cx, cy]) => element("circle", { cx, cy, r: 3.5 }));
  const path = element("path", { d, "stroke-dasharray": (lit && dashes) || "none" });
  return element("g", { class: `chart-line hue-${hue}${lit ? " lit" : ""}`, "data-line": key }, path, ...dots);
}

/** Each lit line's name, beside its end. */
function names({ lines, seen, em, right, top, bottom, toY }) {
  const ends = lines
    .filter((line) => line.lit)
    .map((line) => ({ line, y: toY(seen.map((at) => line.y[at]).findLast(Number.isFinite)) }))
    .filter(({ y }) => Number.isFinite(y))
    .sort((a, b) => a.y - b.y);
  const places = spread(ends.map(({ y }) => y), 1.25 * em, top, bottom);
  return ends.map(({ line }, at) =>
    element("text", { x: right + 0.9 * em, y: places[at], class: `chart-name hue-${line.hue}`, "data-line": line.key }, short(line.name)));
}

/** The lines that have a value at index `at`, highest first. */
export function linesAt({ lines }, at) {
  return lines.filter(({ y }) => Number.isFinite(y[at])).sort((a, b) => b.y[at] - a.y[at]);
}

/** The point nearest to a pixel. A faint line counts only from close by, and never against a lit one as close. */
export function pointNear(layout, pixelX, pixelY) {
  const { x, seen, toX, toY, em } = layout;
  const filled = seen.filter((at) => layout.lines.some(({ y }) => Number.isFinite(y[at])));
  const at = nearest(filled, (each) => Math.abs(toX(x[each]) - pixelX));
  const gap = (line) => Math.abs(toY(line.y[at]) - pixelY);
  const line = nearest(linesAt(layout, at), (each) => (each.lit ? gap(each) : em + 4 * gap(each)));
  return line && { x: x[at], key: line.key };
}

/** The upright rule through a point, and a dot on each line that it crosses. */
export function crosshair(layout, at, key) {
  const { x, toX, toY, top, bottom } = layout;
  const cx = toX(x[at]);
  const dots = linesAt(layout, at)
    .filter((line) => line.lit || line.key === key)
    .sort((a, b) => (a.key === key) - (b.key === key))
    .map((line) => element("circle", { cx, cy: toY(line.y[at]), r: line.key === key ? 5.5 : 3.5, class: `hue-${line.hue}` }));
  return [element("line", { x1: cx, x2: cx, y1: top, y2: bottom }), ...dots];
}

/** Fills the tip with the figures of a point and of its neighbours above and below, and puts it beside the point. */
export function showTip(tip, layout, at, key) {
  const { x, across, percent, toX, toY, em, width, top, bottom } = layout;
  const say = (value) => (percent ? `${value.toFixed(1)}%` : figure(value));
  const listed = linesAt(layout, at).filter((line) => line.lit || line.key === key);
  const place = listed.findIndex((line) => line.key === key);
  const first = clamp(place - MAX_TIP_ROWS / 2, 0, Math.max(listed.length - MAX_TIP_ROWS, 0));
  const rows = listed.slice(first, first + MAX_TIP_ROWS).map((line) => {
    const name = element("span", { class: "truncate" }, line.name);
    return element("div", { class: `hue-${line.hue}${line.key === key ? " pointed" : ""}` }, name, element("span", {}, say(line.y[at])));
  });
  const heading = `${across} ${figure(x[at])}`;
  tip.replaceChildren(element("strong", {}, heading), ...rows);
  const beside = toX(x[at]) > width / 2 ? toX(x[at]) - em - tip.offsetWidth : toX(x[at]) + em;
  const level = toY(listed[place].y[at]) - tip.offsetHeight / 2;
  tip.style.left = `${clamp(beside, 0, width - tip.offsetWidth)}px`;
  tip.style.top = `${clamp(level, top, bottom - tip.offsetHeight)}px`;
  return `${heading}: ${listed[place].name}, ${say(listed[place].y[at])}`;
}
