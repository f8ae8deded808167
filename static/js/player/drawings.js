/*
 * What bots drew (docs/drawings.md): shapes over the board, and their numbers and notes under it. It is a bot's data,
 * so it only ever becomes paint or text.
 */
import { element, write } from "./elements.js";
import { createGraph, stroke } from "./graph.js";
import { palette } from "./palette.js";
import { paintShape } from "./shapes.js";

const MAX_NOTE_LINES = 4;

function number(value) {
  const digits = Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value?.toLocaleString("en", digits) ?? "";
}

/** One seat's shapes and text, each with the frames that it shows on, and a value of each number for every frame. */
function timeline({ position, drawings }, frameOf, last) {
  const marks = [];
  const numbers = new Map();
  for (const drawing of drawings) {
    const first = Math.min(frameOf(drawing.turn), last);
    if (!drawing.numbers) marks.push({ drawing, first, end: Math.max(frameOf(drawing.turn + (drawing.turns ?? 1)), first + 1) });
    for (const [name, value] of Object.entries(drawing.numbers ?? {})) {
      if (!numbers.has(name)) numbers.set(name, []);
      numbers.get(name)[first] = value;
    }
  }
  // A number keeps its value until it is given another. Frames before its first stay holes, which the graph skips.
  for (const values of numbers.values()) {
    for (let frame = 1; frame <= last; frame++) {
      if (!(frame in values) && frame - 1 in values) values[frame] = values[frame - 1];
    }
  }
  let shown = { frame: null };
  function at(frame) {
    if (shown.frame !== frame) shown = { frame, drawings: marks.filter(({ first, end }) => first <= frame && frame < end).map(({ drawing }) => drawing) };
    return shown.drawings;
  }
  return { seat: position, marks, numbers, at, isShown: true };
}

/** A seat's name, its switch if it has something on the board, its numbers and its notes. */
function createRow(track, name, hasBoard, changed) {
  const isNote = (drawing) => drawing.text !== undefined && !(hasBoard && drawing.at);
  const line = element("line", { x1: 0, x2: 22, y1: 4, y2: 4, ...stroke(track.seat) });
  const label = element("label", {}, element("svg", { viewBox: "0 0 22 8", "aria-hidden": "true" }, line), element("span", {}, name));
  if (hasBoard && track.marks.some(({ drawing }) => !isNote(drawing))) {
    const box = element("input", { type: "checkbox", checked: "", "aria-label": `Show the drawings of ${name}` });
    box.addEventListener("change", () => {
      track.isShown = box.checked;
      changed();
    });
    label.prepend(box);
  }
  const values = [...track.numbers].map(([title, curve]) => ({ title, curve, node: element("b") }));
  const numbers = element("p", { class: "player-numbers" }, ...values.map(({ title, node }) => element("span", {}, `${title} `, node)));
  const notes = element("p", { class: "player-notes", tabindex: 0, role: "group", "aria-label": `Notes of ${name}` });
  const counts = new Map();
  for (const { first } of track.marks.filter(({ drawing }) => isNote(drawing))) counts.set(first, (counts.get(first) ?? 0) + 1);
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 0);
  // One more, since a long note wraps.
  notes.style.setProperty("--lines", Math.min(most + 1, MAX_NOTE_LINES));

  function show(frame) {
    for (const { curve, node } of values) write(node, number(curve[frame]) || "–");
    const said = track.at(frame).filter(isNote);
    write(notes, said.map(({ text, at }) => (at ? `${text} (${at.join(", ")})` : text)).join("\n"));
  }
  return { node: element("li", {}, label, numbers, ...(most ? [notes] : [])), show, paint: (colours) => line.setAttribute("stroke", colours[track.seat]) };
}

function heading(remark) {
  const privacy = element("small", { title: "Only a bot’s owners and the organisers see its drawings" }, "Private");
  return element("header", {}, element("b", {}, "Drawings"), element("small", {}, remark), privacy);
}

/**
 * `drawings` is [{position, drawings}] as the API has it, or null if they could not be fetched. Returns null if there are
 * none, and otherwise a panel and an `overlay` for the board. `changed` is called when the board needs drawing again.
 */
export function createDrawings(replay, viewer, drawings, clock, changed) {
  const node = element("section", { class: "player-drawings", "aria-label": "Drawings" });
  if (!drawings) {
    node.append(heading("They could not be loaded. Reload the page to try again."), element("ul"));
    return { node, show() {}, paint() {} };
  }
  if (!drawings.length) return null;
  const { setup, frames, seats } = replay;
  // A bot that is deciding turn n is looking at frame n - 1.
  const frameOf = (turn) => Math.max(viewer?.frameOf?.(turn, replay) ?? turn - 1, 0);
  const tracks = drawings.map((seat) => timeline(seat, frameOf, clock.last));
  const hasBoard = Boolean(viewer?.locator?.({ setup, frames, seats, turn: 0, progress: 0, paused: true, width: 640, height: 400 }, 0));
  const rows = tracks.map((track) => createRow(track, seats[track.seat].name, hasBoard, changed));
  const names = new Set(tracks.flatMap((track) => [...track.numbers.keys()]));
  const curves = (name) => seats.map((_, seat) => tracks.find((track) => track.seat === seat)?.numbers.get(name) ?? []);
  const graph = createGraph({ seats, graph: Object.fromEntries([...names].map((name) => [name, curves(name)])) }, clock, number);
  const hasShapes = tracks.some(({ marks }) => marks.some(({ drawing }) => drawing.text === undefined));
  node.append(heading(hasShapes && !hasBoard ? "This game’s viewer shows no shapes." : ""), element("ul", {}, ...rows.map((row) => row.node)), graph.node);

  function overlay(context, view) {
    const shown = tracks.filter((track) => track.isShown).map((track) => ({ track, locate: viewer.locator(view, track.seat) }));
    // Text goes last, so that no shape hides it.
    for (const isText of [false, true]) {
      for (const { track, locate } of shown.filter((each) => each.locate)) {
        for (const drawing of track.at(view.turn)) {
          if ((drawing.text !== undefined) === isText) paintShape(context, drawing, locate, view, track.seat);
        }
      }
    }
  }

  function show() {
    for (const row of rows) row.show(clock.turn);
    graph.show();
  }

  function paint(colours) {
    for (const part of [...rows, graph]) part.paint(colours);
  }

  return { node, show, paint, overlay: hasBoard ? overlay : null };
}

/** The panel for a game's own page. That need not tell of its turns, so the panel has a slider too. */
export function createPageDrawings(root, replay, drawings, pageClock, hues, signal) {
  const slider = element("input", { type: "range", min: 0, max: pageClock.last, value: 0, "aria-label": "The turn of the drawings" });
  const counter = element("small");
  const clock = { last: pageClock.last, turn: 0, pause() {}, seek };
  const drawn = createDrawings(replay, null, drawings, clock, () => {});
  if (!drawn) return;

  function follow(turn) {
    clock.turn = slider.value = Math.min(Math.max(turn, 0), clock.last);
    write(counter, `Turn ${clock.turn}`);
    drawn.show();
  }

  function seek(turn) {
    follow(turn);
    pageClock.seek(clock.turn);
  }

  const paint = () => drawn.paint(palette(hues).colours);
  slider.addEventListener("input", () => seek(Number(slider.value)));
  root.addEventListener("turn", ({ detail }) => follow(detail.turn), { signal });
  addEventListener("themechange", paint, { signal });
  drawn.node.querySelector("header > b").after(counter);
  drawn.node.firstChild.after(slider);
  root.append(drawn.node);
  paint();
  follow(0);
}
