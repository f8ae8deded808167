/* Paints one of a bot's drawings (docs/drawings.md). `locate` is the viewer's, from the game's coordinates to the canvas. */
const TAU = 2 * Math.PI;
const NAMED = new Map(Object.entries({
  red: "#e5484d", orange: "#f2881d", yellow: "#e9c21b", green: "#2fb36e", cyan: "#1cb8d2", blue: "#3e7bfa",
  purple: "#9a62e8", pink: "#ec5fb0", white: "#fff", gray: "#8b919c", grey: "#8b919c", black: "#000",
}));
const CORNERS = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];

/** Over an edge in the board's own colour, so that it shows on any ground. */
function outline(context, path, width, { background }) {
  const { globalAlpha, strokeStyle } = context;
  Object.assign(context, { strokeStyle: background, lineWidth: width + 2, globalAlpha: 0.7 * globalAlpha });
  context.stroke(path);
  Object.assign(context, { strokeStyle, lineWidth: width, globalAlpha });
  context.stroke(path);
}

function through(points) {
  const path = new Path2D();
  for (const point of points) path.lineTo(...point);
  return path;
}

function arrowhead([fromX, fromY], [x, y], length) {
  const heading = Math.atan2(y - fromY, x - fromX);
  const barb = (side) => [x - length * Math.cos(heading + side), y - length * Math.sin(heading + side)];
  return through([barb(-0.45), [x, y], barb(0.45)]);
}

function paintText(context, text, [x, y], { width, theme }) {
  const size = width < 500 ? 11 : 13;
  Object.assign(context, { font: `650 ${size}px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  const wide = Math.min(context.measureText(text).width + 8, width);
  // Words at the board's edge move in, so that they can be read.
  const middle = x < 0 || x > width ? x : Math.min(Math.max(x, wide / 2), width - wide / 2);
  const { globalAlpha } = context;
  context.beginPath();
  context.roundRect(middle - wide / 2, y - size * 0.7, wide, size * 1.4, 4);
  Object.assign(context, { fillStyle: theme.background, globalAlpha: 0.85 * globalAlpha, lineWidth: 1.5 });
  context.fill();
  context.globalAlpha = globalAlpha;
  context.stroke();
  context.fillStyle = theme.text;
  context.fillText(text, middle, y + 0.5, wide - 8);
}

export function paintShape(context, shape, locate, view, seat) {
  const width = view.width < 500 ? 1.75 : 2.5;
  context.save();
  context.fillStyle = context.strokeStyle = NAMED.get(shape.color) ?? shape.color ?? view.seats[seat].color;
  context.globalAlpha = shape.opacity ?? (shape.cell || shape.fill ? 0.45 : 1);
  context.lineCap = context.lineJoin = "round";
  context.setLineDash(shape.dashed ? [2 * width, 3 * width] : []);
  if (shape.line) {
    const points = shape.line.map((point) => locate(point));
    if (shape.fill) context.fill(through(points));
    else outline(context, through(points), width, view.theme);
    context.setLineDash([]);
    if (shape.arrow) outline(context, arrowhead(...points.slice(-2), 5 * width), width, view.theme);
  } else if (shape.circle) {
    const [x, y] = locate(shape.circle);
    const [edgeX, edgeY] = locate([shape.circle[0] + (shape.radius ?? 0.5), shape.circle[1]]);
    const path = new Path2D();
    path.arc(x, y, Math.max(Math.hypot(edgeX - x, edgeY - y), 2), 0, TAU);
    if (shape.fill) context.fill(path);
    else outline(context, path, width, view.theme);
  } else if (shape.cell) {
    const [x, y] = shape.cell;
    context.fill(through((locate.corners ?? CORNERS).map(([right, down]) => locate([x + right, y + down]))));
  } else if (shape.at) {
    paintText(context, shape.text, locate(shape.at), view);
  }
  context.restore();
}
