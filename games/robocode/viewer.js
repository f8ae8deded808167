/*
 * Draws Robocode. A frame has, for each seat, 0 or [x, y, body, gun, radar, energy], with y upwards and headings in
 * degrees clockwise from north. A shot is [first frame, last frame, seat, x, y, heading, power, victim or -1].
 * Every tank carries its name, so colour is never the only clue.
 */
export const turnsPerSecond = 40;

const TAU = 2 * Math.PI;
const RADIANS = Math.PI / 180;
const TANK = 36;
const TRAIL_TURNS = 36;
const BLAST_TURNS = 34;
const SPARK_TURNS = 9;
const PANEL = 0.3;

export const aspect = ({ width, height }) => Math.min(Math.max(width / height, 0.75), 2);

const faded = (colour, alpha) => colour.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);
const turnBetween = (from, to) => ((to - from + 540) % 360) - 180;

function disc(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, Math.max(radius, 0), 0, TAU);
}

function box(context, x, y, width, height, radius) {
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
}

function shortened(context, text, room) {
  if (context.measureText(text).width <= room) return text;
  const letters = [...text].slice(0, 40);
  while (letters.length > 1 && context.measureText(`${letters.join("")}…`).width > room) letters.pop();
  return `${letters.join("")}…`;
}

/** The round that a frame belongs to, with its number and its last frame. */
function roundAt({ setup, frames, turn }) {
  const index = setup.rounds.findLastIndex(({ start }) => start <= turn);
  const end = (setup.rounds[index + 1]?.start ?? frames.length) - 1;
  return { start: 0, decided: null, deaths: [], ...setup.rounds[index], number: index + 1, end };
}

/** Each living tank, part of the way to its next frame. `sweep` is how far its radar has just turned. */
function tanksAt({ frames, turn, seats }, round, progress) {
  return frames[turn].flatMap((now, seat) => {
    if (!now) return [];
    const next = (progress && frames[turn + 1][seat]) || now;
    const before = (turn > round.start && frames[turn - 1][seat]) || now;
    const [x, y] = [0, 1].map((axis) => now[axis] + (next[axis] - now[axis]) * progress);
    const heading = (part) => (now[part] + turnBetween(now[part], next[part]) * progress) * RADIANS;
    const [body, gun, radar] = [2, 3, 4].map(heading);
    const sweep = turnBetween(before[4], now[4]) * RADIANS;
    return [{ seat, x, y, body, gun, radar, sweep, energy: now[5], ...seats[seat] }];
  });
}

function drawGround(context, { setup, theme }, scale) {
  const { width, height } = setup;
  box(context, 0, 0, width, height, 6 / scale);
  context.fillStyle = faded(theme.muted, theme.dark ? 0.08 : 0.06);
  context.fill();
  context.strokeStyle = faded(theme.muted, 0.6);
  context.lineWidth = 1.5 / scale;
  context.stroke();
  context.clip();
  context.beginPath();
  for (let x = 100; x < width; x += 100) context.rect(x, -9, 0, height + 18);
  for (let y = 100; y < height; y += 100) context.rect(-9, y, width + 18, 0);
  context.strokeStyle = faded(theme.muted, 0.11);
  context.lineWidth = 1 / scale;
  context.stroke();
}

function drawTrail(context, { frames, turn }, round, tank, size) {
  context.beginPath();
  for (let past = Math.max(round.start, turn - TRAIL_TURNS); past <= turn; past += 2) {
    const [x, y] = frames[past][tank.seat] || [tank.x, tank.y];
    context.lineTo(x, y);
  }
  context.lineTo(tank.x, tank.y);
  context.strokeStyle = faded(tank.color, 0.14);
  context.lineWidth = TANK * size * 0.5;
  context.lineCap = context.lineJoin = "round";
  context.stroke();
}

function drawScan(context, { x, y, radar, sweep, color }, reach) {
  const [from, to] = [radar, radar - (Math.abs(sweep) < 0.03 ? 0.03 : sweep)].map((angle) => Math.PI / 2 - angle);
  const glow = context.createRadialGradient(x, y, 0, x, y, reach);
  glow.addColorStop(0, faded(color, 0.2));
  glow.addColorStop(1, faded(color, 0));
  context.beginPath();
  context.moveTo(x, y);
  context.arc(x, y, reach, Math.min(from, to), Math.max(from, to));
  context.fillStyle = glow;
  context.fill();
}

/** Drawn facing up the y axis, and turned for each of its three parts. */
function drawTank(context, tank, size, theme) {
  const part = (heading, paint) => {
    context.save();
    context.translate(tank.x, tank.y);
    context.rotate(-heading);
    context.scale(size, size);
    paint();
    context.restore();
  };
  const solid = (colour, ...shape) => {
    box(context, ...shape);
    context.fillStyle = colour;
    context.fill();
  };
  const steel = theme.dark ? "#dfe5f0" : "#2a3140";
  context.globalAlpha = tank.energy ? 1 : 0.5;
  part(tank.body, () => {
    for (const side of [-18, 10]) {
      solid(theme.dark ? "#4d586e" : "#566074", side, -18, 8, 36, 3);
      context.fillStyle = "rgba(0, 0, 0, 0.35)";
      for (let tread = -13; tread < 15; tread += 6) context.fillRect(side, tread, 8, 1.5);
    }
    solid(tank.color, -12, -16, 24, 32, [3, 3, 8, 8]);
    solid("rgba(255, 255, 255, 0.4)", -7, 11, 14, 2.5, 1);
  });
  part(tank.gun, () => {
    solid(steel, -2, 0, 4, 27, 1);
    solid(steel, -3, 23, 6, 5, 1);
    solid(tank.color, -8.5, -9, 17, 18, 7);
    context.fillStyle = "rgba(0, 0, 0, 0.3)";
    context.fill();
  });
  part(tank.radar, () => {
    context.beginPath();
    context.arc(0, 6, 7, 1.15 * Math.PI, 1.85 * Math.PI);
    context.strokeStyle = "#fff";
    context.lineWidth = 2.2;
    context.lineCap = "round";
    context.stroke();
  });
  context.globalAlpha = 1;
}

function drawBurst(context, x, y, radius, age, colour) {
  const spread = 1 - (1 - age) ** 3;
  const fire = context.createRadialGradient(x, y, 0, x, y, radius * spread + 1);
  fire.addColorStop(0, `rgba(255, 226, 140, ${1 - age})`);
  fire.addColorStop(0.55, `rgba(255, 128, 40, ${0.75 * (1 - age)})`);
  fire.addColorStop(1, "rgba(255, 90, 30, 0)");
  disc(context, x, y, radius * spread + 1);
  context.fillStyle = fire;
  context.fill();
  context.beginPath();
  for (let shard = 0; shard < 9; shard++) {
    const [angle, far] = [shard * 2.4 + x, radius * spread * (0.9 + (shard % 3) * 0.2)];
    context.moveTo(x + Math.sin(angle) * far * 0.75, y + Math.cos(angle) * far * 0.75);
    context.lineTo(x + Math.sin(angle) * far, y + Math.cos(angle) * far);
  }
  context.strokeStyle = faded(colour, 1 - age);
  context.lineWidth = radius / 16;
  context.stroke();
}

function drawShots(context, { setup, seats, turn }, round, time, size) {
  context.lineCap = "round";
  for (const [first, last, seat, x, y, heading, power, victim] of setup.shots) {
    if (first > turn || first < round.start || time >= last + (victim < 0 ? 0 : SPARK_TURNS)) continue;
    const at = (moment) => {
      const flown = (20 - 3 * power) * (Math.min(moment, last) - first);
      return [x + Math.sin(heading * RADIANS) * flown, y + Math.cos(heading * RADIANS) * flown];
    };
    const { color } = seats[seat];
    if (time >= last) {
      drawBurst(context, ...at(last), (12 + 6 * power) * size, (time - last + 1) / (SPARK_TURNS + 1), color);
      continue;
    }
    const radius = (2 + power * 0.9) * size;
    context.beginPath();
    context.moveTo(...at(Math.max(time - 2.5, first - 1)));
    context.lineTo(...at(time));
    context.strokeStyle = faded(color, 0.3);
    context.lineWidth = radius * 1.3;
    context.stroke();
    disc(context, ...at(time), radius);
    context.fillStyle = color;
    context.fill();
  }
}

/** Where each robot that has died in this round fell, and how many turns ago. */
function wrecksAt({ frames, turn, seats }, round, time) {
  return round.deaths
    .filter(([, died]) => died <= turn && died > round.start)
    .map(([seat, died]) => ({ at: frames[died - 1][seat], age: time - died, color: seats[seat].color }));
}

function drawWreck(context, { at: [x, y], color }, size) {
  const arm = 8 * size;
  context.beginPath();
  for (const slope of [1, -1]) {
    context.moveTo(x - arm, y - arm * slope);
    context.lineTo(x + arm, y + arm * slope);
  }
  context.strokeStyle = faded(color, 0.4);
  context.lineWidth = 3.5 * size;
  context.lineCap = "round";
  context.stroke();
}

function drawBar(context, x, y, width, { energy, color }, theme) {
  box(context, x, y, width, 3, 1.5);
  context.fillStyle = faded(theme.muted, 0.3);
  context.fill();
  box(context, x, y, width * Math.min(energy / 100, 1), 3, 1.5);
  context.fillStyle = color;
  context.fill();
}

function drawLabel(context, tank, field, size, theme) {
  const [x, y] = [field.left + tank.x * field.scale, field.bottom - tank.y * field.scale];
  const [reach, letters] = [TANK * 0.75 * size * field.scale, field.across < 420 ? 9 : 11];
  const top = y - reach - letters - 7 < field.top ? y + reach + 2 : y - reach - letters - 7;
  context.font = `600 ${letters}px ${theme.font}`;
  const name = shortened(context, tank.name, letters * 9);
  const half = Math.max(context.measureText(name).width / 2, 15) + 3;
  const middle = Math.min(Math.max(x, field.left + half), field.left + field.across - half);
  Object.assign(context, { textAlign: "center", textBaseline: "top", lineJoin: "round", lineWidth: 3 });
  context.strokeStyle = faded(theme.background, 0.8);
  context.strokeText(name, middle, top);
  context.fillStyle = theme.text;
  context.fillText(name, middle, top);
  drawBar(context, middle - 14, top + letters + 2, 28, tank, theme);
}

/** The living with their energy, then the dead with their places. */
function drawPanel(context, { seats, theme, turn }, round, tanks, left, top, width, height) {
  const dead = round.deaths.filter(([, died]) => died <= turn).sort((a, b) => b[1] - a[1]);
  const place = (died) => 1 + tanks.length + dead.filter(([, other]) => other > died).length;
  const rows = [
    ...tanks.map((tank) => ({ ...tank, note: String(tank.energy) })),
    ...dead.map(([seat, died]) => ({ ...seats[seat], energy: 0, out: true, note: `#${place(died)}` })),
  ];
  const step = Math.min(34, (height - 30) / rows.length);
  if (step < 20) return;
  Object.assign(context, { textBaseline: "top", textAlign: "left", fillStyle: theme.muted });
  context.font = `600 12px ${theme.font}`;
  context.fillText(`${tanks.length} of ${seats.length} standing`, left, top + 2);
  rows.forEach((row, index) => {
    const y = top + 28 + index * step;
    Object.assign(context, { textAlign: "left", fillStyle: row.out ? theme.muted : theme.text });
    context.fillText(shortened(context, row.name, width - 36), left, y);
    context.textAlign = "right";
    context.fillText(row.note, left + width, y);
    drawBar(context, left, y + 16, width, row, theme);
  });
}

function drawCaption(context, { setup, seats, theme, turn }, round, field) {
  Object.assign(context, { textAlign: "left", textBaseline: "bottom", fillStyle: theme.muted });
  context.font = `600 12px ${theme.font}`;
  const size = `${setup.width} × ${setup.height}`;
  const caption = round.number ? `Round ${round.number} of ${setup.rounds.length}` : size;
  context.fillText(caption, field.left + 10, field.bottom - 8);
  if (round.decided === null || turn < round.decided) return;
  const fallen = new Set(round.deaths.filter(([, died]) => died <= round.decided).map(([seat]) => seat));
  const winner = seats.find((_, seat) => !fallen.has(seat));
  context.font = `700 ${field.across < 420 ? 14 : 18}px ${theme.font}`;
  const words = `${shortened(context, winner?.name ?? "Nobody", field.across / 2.5)} wins round ${round.number}`;
  const [x, y] = [field.left + field.across / 2, (field.top + field.bottom) / 2];
  const wide = context.measureText(words).width + 36;
  box(context, x - wide / 2, y - 21, wide, 42, 21);
  context.fillStyle = faded(theme.background, 0.9);
  Object.assign(context, { strokeStyle: winner?.color ?? theme.muted, lineWidth: 2 });
  context.fill();
  context.stroke();
  Object.assign(context, { textAlign: "center", textBaseline: "middle", fillStyle: theme.text });
  context.fillText(words, x, y + 1);
}

/** Where the field goes, and the width of the panel beside it, if there is room for one. */
function layout({ setup, width, height }, round) {
  const margin = width < 500 ? 4 : 12;
  const scale = Math.min((width - 2 * margin) / setup.width, (height - 2 * margin) / setup.height);
  const [across, down] = [setup.width * scale, setup.height * scale];
  const spare = width - across - 2 * margin - 24;
  const panel = round.number && spare >= 130 ? Math.min(spare, Math.max(160, across * PANEL)) : 0;
  const [left, top] = [(width - across - (panel && panel + 24)) / 2, (height - down) / 2];
  return { left, top, bottom: top + down, across, down, scale, panel };
}

/** A robot draws in the field's own x and y. */
export function locator(view) {
  const { left, bottom, scale } = layout(view, roundAt(view));
  return ([x, y]) => [left + x * scale, bottom - y * scale];
}

export function draw(context, view) {
  const { frames, turn, theme } = view;
  const round = roundAt(view);
  const field = layout(view, round);
  const { left, top, across, down, scale, panel } = field;
  const progress = turn < round.end ? view.progress : 0;
  const time = turn + progress;
  const tanks = frames[turn] ? tanksAt(view, round, progress) : [];
  const wrecks = wrecksAt(view, round, time);
  // On a large field or a small screen, tanks are drawn larger than life so that they can still be made out.
  const size = Math.max(1, 15 / (TANK * scale));

  context.save();
  context.translate(left, field.bottom);
  context.scale(scale, -scale);
  drawGround(context, view, scale);
  for (const wreck of wrecks) drawWreck(context, wreck, size);
  for (const tank of tanks) drawTrail(context, view, round, tank, size);
  for (const tank of tanks) drawScan(context, tank, tanks.length > 3 ? 190 : 340);
  for (const tank of tanks) drawTank(context, tank, size, theme);
  drawShots(context, view, round, time, size);
  for (const { at, age, color } of wrecks) {
    if (age < BLAST_TURNS) drawBurst(context, at[0], at[1], 70 * size, (age + 1) / (BLAST_TURNS + 1), color);
  }
  context.restore();

  for (const tank of tanks) drawLabel(context, tank, field, size, theme);
  if (panel) drawPanel(context, view, round, tanks, left + across + 24, top, panel, down);
  drawCaption(context, view, round, field);
}
