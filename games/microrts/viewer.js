/* Draws microRTS. Each type of unit has a shape, and the second seat's have a dark core as well as their own colour.

A frame is {stock, units, gone, whole}. A whole one lists every unit, and the others only those that have changed.
A unit is [id, type, player, x, y, health, carried], then for a busy one [order, since, cycles, x, y, product]. */
export const turnsPerSecond = 40;
export const aspect = ({ width, height, preview }) =>
  preview ? width / height : Math.min(1.6, Math.max(0.85, width / height - 0.15));

const TAU = 2 * Math.PI;
const NAMES = ["Stock", "Base", "Barracks", "Worker", "Light", "Heavy", "Ranged"];
const [RESOURCE, BARRACKS, WORKER] = [0, 2, 3];
const [MOVE, HARVEST, HAND_IN, MAKE, ATTACK] = [1, 2, 3, 4, 5];
const GREEN = "#2f9e6e";
const RED = "#e5484d";
const CORE = "rgba(10, 14, 20, 0.7)";
const CYCLES_OF_DEBRIS = 14;

const ring = (corners, radius, turned = 0) =>
  Array.from({ length: corners }, (_, index) => {
    const angle = ((index + turned) / corners) * TAU;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
const SHAPES = [
  ring(4, 0.44),
  [[-0.42, 0.38], [-0.42, -0.12], [0, -0.44], [0.42, -0.12], [0.42, 0.38]],
  [
    [-0.38, 0.36], [-0.38, -0.36], [-0.2, -0.36], [-0.2, -0.2], [-0.09, -0.2], [-0.09, -0.36],
    [0.09, -0.36], [0.09, -0.2], [0.2, -0.2], [0.2, -0.36], [0.38, -0.36], [0.38, 0.36],
  ],
  ring(24, 0.22),
  [[0, -0.4], [0.35, 0.26], [-0.35, 0.26]],
  ring(8, 0.39, 0.5),
  ring(8, 1).map(([x, y], index) => (index % 2 ? [x * 0.18, y * 0.18] : [x * 0.42, y * 0.42])),
];

function unitsAt(frames, turn) {
  let first = turn;
  while (first > 0 && !frames[first].whole) first -= 1;
  const units = new Map();
  for (const frame of frames.slice(first, turn + 1)) {
    for (const id of frame.gone ?? []) units.delete(id);
    for (const [id, type, player, x, y, health, carried, order, since, cycles, toX, toY, making] of frame.units ?? []) {
      units.set(id, { type, player, x, y, health, carried, order, since, cycles, toX, toY, making });
    }
  }
  return units;
}

function shape(context, type, x, y, size, colour, player) {
  context.beginPath();
  for (const [across, down] of SHAPES[type]) context.lineTo(x + across * size, y + down * size);
  context.fillStyle = colour;
  context.fill();
  if (player !== 1) return;
  if (type <= BARRACKS) disc(context, x, y + size * 0.08, size * 0.15, CORE);
  else disc(context, x, y, size * 0.09, CORE);
}

function disc(context, x, y, radius, colour) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fillStyle = colour;
  context.fill();
}

function line(context, from, to, colour, width) {
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...to);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

function write(context, text, x, y, size, colour, { theme }, align = "left") {
  context.font = `600 ${size}px ${theme.font}`;
  context.fillStyle = colour;
  context.textAlign = align;
  context.textBaseline = "middle";
  context.fillText(text, x, y);
  return context.measureText(text).width;
}

function drawGround(context, { setup, theme }, cell) {
  const [right, bottom] = [setup.width * cell, setup.height * cell];
  context.fillStyle = theme.dark ? "#1b2329" : "#f1f3ec";
  context.fillRect(0, 0, right, bottom);
  if (cell >= 8) {
    for (let x = 0; x <= setup.width; x++) line(context, [x * cell, 0], [x * cell, bottom], theme.line, 0.6);
    for (let y = 0; y <= setup.height; y++) line(context, [0, y * cell], [right, y * cell], theme.line, 0.6);
  }
  context.beginPath();
  for (const wall of setup.terrain.matchAll(/1/g)) {
    context.rect((wall.index % setup.width) * cell, Math.floor(wall.index / setup.width) * cell, cell, cell);
  }
  context.fillStyle = theme.dark ? "#4a565e" : "#8d968f";
  context.fill();
}

const centre = (x, y, cell) => [(x + 0.5) * cell, (y + 0.5) * cell];
const between = (from, to, share) => from.map((value, axis) => value + (to[axis] - value) * share);
const shareDone = (unit, view) => Math.min(1, (view.turn + view.progress - unit.since) / unit.cycles);

function drawOrder(context, unit, view, cell) {
  const [from, to] = [centre(unit.x, unit.y, cell), centre(unit.toX, unit.toY, cell)];
  const done = shareDone(unit, view);
  const colour = view.seats[unit.player].color;
  if (unit.order === ATTACK) {
    line(context, from, to, RED, Math.max(1, cell / 18));
    disc(context, ...between(from, to, done), cell / 10, RED);
  } else if (unit.order === HARVEST || unit.order === HAND_IN) {
    line(context, from, to, GREEN, Math.max(1, cell / 18));
  } else if (unit.order === MAKE) {
    context.globalAlpha = 0.35;
    shape(context, unit.making, ...to, cell * 0.8, colour);
    context.globalAlpha = 1;
    context.beginPath();
    context.arc(...to, cell * 0.43, -TAU / 4, (done - 0.25) * TAU);
    context.strokeStyle = colour;
    context.lineWidth = Math.max(1, cell / 18);
    context.stroke();
  }
}

function drawUnit(context, unit, view, cell) {
  let [x, y] = centre(unit.x, unit.y, cell);
  if (unit.order === MOVE) [x, y] = between([x, y], centre(unit.toX, unit.toY, cell), shareDone(unit, view));
  // On a large map, units are drawn larger than their cells so that they can be seen.
  const size = Math.max(cell, 9);
  shape(context, unit.type, x, y, size, view.seats[unit.player]?.color ?? GREEN, unit.player);
  if (unit.type === RESOURCE && cell >= 18) write(context, unit.carried, x, y + 1, cell * 0.32, "#fff", view, "center");
  if (unit.type === WORKER && unit.carried) {
    shape(context, RESOURCE, x + size * 0.22, y - size * 0.22, size * 0.36, GREEN);
  }
  const full = view.setup.health?.[unit.type];
  if (unit.type !== RESOURCE && unit.health < full) {
    const bar = [x - size * 0.4, y + size * 0.4];
    context.fillStyle = RED;
    context.fillRect(...bar, size * 0.8, Math.max(2, size / 12));
    context.fillStyle = GREEN;
    context.fillRect(...bar, (size * 0.8 * unit.health) / full, Math.max(2, size / 12));
  }
}

function drawDebris(context, { frames, turn, progress, seats }, cell) {
  for (let when = Math.max(1, turn - CYCLES_OF_DEBRIS + 1); when <= turn; when++) {
    if (!frames[when].gone) continue;
    const before = unitsAt(frames, when - 1);
    const age = (turn + progress - when) / CYCLES_OF_DEBRIS;
    context.globalAlpha = 1 - age;
    for (const unit of frames[when].gone.map((id) => before.get(id))) {
      const [x, y] = centre(unit.x, unit.y, cell);
      for (const [across, down] of ring(7, cell * (0.15 + 0.3 * age))) {
        disc(context, x + across, y + down, cell / 18, seats[unit.player]?.color ?? GREEN);
      }
    }
  }
  context.globalAlpha = 1;
}

/* A row for a seat: its resources, and how many it has of each type. The second has the names under it. */
function drawTally(context, view, units, player, y, size) {
  const column = Math.min(view.width / NAMES.length, size * 9);
  const left = (view.width - column * NAMES.length) / 2;
  NAMES.forEach((name, type) => {
    const owned = units.filter((unit) => unit.player === player && unit.type === type).length;
    const count = type === RESOURCE ? view.frames[view.turn].stock[player] : owned;
    const x = left + column * type;
    context.globalAlpha = count || type === RESOURCE ? 1 : 0.4;
    shape(context, type, x + size, y, size * 1.5, type === RESOURCE ? GREEN : view.seats[player].color, type && player);
    context.globalAlpha = 1;
    write(context, count, x + size * 1.9, y + 1, size, count ? view.theme.text : view.theme.muted, view);
    if (player === 1) write(context, name, x + size * 0.3, y + size * 1.45, size * 0.8, view.theme.muted, view);
  });
}

/** The size of the tally's letters and the room for it, and the size of a cell and the map's corner. */
function layout({ setup, width, height }) {
  const size = Math.max(12, Math.min(16, width / 40));
  const footer = setup.preview ? 0 : size * 5.4;
  const cell = Math.min(width / setup.width, (height - footer) / setup.height);
  const top = (height - footer - cell * setup.height) / 2;
  return { size, footer, cell, left: (width - cell * setup.width) / 2, top };
}

/** A bot's drawings name a cell by the x and y that units have. */
export function locator(view) {
  const { cell, left, top } = layout(view);
  return ([x, y]) => [left + (x + 0.5) * cell, top + (y + 0.5) * cell];
}

export function draw(context, view) {
  const { setup, height } = view;
  const units = [...unitsAt(view.frames, view.turn).values()];
  const { size, footer, cell, left, top } = layout(view);
  context.save();
  context.translate(left, top);
  drawGround(context, view, cell);
  drawDebris(context, view, cell);
  for (const unit of units) if (unit.order) drawOrder(context, unit, view, cell);
  for (const unit of units) drawUnit(context, unit, view, cell);
  context.restore();
  if (setup.preview) return;
  const bottom = height - footer - top;
  for (const player of [0, 1]) drawTally(context, view, units, player, bottom + size * (1.3 + 1.7 * player), size);
}
