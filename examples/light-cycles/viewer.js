/* A frame has each rider's square, or null once it is out. Riders are numbered, so colour is not the only clue. */
export const turnsPerSecond = 12;
export const aspect = (setup) => setup.width / setup.height;

const cellSize = (setup, width, height) => Math.min((width - 24) / setup.width, (height - 24) / setup.height);

/** Where the middle of a square is on the canvas, for bots' drawings. */
export function locator({ setup, width, height }) {
  const cell = cellSize(setup, width, height);
  return ([x, y]) => [width / 2 + (x + 0.5 - setup.width / 2) * cell, height / 2 + (y + 0.5 - setup.height / 2) * cell];
}

export function draw(context, { setup, frames, turn, progress, width, height, seats, theme }) {
  const cell = cellSize(setup, width, height);
  const centre = ([x, y]) => [(x + 0.5) * cell, (y + 0.5) * cell];
  context.translate((width - cell * setup.width) / 2, (height - cell * setup.height) / 2);
  context.fillStyle = context.strokeStyle = theme.muted;
  context.strokeRect(0, 0, cell * setup.width, cell * setup.height);
  for (const [x, y] of setup.walls) context.fillRect(x * cell + 1, y * cell + 1, cell - 2, cell - 2);
  Object.assign(context, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  context.font = `700 ${cell * 0.7}px ${theme.font}`;

  seats.forEach(({ color }, seat) => {
    const trail = frames.slice(0, turn + 1).flatMap((frame) => (frame[seat] ? [frame[seat]] : []));
    const [last, next] = [trail.at(-1), frames[turn + 1]?.[seat]];
    const head = centre(next ? last.map((value, axis) => value + (next[axis] - value) * progress) : last);
    context.globalAlpha = frames[turn][seat] ? 1 : 0.45;
    context.fillStyle = context.strokeStyle = color;
    context.lineWidth = cell * 0.45;
    context.beginPath();
    for (const square of trail) context.lineTo(...centre(square));
    context.lineTo(...head);
    context.stroke();
    context.globalAlpha = 1;
    context.beginPath();
    context.arc(...head, cell * 0.52, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = theme.background;
    context.fillText(frames[turn][seat] ? seat + 1 : "×", ...head);
  });
}
