/* Draws the OpenSpiel games that have boards, and the small poker games. The second player's pieces have a ring as well as their own colour. */
export const turnsPerSecond = 2.5;
export const aspect = () => 1.45;

const TAU = 2 * Math.PI;
const LIGHT = "#ecdfc6";
const DARK = "#b8946f";
const INK = "#20242b";
const IVORY = "#fdfbf5";
const SURFACES = { columns: "#27406e", othello: "#cfe3d3", go: "#e6cf9f", gomoku: "#e6cf9f" };
const HEX_CORNERS = [[1, 1], [-1, 2], [-2, 1], [-1, -1], [1, -2], [2, -1]].map(([across, down]) => [across / 3, down / 3]);
const CHEQUERED = ["checkers", "pawns", "clobber"];

function disc(context, x, y, radius, fill) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fillStyle = fill;
  context.fill();
}

function stroke(context, points, colour, width) {
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

function label(context, text, x, y, size, colour, { font }, width) {
  context.font = `600 ${size}px ${font}`;
  context.fillStyle = colour;
  context.fillText(text, x, y, width);
}

function drawPiece(context, kind, mark, x, y, cell, colours) {
  const player = "0A".includes(mark) ? 0 : 1;
  const colour = colours[player];
  const reach = cell * 0.26;
  if (kind === "marks" && player === 0) {
    for (const way of [1, -1]) stroke(context, [[x - reach, y - way * reach], [x + reach, y + way * reach]], colour, cell / 9);
    return;
  }
  if (kind !== "marks") disc(context, x, y, cell * 0.41, colour);
  if (player === 1) {
    context.beginPath();
    context.arc(x, y, kind === "marks" ? reach * 1.1 : reach, 0, TAU);
    context.strokeStyle = kind === "marks" ? colour : IVORY;
    context.lineWidth = kind === "marks" ? cell / 9 : Math.max(cell / 16, 1);
    context.stroke();
  }
  if ("AB".includes(mark)) {
    const crown = [[-1, 0.7], [-1, -0.6], [-0.5, 0], [0, -0.8], [0.5, 0], [1, -0.6], [1, 0.7], [-1, 0.7]];
    stroke(context, crown.map(([right, down]) => [x + right * cell * 0.15, y + down * cell * 0.15]), IVORY, 1);
    context.fillStyle = IVORY;
    context.fill();
  }
}

function hexagon(x, y, cell) {
  const corner = (n) => [x + (cell / Math.sqrt(3)) * Math.sin((n * TAU) / 6), y - (cell / Math.sqrt(3)) * Math.cos((n * TAU) / 6)];
  return [0, 1, 2, 3, 4, 5, 6].map(corner);
}

function drawCell(context, kind, { row, column, rows, columns }, x, y, cell, colours, theme) {
  const half = cell / 2;
  if (kind === "hex") {
    const corners = hexagon(x, y, cell);
    stroke(context, corners, theme.muted, 1);
    const edges = [[row === 0, [5, 0, 1], 0], [row === rows - 1, [2, 3, 4], 0], [column === 0, [3, 4, 5], 1], [column === columns - 1, [0, 1, 2], 1]];
    for (const [isEdge, ends, player] of edges) {
      if (isEdge) stroke(context, ends.map((n) => corners[n]), colours[player], Math.max(cell / 8, 2));
    }
  } else if (CHEQUERED.includes(kind)) {
    context.fillStyle = (rows - row + column) % 2 ? DARK : LIGHT;
    context.fillRect(x - half, y - half, cell + 0.5, cell + 0.5);
  } else if (kind === "columns") {
    disc(context, x, y, cell * 0.41, theme.background);
  } else if (kind === "go" || kind === "gomoku") {
    stroke(context, [[column ? x - half : x, y], [column < columns - 1 ? x + half : x, y]], "#7d6434", 1);
    stroke(context, [[x, row ? y - half : y], [x, row < rows - 1 ? y + half : y]], "#7d6434", 1);
  } else {
    const [colour, width] = kind === "marks" ? [theme.muted, Math.max(cell / 40, 1)] : ["#7fa589", 1];
    if (column) stroke(context, [[x - half, y - half], [x - half, y + half]], colour, width);
    if (row) stroke(context, [[x - half, y - half], [x + half, y - half]], colour, width);
  }
}

/** The size of the caption's letters, and the band of the canvas that is left for the board. */
function band({ height }) {
  const size = Math.max(Math.min(height / 28, 17), 12);
  return { size, top: size * 0.7, height: height - size * 3.2 };
}

/** `centre` gives the middle of the cell [column, row]. */
function gridLayout({ setup, frames, turn, width }, top, height) {
  const { grid } = frames[turn];
  const rows = grid.length;
  const columns = grid[0]?.length ?? 0;
  const [slant, pitch] = setup.board === "hex" ? [0.5, Math.sqrt(3) / 2] : [0, 1];
  const across = columns + slant * (rows - 1);
  const down = 1 + pitch * (rows - 1) + slant / 2;
  const cell = Math.min((width * 0.94) / across, height / down);
  const left = (width - cell * across) / 2;
  const upper = top + (height - cell * (1 + pitch * (rows - 1))) / 2;
  const centre = ([column, row]) => [left + cell * (column + slant * row + 0.5), upper + cell * (pitch * row + 0.5)];
  return { rows, columns, cell, left, upper, centre };
}

/** A bot's drawings name a cell as [column, row], from the top left. A card table has no places. */
export function locator(view) {
  const { top, height } = band(view);
  if (!view.frames[view.turn].grid) return null;
  return Object.assign(gridLayout(view, top, height).centre, view.setup.board === "hex" && { corners: HEX_CORNERS });
}

function drawGrid(context, view, colours, top, height) {
  const { setup, frames, turn, theme } = view;
  const { grid, said } = frames[turn];
  const kind = setup.board;
  const { rows, columns, cell, left, upper, centre } = gridLayout(view, top, height);
  if (SURFACES[kind]) {
    context.beginPath();
    context.roundRect(left, upper, cell * columns, cell * rows, cell / 6);
    context.fillStyle = SURFACES[kind];
    context.fill();
  }
  const cells = grid.flatMap((marks, row) =>
    [...marks].map((mark, column) => ({
      mark,
      place: { row, column, rows, columns },
      x: centre([column, row])[0],
      y: centre([column, row])[1],
    })),
  ).filter((each) => each.mark !== " ");
  for (const { place, x, y } of cells) drawCell(context, kind, place, x, y, cell, colours, theme);
  for (const { mark, place, x, y } of cells.filter((each) => each.mark !== ".")) {
    drawPiece(context, kind, mark, x, y, kind === "hex" ? cell * 0.92 : cell, colours);
    const before = said.length ? frames[turn - 1].grid[place.row][place.column] : mark;
    const isNew = before === "." || (kind !== "othello" && before !== mark);
    if (isNew && kind !== "marks") disc(context, x, y, Math.max(cell / 12, 1.5), INK);
  }
}

function drawCard(context, rank, x, y, size, theme) {
  context.beginPath();
  context.roundRect(x - size * 0.36, y - size / 2, size * 0.72, size, size / 10);
  context.fillStyle = rank ? IVORY : "rgba(255, 255, 255, 0.12)";
  context.fill();
  if (rank) label(context, rank, x, y, size / 2, INK, theme);
}

function drawPoker(context, { setup, frames, turn, width, seats, theme }, colours, top, height) {
  const frame = frames[turn];
  const tableWidth = Math.min(width * 0.94, height * 2);
  context.beginPath();
  context.roundRect((width - tableWidth) / 2, top, tableWidth, height, height / 8);
  context.fillStyle = "#1d5c40";
  context.fill();
  const room = tableWidth / (frame.cards.length + 0.4);
  const size = Math.min(height * 0.27, room * 1.1);
  const text = Math.max(Math.min(height / 19, 20), 11);
  const pot = frame.bets.reduce((sum, bet) => sum + bet, 0);
  if (setup.board === "leduc") drawCard(context, frame.shared[0], width / 2, top + height * 0.19, size, theme);
  label(context, `Pot ${pot}`, width / 2, top + height * (setup.board === "leduc" ? 0.39 : 0.22), text * 1.2, IVORY, theme);
  frame.cards.forEach((rank, player) => {
    // Each bot keeps its place at the table, whichever player it is in this hand.
    const seat = frame.seats[player];
    const x = width / 2 + (seat - (frame.cards.length - 1) / 2) * room;
    context.globalAlpha = frame.folded[player] ? 0.4 : 1;
    drawCard(context, rank, x, top + height * 0.6, size, theme);
    context.globalAlpha = 1;
    context.fillStyle = colours[player];
    context.fillRect(x - size * 0.36, top + height * 0.6 + size * 0.55, size * 0.72, 4);
    label(context, seats[seat].name, x, top + height * 0.83, text, IVORY, theme, room * 0.95);
    const gain = frame.returns?.[player];
    const status = frame.folded[player] ? "folded" : `${frame.bets[player]} in`;
    const words = gain === undefined ? status : `${gain > 0 ? "wins" : "loses"} ${Math.abs(gain)}`;
    label(context, gain === 0 ? "even" : words, x, top + height * 0.92, text, gain > 0 ? "#ffd95e" : "#cfe3d3", theme, room * 0.95);
  });
}

function caption({ setup, frames, turn, seats }) {
  const frame = frames[turn];
  const moves = frame.said.map(([player, name]) => `${seats[frame.seats[player]].name}: ${name}`);
  const first = `${seats[frame.seats[0]].name} is the first player`;
  return [frame.hand && `Hand ${frame.hand} of ${setup.hands}`, moves.join(", ") || first].filter(Boolean).join(" · ");
}

/** A hand's last frame, which the next deal would otherwise wipe away at once. */
export const lingers = (frame) => "returns" in frame;

export function draw(context, view) {
  const { frames, turn, width, height, seats, theme } = view;
  const colours = frames[turn].seats.map((seat) => seats[seat].color);
  const { size, top, height: room } = band(view);
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineCap = context.lineJoin = "round";
  (frames[turn].grid ? drawGrid : drawPoker)(context, view, colours, top, room);
  label(context, caption(view), width / 2, height - size * 1.2, size, theme.text, theme, width * 0.96);
}
