import { element, write } from "./elements.js";

const WIDTH = 1000;
const HEIGHT = 100;
const DASHES = ["none", "7 4", "2 4", "10 4 2 4"];

const brief = (value) => value?.toLocaleString("en", { maximumFractionDigits: 1 }) ?? "";

/** A seat's line has its own dashes as well as its colour. */
export function stroke(seat) {
  return { "stroke-dasharray": DASHES[seat % DASHES.length], "data-seat": seat };
}

/** Who is playing, with each seat's present value, and the replay's `graph` with a cursor that can be dragged. */
export function createGraph(replay, clock, number = brief) {
  const curves = new Map(Object.entries(replay.graph ?? {}));
  let label = curves.keys().next().value;

  const values = replay.seats.map(() => element("b"));
  const seats = replay.seats.map(({ name, side }, seat) => {
    const line = element("line", { x1: 0, x2: 22, y1: 4, y2: 4, ...stroke(seat) });
    const sample = element("svg", { viewBox: "0 0 22 8", "aria-hidden": "true" }, line);
    const team = side === undefined || replay.seats.length < 3 ? [] : [element("small", {}, `Side ${side + 1}`)];
    return element("li", {}, sample, element("span", { title: name }, name), ...team, values[seat]);
  });
  const legend = element("ul", { class: "player-seats" }, ...seats);

  const lines = replay.seats.map((_, seat) => element("polyline", stroke(seat)));
  const cursor = element("line", { class: "player-cursor", y1: 0, y2: HEIGHT });
  const zero = element("line", { class: "player-zero", x1: 0, x2: WIDTH });
  const box = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img" };
  const plot = element("svg", box, zero, ...lines, cursor);
  const peak = element("span", { class: "player-peak" });
  const tabs = [...curves.keys()].map((name) => {
    const tab = element("button", { type: "button" }, name);
    tab.addEventListener("click", () => choose(name));
    return tab;
  });
  const node = element("div", { class: "player-graph" }, element("div", {}, ...tabs, peak), plot);
  node.hidden = !curves.size;

  const across = (turn) => ((WIDTH * turn) / Math.max(clock.last, 1)).toFixed(1);

  function choose(name) {
    label = name;
    const all = curves.get(label).flat();
    const top = all.reduce((a, b) => Math.max(a, b), 0);
    const bottom = all.reduce((a, b) => Math.min(a, b), 0);
    // A line that never leaves zero lies on the floor.
    const ceiling = top === bottom ? 1 : top;
    const down = (value) => (2 + ((HEIGHT - 4) * (ceiling - value)) / (ceiling - bottom)).toFixed(1);
    lines.forEach((line, seat) => {
      // A long match has more turns than the graph has pixels.
      const stride = Math.ceil(clock.last / WIDTH) || 1;
      const points = (curves.get(label)[seat] ?? []).flatMap((value, turn) =>
        turn % stride && turn !== clock.last ? [] : `${across(turn)},${down(value)}`,
      );
      line.setAttribute("points", points.join(" "));
    });
    for (const tab of tabs) tab.ariaPressed = tab.textContent === label;
    plot.setAttribute("aria-label", `${label} over time`);
    for (const end of ["y1", "y2"]) zero.setAttribute(end, down(0));
    zero.setAttribute("visibility", bottom < 0 ? "visible" : "hidden");
    write(peak, bottom < 0 ? `${number(bottom)} to ${number(top)}` : `peak ${number(top)}`);
    show();
  }

  function show() {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, across(clock.turn));
    plot.style.setProperty("--played", `${(100 * across(clock.turn)) / WIDTH}%`);
    values.forEach((value, seat) => write(value, number(curves.get(label)?.[seat]?.[clock.turn])));
  }

  function drag(event) {
    if (event.buttons !== 1) return;
    const { left, width } = plot.getBoundingClientRect();
    clock.pause();
    clock.seek(Math.round((clock.last * (event.clientX - left)) / width));
  }
  plot.addEventListener("pointerdown", drag);
  plot.addEventListener("pointermove", drag);

  function paint(colours) {
    for (const line of [...lines, ...legend.querySelectorAll("line")]) {
      line.setAttribute("stroke", colours[line.dataset.seat]);
    }
  }

  if (curves.size) choose(label);
  return { legend, node, show, paint };
}
