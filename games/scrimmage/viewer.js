/* Draws Scrimmage: the score, the pitch, and the last action with its dice. The first seat's players are round, and the second's square. */
export const turnsPerSecond = 1.8;
export const aspect = (setup) => setup.width / (setup.height + (setup.chapters ? BARS : 0));

const TAU = 2 * Math.PI;
const TEAM = 7;
const BARS = 3.3;
const INK = "#20242b";
const IVORY = "#fdfbf5";
const GOLD = "#f2c230";
const FAILED = "#d23b2e";
const PIPS = [[4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const SIZES = { runner: 0.36, thrower: 0.38, guard: 0.4, bruiser: 0.45 };

function label(context, text, x, y, size, colour, font, align = "center", width = undefined) {
  context.font = `650 ${size}px ${font}`;
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(text, x, y, width);
}

function shape(context, x, y, radius, corner, fill, outline) {
  context.beginPath();
  context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, corner);
  context.fillStyle = fill;
  context.fill();
  context.strokeStyle = outline;
  context.stroke();
}

function drawPitch(context, { setup, seats }, cell) {
  for (let x = 0; x < setup.width; x++) {
    for (let y = 0; y < setup.height; y++) {
      context.fillStyle = (x + y) % 2 ? "#24603f" : "#21593a";
      context.fillRect(x * cell, y * cell, cell + 0.5, cell + 0.5);
    }
  }
  // Each end zone has the colour of the side that defends it.
  context.globalAlpha = 0.8;
  [0, setup.width - 1].forEach((x, seat) => {
    context.fillStyle = seats[seat].color;
    context.fillRect(x * cell, 0, cell, setup.height * cell);
  });
  context.fillStyle = IVORY;
  for (const x of [1, setup.width / 2, setup.width - 1]) context.fillRect(x * cell - 1, 0, 2, setup.height * cell);
  context.globalAlpha = 1;
}

/** A move is a line, a pass a dashed one, and a block a thick one that ends in a burst. */
function drawEvent(context, { kind, path, ended }, centre, cell) {
  if (!path) return;
  const points = path.map(centre);
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.strokeStyle = ended === "turnover" ? "#ff9d92" : kind === "move" ? IVORY : GOLD;
  context.lineWidth = Math.max(cell * (kind === "block" ? 0.22 : 0.09), 2);
  context.setLineDash(kind === "pass" ? [cell / 8, cell / 5] : []);
  context.stroke();
  context.setLineDash([]);
  context.beginPath();
  context.arc(...points[0], cell * 0.12, 0, TAU);
  context.fillStyle = context.strokeStyle;
  context.fill();
  if (kind !== "block") return;
  context.beginPath();
  for (let spike = 0; spike < 16; spike++) {
    const reach = cell * (spike % 2 ? 0.34 : 0.66);
    context.lineTo(points[1][0] + reach * Math.cos((spike * TAU) / 16), points[1][1] + reach * Math.sin((spike * TAU) / 16));
  }
  context.fill();
}

function along(points, share) {
  const at = Math.min(share * (points.length - 1), points.length - 1.001);
  const [from, to] = points.slice(Math.floor(at));
  return from.map((value, axis) => value + (to[axis] - value) * (at % 1));
}

/** Where a player is, part of the way to the next frame. */
function placeOf(number, frame, next, share) {
  const [from, to] = [frame, next ?? frame].map((each) => each.players[number].slice(0, 2));
  if (!share) return from;
  const { kind, player, path } = next.event;
  const end = path?.findIndex(([x, y]) => x === to[0] && y === to[1]);
  return along(kind === "move" && player === number && end > 0 ? path.slice(0, end + 1) : [from, to], share);
}

function drawPlayer(context, { setup, seats, theme }, number, [x, y], isDown, cell) {
  const seat = Math.floor(number / TEAM);
  const role = setup.roles[number];
  const radius = cell * SIZES[role] * (isDown ? 0.8 : 1);
  context.save();
  context.translate(x, y);
  context.globalAlpha = isDown ? 0.6 : 1;
  context.lineWidth = Math.max(cell / 20, 1);
  shape(context, 0, 0, radius * (seat ? 0.92 : 1), seat ? radius / 3 : radius, seats[seat].color, isDown ? INK : IVORY);
  label(context, isDown ? "×" : role[0].toUpperCase(), 0, cell * 0.02, cell * 0.5, theme.dark ? INK : IVORY, theme.font);
  context.restore();
}

function drawBall(context, [x, y], isCarried, cell) {
  const [offset, size] = isCarried ? [cell * 0.3, cell * 0.26] : [0, cell * 0.34];
  context.beginPath();
  context.ellipse(x + offset, y - offset, size, size * 0.62, -0.6, 0, TAU);
  context.fillStyle = GOLD;
  context.fill();
  context.strokeStyle = INK;
  context.lineWidth = Math.max(cell / 22, 1);
  context.stroke();
}

function drawDie(context, [reason, need, shown], x, y, size, theme) {
  const isGood = shown >= need;
  context.lineWidth = 1;
  shape(context, x, y, size / 2, size / 5, isGood ? IVORY : FAILED, theme.muted);
  context.fillStyle = isGood ? INK : IVORY;
  for (const pip of PIPS[shown - 1]) {
    context.beginPath();
    context.arc(x + ((pip % 3) - 1) * size * 0.27, y + (Math.floor(pip / 3) - 1) * size * 0.27, size / 10, 0, TAU);
    context.fill();
  }
  const words = reason === "reroll" ? "again" : `${need}+`;
  label(context, words, x, y + size * 0.82, Math.max(size * 0.4, 9), theme.muted, theme.font);
}

function story({ setup, frames, turn }) {
  const { event, players, carrier } = frames[turn];
  if (event.kind === "kick-off") return "Kick-off";
  const who = setup.roles[event.player].replace(/^./, (letter) => letter.toUpperCase());
  const other = setup.roles[event.other];
  const hasFailed = event.ended === "turnover";
  const isPickUp = event.dice.some(([reason]) => reason === "pick up");
  const edge = event.edge ? ` at ${event.edge > 0 ? "+" : "−"}${Math.abs(event.edge)}` : "";
  if (event.ended === "touchdown") return `Touchdown for the ${setup.roles[carrier]}!`;
  if (event.kind === "block") {
    const verb = hasFailed ? "bounces off" : players[event.other][2] ? "fells" : "pushes";
    return `${who} ${verb} a ${other}${edge}`;
  }
  if (event.kind !== "move") return `${who} ${event.kind === "pass" ? "passes" : "hands off"} to a ${other}${hasFailed ? ": dropped" : ""}`;
  if (isPickUp) return `${who} ${hasFailed ? "fumbles" : "picks up"} the ball`;
  if (event.dice.length) return `${who} ${hasFailed ? "is tripped" : "slips away"}`;
  return `${who} ${frames[turn - 1].players[event.player][2] ? "gets up" : "moves"}`;
}

function drawBars(context, view, cell) {
  const { setup, frames, turn, seats, theme } = view;
  const frame = frames[turn];
  const across = setup.width * cell;
  const size = Math.max(cell * 0.42, 11);
  label(context, frame.score.join(" – "), across / 2, -cell * 1.0, size * 1.45, theme.text, theme.font);
  const half = frame.half > 2 ? "Extra time" : `Half ${frame.half}`;
  label(context, `${half}, turn ${frame.turn} of ${setup.turns_a_half}`, across / 2, -cell * 0.33, size * 0.85, theme.muted, theme.font);
  seats.forEach(({ name }, seat) => {
    const [x, align] = seat ? [across, "right"] : [0, "left"];
    const arrowed = frame.seat !== seat ? name : seat ? `◂ ${name}` : `${name} ▸`;
    label(context, arrowed, x, -cell * 0.95, size, frame.seat === seat ? theme.text : theme.muted, theme.font, align, across * 0.4);
    const rerolls = `${frame.rerolls[seat]} reroll${frame.rerolls[seat] === 1 ? "" : "s"}`;
    label(context, rerolls, x, -cell * 0.33, size * 0.85, theme.muted, theme.font, align);
  });
  const { dice = [], chance = 1, ended } = frame.event;
  const y = (setup.height + 0.6) * cell;
  const room = across - dice.length * cell * 1.15 - cell / 4;
  label(context, story(view), 0, y, size, theme.text, theme.font, "left", room);
  const odds = [chance < 1 && `${Math.round(chance * 100)}% chance`, ended === "turnover" && "the turn is lost"];
  label(context, odds.filter(Boolean).join(", "), 0, y + size * 1.3, size * 0.85, theme.muted, theme.font, "left", room);
  dice.forEach((die, at) => drawDie(context, die, across - (dice.length - at - 0.5) * cell * 1.15, y, cell * 0.85, theme));
}

/** The size of a square, and the pitch's corner. */
function layout({ setup, frames, turn, width, height }) {
  const bars = frames[turn].event ? BARS : 0;
  const cell = Math.min(width / (setup.width + (bars ? 0.6 : 0)), height / (setup.height + bars));
  return { cell, left: (width - setup.width * cell) / 2, top: (height - setup.height * cell) / 2 };
}

/** A bot draws on the pitch as it sees it, and the second seat sees it in a mirror. */
export function locator(view, seat) {
  const { cell, left, top } = layout(view);
  return ([x, y]) => [left + ((seat ? view.setup.width - 1 - x : x) + 0.5) * cell, top + (y + 0.5) * cell];
}

/** A risky action has its odds in its name. */
export const caption = (name) => /\d+%/.exec(name)?.[0];

export function draw(context, view) {
  const { frames, turn, progress } = view;
  const frame = frames[turn];
  const next = frames[turn + 1];
  const { cell, left, top } = layout(view);
  const centre = ([x, y]) => [(x + 0.5) * cell, (y + 0.5) * cell];
  // An action is shown for the first half of its turn, and the next one is played out in the second.
  const share = next ? Math.max((progress ?? 0) * 2 - 1, 0) : 0;
  context.save();
  context.translate(left, top);
  context.textBaseline = "middle";
  context.lineCap = context.lineJoin = "round";
  drawPitch(context, view, cell);
  if (frame.event) drawEvent(context, (share ? next : frame).event, centre, cell);
  const places = frame.players.map((_, number) => placeOf(number, frame, next, share));
  places.forEach((place, number) => drawPlayer(context, view, number, centre(place), frame.players[number][2], cell));
  if (frame.event) {
    const isKept = frame.carrier !== null && (!share || next.carrier === frame.carrier);
    const ball = isKept ? places[frame.carrier] : along([frame.ball, (next ?? frame).ball], share);
    drawBall(context, centre(ball), isKept, cell);
    drawBars(context, view, cell);
  }
  context.restore();
}
