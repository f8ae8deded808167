/* Turns the mouse, fingers and keys into calls of a <line-chart>'s methods. */
import { linesAt, pointNear } from "./drawing.js";
import { clamp } from "./scales.js";

const DRAG_PIXELS = 8;
const MIN_PINCH_PIXELS = 24;

export function listen(chart, plot) {
  const pixel = ({ clientX, clientY }) => {
    const box = plot.getBoundingClientRect();
    return [clientX - box.left, clientY - box.top];
  };
  const hover = (event) => chart.pointAt(pointNear(chart.layout, ...pixel(event)));
  const mouse = mouseGestures(chart, pixel, hover);
  const touch = touchGestures(chart, pixel, hover);
  for (const step of ["down", "move", "up", "cancel", "leave"]) {
    plot.addEventListener(`pointer${step}`, (event) => chart.layout && (event.pointerType === "touch" ? touch : mouse)[step]?.(event));
  }
  // A plain wheel scrolls the page. A trackpad's pinch comes as a wheel with Ctrl.
  plot.addEventListener("wheel", (event) => {
    const { toX } = chart.layout;
    if (event.ctrlKey || event.metaKey) chart.zoomBy(Math.exp(clamp(event.deltaY, -30, 30) / 100), toX.back(pixel(event)[0]));
    else if (chart.zoom && Math.abs(event.deltaX) > Math.abs(event.deltaY)) chart.panBy(toX.back(event.deltaX) - toX.back(0));
    else return;
    event.preventDefault();
  }, { passive: false });
  plot.addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && chart.layout && keys(chart)[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // A replay on the same page takes arrows too.
    action();
  });
  plot.addEventListener("blur", () => chart.pointAt(null));
}

/** Dragging chooses the range to zoom to, or with Shift moves it. A click opens the point's games. */
function mouseGestures(chart, pixel, hover) {
  let drag;
  const end = () => {
    drag = null;
    chart.select(null);
  };
  return {
    down(event) {
      if (event.button) return;
      drag = { from: pixel(event)[0], layout: chart.layout, pans: event.shiftKey };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    move(event) {
      if (!drag) return hover(event);
      const [to] = pixel(event);
      drag.moved ||= Math.abs(to - drag.from) > DRAG_PIXELS;
      if (!drag.moved) return;
      chart.pointAt(null);
      if (drag.pans) pan(chart, drag.layout, drag.from, to);
      else chart.select([drag.from, to]);
    },
    up(event) {
      if (!drag) return;
      const { toX, left, right } = chart.layout;
      const ends = [drag.from, pixel(event)[0]].map((each) => toX.back(clamp(each, left, right)));
      if (!drag.moved) chart.openGames();
      else if (!drag.pans) chart.zoomTo(ends.sort((a, b) => a - b));
      end();
    },
    cancel: end,
    leave: () => chart.pointAt(null),
  };
}

/** A tap shows a point. One finger slides along the curves, or moves a zoomed chart. Two pinch. */
function touchGestures(chart, pixel, hover) {
  const fingers = new Map();
  let start;
  const restart = () => (start = { places: [...fingers.values()], layout: chart.layout });
  const lift = (event) => {
    fingers.delete(event.pointerId);
    restart();
  };
  return {
    down(event) {
      fingers.set(event.pointerId, pixel(event)[0]);
      restart();
      if (fingers.size === 1) hover(event);
      else chart.pointAt(null);
    },
    move(event) {
      if (!fingers.has(event.pointerId)) return;
      fingers.set(event.pointerId, pixel(event)[0]);
      const places = [...fingers.values()];
      if (fingers.size > 1) return pinch(chart, start.layout, start.places, places);
      if (!chart.zoom) return hover(event);
      start.moved ||= Math.abs(places[0] - start.places[0]) > DRAG_PIXELS;
      if (!start.moved) return;
      chart.pointAt(null);
      pan(chart, start.layout, start.places[0], places[0]);
    },
    up: lift,
    cancel(event) {
      lift(event);
      chart.pointAt(null);
    },
  };
}

function pan(chart, { xRange, toX }, from, to) {
  chart.zoomTo(xRange.map((end) => end + toX.back(from) - toX.back(to)));
}

/** What was between the fingers stays between them. */
function pinch(chart, { toX, left, right }, before, now) {
  const middle = ([a, b]) => (a + b) / 2;
  const apart = ([a, b]) => Math.max(Math.abs(a - b), MIN_PINCH_PIXELS);
  chart.zoomTo([left, right].map((edge) => toX.back(middle(before) + ((edge - middle(now)) * apart(before)) / apart(now))));
}

function keys(chart) {
  const { layout, cursor } = chart;
  const { x, seen } = layout;
  const here = cursor ? x.indexOf(cursor.x) : -1;
  const choices = (at) => linesAt(layout, at).filter((line) => line.lit || !layout.lines.some(({ lit }) => lit));
  const filled = [...x.keys()].filter((at) => choices(at).length);

  function go(at, step = 0) {
    const lines = choices(at ?? here);
    const place = lines.findIndex((line) => line.key === cursor?.key);
    const line = lines[place < 0 ? 0 : clamp(place + step, 0, lines.length - 1)];
    if (!line) return;
    const to = x[at ?? here];
    if (chart.zoom && to !== clamp(to, ...chart.zoom)) chart.panBy(to - clamp(to, ...chart.zoom));
    chart.pointAt({ x: to, key: line.key }, { aloud: true });
  }

  const last = filled.findLast((at) => at <= seen.at(-1));
  const zoomIn = () => chart.zoomBy(0.5);
  return {
    ArrowLeft: () => go(here < 0 ? last : filled.findLast((at) => at < here)),
    ArrowRight: () => go(here < 0 ? last : filled.find((at) => at > here)),
    ArrowUp: () => go(here < 0 ? last : here, -1),
    ArrowDown: () => go(here < 0 ? last : here, 1),
    Home: () => go(filled[0]),
    End: () => go(filled.at(-1)),
    "+": zoomIn,
    "=": zoomIn,
    "-": () => chart.zoomBy(2),
    0: () => chart.zoomTo(null),
    Escape: () => (cursor ? chart.pointAt(null) : chart.zoomTo(null)),
    Enter: () => chart.openGames(),
  };
}
