/* Draws a chess game: the board, each side's clock and evaluation, and the moves. The pieces are outlines of our own, on a grid of 100. */
export const turnsPerSecond = 2;
export const showsClocks = true;
// A person on a phone needs squares that a finger can hit.
export const aspect = (setup) => (setup.preview ? 1 : "person" in setup && innerWidth < 640 ? 0.87 : 1.5);
const isFlipped = (setup) => setup.person === 1;

const LIGHT = "#ecdfc6";
const DARK = "#a9825f";
const INK = "#20242b";
const IVORY = "#fdfbf5";
const BASE = "M24 88v-5q0-6 6-6h40q6 0 6 6v5z";
const OUTLINES = {
  p: "M33 77q9-10 10-25h-6q0-6 7-8a12 12 0 1 1 12 0q7 2 7 8h-6q1 15 10 25z",
  r: "M32 77l4-36-7-6V17h10v8h6v-8h10v8h6v-8h10v18l-7 6 4 36z",
  n: "M32 77q0-12 9-19t9-14q-5 5-12 6l-6 7q-10 1-12-9 7-10 12-20l5-4 1-12 9 8q26 4 25 57z",
  b: "M34 77q8-7 8-15-9-4-9-15 0-13 14-24a5.5 5.5 0 1 1 6 0q14 11 14 24 0 11-9 15 0 8 8 15z",
  q: "M31 77L18 35a4.5 4.5 0 1 1 4-1l12 19 1-27a4.5 4.5 0 1 1 4-1l7 26 2-29a4.5 4.5 0 1 1 4 0l2 29 7-26a4.5 4.5 0 1 1 4 1l1 27 12-19a4.5 4.5 0 1 1 4 1L69 77z",
  k: "M32 77q-2-8-7-14-8-10-4-18 6-11 22-3l4-8V24h-7v-6h7v-8h6v8h7v6h-7v10l4 8q16-8 22 3 4 8-4 18-5 6-7 14z",
};
const DETAILS = {
  p: "",
  r: "M37 41h26",
  n: "M38 33l2-1M27 49l1-1",
  b: "M56 35l-7 11M43 62h14",
  q: "M32 68q18-5 36 0",
  k: "M50 46v19M32 68q18-5 36 0",
};
const paths = new Map();

function path(outline) {
  if (!paths.has(outline)) paths.set(outline, new Path2D(outline));
  return paths.get(outline);
}

/** By square, from a1 = 0 to h8 = 63. */
function piecesOf({ board }) {
  return [...board.split("/").reverse().join("").replace(/\d/g, (count) => ".".repeat(count))];
}

const squareCalled = (name) => name.charCodeAt(0) - 97 + 8 * (name[1] - 1);
const isWhite = (piece) => piece < "a";

function drawPiece(context, piece, x, y, cell) {
  const kind = piece.toLowerCase();
  context.save();
  context.translate(x, y);
  context.scale(cell / 100, cell / 100);
  context.lineWidth = 3.2;
  context.lineJoin = context.lineCap = "round";
  context.fillStyle = isWhite(piece) ? IVORY : "#343a44";
  context.strokeStyle = INK;
  for (const outline of [OUTLINES[kind], BASE]) {
    context.fill(path(outline));
    context.stroke(path(outline));
  }
  context.strokeStyle = isWhite(piece) ? INK : "#c9ced6";
  context.stroke(path(DETAILS[kind]));
  context.restore();
}

/** The pieces that are on their way to the next frame: where each starts -> where it ends. Castling has two. */
function journeys(pieces, next) {
  const after = piecesOf(next);
  const start = squareCalled(next.move);
  if (!/^[O0o]/.test(next.san)) return new Map([[start, squareCalled(next.move.slice(2))]]);
  const corner = start - (start % 8);
  const isLong = next.san.replace(/[^-]/g, "").length > 1;
  const rook = pieces.findIndex((piece, square) => /r/i.test(piece) && after[square] !== piece);
  return new Map([
    [start, corner + (isLong ? 2 : 6)],
    [rook, corner + (isLong ? 3 : 5)],
  ]);
}

function drawBoard(context, { setup, frames, turn, progress, theme }, left, top, size) {
  const cell = size / 8;
  const seen = (square) => (isFlipped(setup) ? 63 - square : square);
  const place = (square) => [left + (seen(square) % 8) * cell, top + (7 - Math.floor(seen(square) / 8)) * cell];
  const frame = frames[turn];
  const pieces = piecesOf(frame);
  const touched = frame.move ? [frame.move, frame.move.slice(2)].map(squareCalled) : [];
  const checked = /[+#]/.test(frame.san ?? "") ? pieces.indexOf(sideOf(setup, turn) ? "K" : "k") : -1;
  context.font = `600 ${cell / 5}px ${theme.font}`;
  pieces.forEach((_, square) => {
    const [x, y] = place(square);
    const isLight = (square + Math.floor(square / 8)) % 2 === 1;
    const box = [Math.round(x), Math.round(y), Math.round(x + cell) - Math.round(x), Math.round(y + cell) - Math.round(y)];
    context.fillStyle = isLight ? LIGHT : DARK;
    context.fillRect(...box);
    if (square === checked || touched.includes(square)) {
      context.fillStyle = square === checked ? "rgba(220, 50, 40, 0.65)" : "rgba(240, 200, 40, 0.45)";
      context.fillRect(...box);
    }
    if (cell < 36) return;
    context.fillStyle = isLight ? "#7d5c3e" : IVORY;
    context.textAlign = "left";
    if (seen(square) % 8 === 0) context.fillText(Math.floor(square / 8) + 1, x + cell * 0.04, y + cell * 0.14);
    context.textAlign = "right";
    if (seen(square) < 8) context.fillText("abcdefgh"[square % 8], x + cell * 0.97, y + cell * 0.88);
  });
  // A piece rests for most of a turn, then slides.
  const share = frames[turn + 1] ? Math.max((progress ?? 0) - 0.6, 0) / 0.4 : 0;
  const moving = share ? journeys(pieces, frames[turn + 1]) : new Map();
  const order = [...pieces.keys()].sort((one, other) => moving.has(one) - moving.has(other));
  for (const square of order.filter((each) => pieces[each] !== ".")) {
    const [x, y] = place(square);
    const [endX, endY] = place(moving.get(square) ?? square);
    drawPiece(context, pieces[square], x + (endX - x) * share, y + (endY - y) * share, cell);
  }
}

function clockText(seconds) {
  if (seconds < 60) return `0:${(Math.floor(seconds * 10) / 10).toFixed(1).padStart(4, "0")}`;
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function fitted(context, text, width) {
  let letters = [...text];
  if (context.measureText(text).width <= width) return text;
  while (letters.length > 1 && context.measureText(`${letters.join("")}…`).width > width) letters = letters.slice(0, -1);
  return `${letters.join("")}…`;
}

/** The side that made the move of this turn: 0 for White. */
const sideOf = (setup, turn) => (setup.first_side + turn + 1) % 2;

function drawSide(context, { setup, frames, turn, seats, theme, thinking = null }, side, left, top, width, unit) {
  const isToMove = (turn < frames.length - 1 || thinking !== null) && sideOf(setup, turn + 1) === side;
  context.beginPath();
  context.roundRect(left, top, width, 3.4 * unit, unit / 2);
  context.lineWidth = isToMove ? 2 : 1;
  context.strokeStyle = isToMove ? seats[side].color : theme.line;
  context.stroke();
  context.beginPath();
  context.arc(left + unit, top + 1.05 * unit, 0.4 * unit, 0, 2 * Math.PI);
  context.fillStyle = side ? INK : IVORY;
  context.strokeStyle = theme.muted;
  context.lineWidth = 1;
  context.fill();
  context.stroke();
  context.textAlign = "left";
  context.fillStyle = theme.text;
  context.font = `650 ${unit}px ${theme.font}`;
  context.fillText(fitted(context, seats[side].name, width - 2.3 * unit), left + 1.8 * unit, top + 1.1 * unit);
  const seconds = frames[turn].clocks?.[side];
  const clock = typeof seconds === "number" ? clockText(Math.max(seconds - (isToMove ? thinking : 0), 0)) : "";
  context.fillText(clock, left + 0.6 * unit, top + 2.45 * unit);
  const room = width - context.measureText(clock).width - 1.6 * unit;
  const last = frames[sideOf(setup, turn) === side ? turn : turn - 1];
  if (!last?.score) return;
  context.textAlign = "right";
  context.fillStyle = theme.muted;
  context.font = `${0.9 * unit}px ${theme.font}`;
  // A frame has the engine's own view. People read a score as White's.
  const short = side && /[1-9]/.test(last.score) ? last.score.replace(/^./, (sign) => (sign === "+" ? "-" : "+")) : last.score;
  const long = last.depth ? `${short} at depth ${last.depth}` : short;
  const score = context.measureText(long).width <= room ? long : short;
  context.fillText(score, left + width - 0.6 * unit, top + 2.45 * unit);
}

/** The moves so far, so that the list gives nothing away. */
function drawMoves(context, { setup, frames, turn, theme }, left, top, width, height, unit) {
  const pitch = 1.55 * unit;
  const rowOf = (ply) => Math.floor((ply - 1 + setup.first_side) / 2);
  const isOver = turn === frames.length - 1 && setup.result;
  const lastRow = (turn ? rowOf(turn) : -1) + (isOver ? 1 : 0);
  const firstRow = Math.max(lastRow + 1 - Math.floor(height / pitch), 0);
  const middle = (row) => top + (row - firstRow + 0.5) * pitch;
  const numbers = Math.min(2.8 * unit, width / 4.5);
  const column = (width - numbers) / 2;
  for (let ply = Math.max(2 * firstRow + 1 - setup.first_side, 1); ply <= turn; ply++) {
    const side = sideOf(setup, ply);
    const x = left + numbers + side * column;
    const y = middle(rowOf(ply));
    if (!side || ply === 1) {
      context.font = `${0.85 * unit}px ${theme.font}`;
      context.fillStyle = theme.muted;
      context.textAlign = "right";
      context.fillText(setup.first_move + rowOf(ply), left + numbers - 0.4 * unit, y);
    }
    if (ply === turn) {
      context.beginPath();
      context.roundRect(x, y - pitch / 2, column, pitch, unit / 3);
      context.fillStyle = theme.line;
      context.fill();
    }
    context.font = `${frames[ply].book ? "italic " : ""}${ply === turn ? 650 : 450} ${unit}px ${theme.font}`;
    context.fillStyle = frames[ply].book && ply !== turn ? theme.muted : theme.text;
    context.textAlign = "left";
    context.fillText(frames[ply].san, x + 0.3 * unit, y, column - 0.4 * unit);
  }
  if (!isOver) return;
  context.font = `700 ${unit}px ${theme.font}`;
  context.fillStyle = theme.text;
  context.textAlign = "center";
  context.fillText(setup.result.replaceAll("1/2", "½").replace("-", " – "), left + width / 2, middle(lastRow));
}

/** Where the board goes, and how wide the panel beside it is. */
function layout({ width, height }) {
  const margin = Math.min(width, height) * 0.025;
  if (height > width) return { margin, size: width - 2 * margin, panel: 0, left: margin, top: margin };
  const size = Math.min(height - 2 * margin, (width - 3 * margin) / 1.44);
  const panel = Math.min(width - size - 3 * margin, size * 0.5);
  return { margin, size, panel, left: (width - size - margin - panel) / 2, top: (height - size) / 2 };
}

/** A bot's drawings name a square as [file, rank], from a1 = [0, 0]. */
export function locator(view) {
  const { left, top, size } = layout(view);
  const seen = (line) => (isFlipped(view.setup) ? 7 - line : line);
  return ([file, rank]) => [left + ((seen(file) + 0.5) * size) / 8, top + ((7.5 - seen(rank)) * size) / 8];
}

export function draw(context, view) {
  const { setup, width, height } = view;
  context.textBaseline = "middle";
  if (setup.preview) {
    const size = Math.min(width, height);
    drawBoard(context, view, (width - size) / 2, (height - size) / 2, size);
    return;
  }
  const { margin, size, panel, left, top } = layout(view);
  const unit = Math.max(size / 34, 10.5);
  const side = left + size + margin;
  drawBoard(context, view, left, top, size);
  if (!panel) {
    const half = (size - margin) / 2;
    for (const each of [0, 1]) drawSide(context, view, each, left + each * (half + margin), top + size + margin, half, unit);
    return;
  }
  const near = isFlipped(setup) ? 1 : 0;
  drawSide(context, view, 1 - near, side, top, panel, unit);
  drawSide(context, view, near, side, top + size - 3.4 * unit, panel, unit);
  drawMoves(context, view, side, top + 3.8 * unit, panel, size - 7.6 * unit, unit);
}
