/* Draws Terminal: the diamond, with the first seat at the bottom. Walls are squares, supports rings and turrets triangles. */
export const turnsPerSecond = 25;
export const aspect = () => 1.15;

const SIZE = 28;
const TAU = 2 * Math.PI;
const CORNERS = { 3: 0, 4: 4, 5: 6 };

const isOnBoard = (x, y) => Math.abs(x - 13.5) + Math.abs(y - 13.5) <= 14;

/** With no corners it is a circle. */
function outline(context, [x, y], radius, corners, turned = 0) {
  context.beginPath();
  if (!corners) context.arc(x, y, radius, 0, TAU);
  for (let corner = 0; corner < corners; corner++) {
    const angle = turned + (corner * TAU) / corners;
    context.lineTo(x + radius * Math.sin(angle), y - radius * Math.cos(angle));
  }
  context.closePath();
}

function drawStructure(context, [seat, kind, x, y, health, upgraded], centre, cell, { seats, theme }) {
  const turned = kind === 0 ? TAU / 8 : (seat * TAU) / 2;
  outline(context, centre(x, y), cell * [0.56, 0.36, 0.52][kind], [4, 0, 3][kind], turned);
  context.globalAlpha = 0.3 + 0.7 * health;
  context.fillStyle = context.strokeStyle = seats[seat].color;
  context.lineWidth = cell / 5;
  if (kind === 1) context.stroke();
  else context.fill();
  context.globalAlpha = 1;
  if (!upgraded) return;
  outline(context, centre(x, y), cell * 0.14, 0);
  context.fillStyle = theme.text;
  context.fill();
}

function drawStack(context, [seat, kind, x, y, count], centre, cell, { seats, theme }) {
  outline(context, centre(x, y), cell * 0.62, CORNERS[kind]);
  context.fillStyle = theme.background;
  context.fill();
  context.strokeStyle = seats[seat].color;
  context.lineWidth = Math.max(cell / 7, 1.5);
  context.stroke();
  context.fillStyle = theme.text;
  context.font = `700 ${cell * 0.72}px ${theme.font}`;
  context.fillText(count, ...centre(x, y));
}

function drawCorners(context, { frames, turn, width, height, seats, theme }) {
  const size = Math.max(Math.min(width, height) / 34, 11);
  const left = Math.max((width - height * 1.15) / 2, 0) + size / 2;
  const write = (text, x, y, colour, weight) => {
    context.font = `${weight} ${size}px ${theme.font}`;
    context.fillStyle = colour;
    context.fillText(text, x, y, Math.min(width, height) * 0.33);
  };
  context.textAlign = "left";
  frames[turn].stats.forEach(([health, structure, mobile], seat) => {
    const lines = [[seats[seat].name, seats[seat].color, 700], [`Health ${health}`, theme.text, 600], [`${structure} SP, ${mobile} MP`, theme.muted, 400]];
    lines.forEach(([text, colour, weight], row) => write(text, left, seat ? size * (1 + 1.3 * row) : height - size * (1 + 1.3 * row), colour, weight));
  });
  context.textAlign = "right";
  write(`Round ${frames[turn].turn}`, width - left, size, theme.muted, 600);
}

const cellSize = ({ width, height }) => Math.min(width, height) / (SIZE + 1);

/** Each algo is told that it has the bottom half, so the second seat's drawings are turned half round. */
export function locator(view, seat) {
  const step = seat ? -cellSize(view) : cellSize(view);
  return ([x, y]) => [view.width / 2 + (x - 13.5) * step, view.height / 2 - (y - 13.5) * step];
}

/** An algo has one turn in each round, and a round has many frames. */
export const frameOf = (turn, { setup, frames }) => setup.chapters[turn - 1]?.turn ?? frames.length;

export function draw(context, view) {
  const { frames, turn, seats, theme } = view;
  const frame = frames[turn];
  const cell = cellSize(view);
  const locate = locator(view, 0);
  const centre = (x, y) => locate([x, y]);
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.globalAlpha = 0.13;
  for (let x = 0; x < SIZE; x++) {
    for (let y = 0; y < SIZE; y++) {
      if (!isOnBoard(x, y)) continue;
      const [across, down] = centre(x, y);
      context.fillStyle = seats[y < SIZE / 2 ? 0 : 1].color;
      context.fillRect(across - cell * 0.45, down - cell * 0.45, cell * 0.9, cell * 0.9);
    }
  }
  context.globalAlpha = 1;
  for (const structure of frame.structures) drawStructure(context, structure, centre, cell, view);
  context.lineWidth = 1;
  context.strokeStyle = theme.text;
  for (const [, fromX, fromY, toX, toY] of frame.shots) {
    context.beginPath();
    context.moveTo(...centre(fromX, fromY));
    context.lineTo(...centre(toX, toY));
    context.stroke();
  }
  for (const stack of frame.stacks) drawStack(context, stack, centre, cell, view);
  // A breach is one frame long, so it is kept in sight for a few more.
  frames.slice(Math.max(turn - 5, 0), turn + 1).forEach(({ breaches }, age) => {
    for (const [x, y] of breaches) {
      outline(context, centre(x, y), cell * (2.2 - age / 4), 0);
      context.strokeStyle = "#f2a030";
      context.lineWidth = 2;
      context.stroke();
    }
  });
  drawCorners(context, view);
}
