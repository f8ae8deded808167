/* Draws Planet Wars. The second seat's planets have a double ring and its fleets are hollow, for those who cannot tell the colours apart. */
export const turnsPerSecond = 7;

const TAU = 2 * Math.PI;

function bounds({ planets }) {
  const [xs, ys] = [0, 1].map((axis) => planets.map((planet) => planet[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, across: Math.max(...xs) - left, down: Math.max(...ys) - top };
}

export function aspect(setup) {
  const { across, down } = bounds(setup);
  return Math.min(Math.max((across + 1) / (down + 1), 1), 2);
}

const largestRadius = (width, height) => Math.min(width, height) * 0.052;

/** From the map's x and y, which a bot's drawings use too, to the canvas. */
export function locator({ setup, width, height }) {
  const { left, top, across, down } = bounds(setup);
  const margin = largestRadius(width, height) * 1.2 + 14;
  const fit = Math.min((width - 2 * margin) / (across || 1), (height - 2 * margin) / (down || 1));
  return ([x, y]) => [width / 2 + (x - left - across / 2) * fit, height / 2 + (y - top - down / 2) * fit];
}

/** Where each planet goes on the canvas. Its size shows its growth, as far as its neighbours leave room. */
function layout(setup, width, height) {
  const locate = locator({ setup, width, height });
  const largest = largestRadius(width, height);
  const fastest = Math.max(1, ...setup.planets.map((planet) => planet[2]));
  const planets = setup.planets.map(([mapX, mapY, growth]) => {
    const [x, y] = locate([mapX, mapY]);
    return { x, y, wanted: largest * (0.5 + (0.5 * growth) / fastest), growth };
  });
  for (const planet of planets) {
    const room = planets.map((other) =>
      other === planet ? 1 : (0.92 * Math.hypot(planet.x - other.x, planet.y - other.y)) / (planet.wanted + other.wanted),
    );
    planet.radius = planet.wanted * Math.max(0.5, Math.min(...room));
  }
  return { planets, unit: largest };
}

const flights = new WeakMap();

/** A frame lists only the fleets that have just set out. This lists, for each turn, all that fly during it. */
function fleetsByTurn(frames) {
  if (!flights.has(frames)) {
    const flying = frames.map(() => []);
    frames.forEach(({ launched }, turn) => {
      for (const [owner, ships, from, to, trip, left] of launched) {
        const fleet = { owner, ships, from, to, trip, lands: turn + left };
        for (let at = Math.max(turn - 1, 0); at < Math.min(fleet.lands, frames.length); at++) flying[at].push(fleet);
      }
    });
    flights.set(frames, flying);
  }
  return flights.get(frames);
}

function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, Math.max(radius, 0), 0, TAU);
}

function drawStars(context, width, height, theme) {
  let seed = 7;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  context.fillStyle = theme.muted;
  for (let star = 0; star < 110; star++) {
    context.globalAlpha = (theme.dark ? 0.5 : 0.3) * random();
    circle(context, random() * width, random() * height, 0.4 + random());
    context.fill();
  }
  context.globalAlpha = 1;
}

function drawFleet(context, fleet, from, to, time, colour, unit, theme) {
  const done = 1 - (fleet.lands - time) / fleet.trip;
  const gap = Math.hypot(to.x - from.x, to.y - from.y) - from.radius - to.radius;
  const heading = Math.atan2(to.y - from.y, to.x - from.x);
  const flown = from.radius + gap * done;
  const size = unit * Math.min(0.11 + 0.024 * Math.sqrt(fleet.ships), 0.42);
  const [x, y] = [from.x + Math.cos(heading) * flown, from.y + Math.sin(heading) * flown];

  context.save();
  context.translate(x, y);
  context.rotate(heading);
  context.strokeStyle = colour;
  context.globalAlpha = 0.12;
  context.lineWidth = 1;
  context.beginPath();
  context.moveTo(0, 0);
  context.lineTo(gap * (1 - done), 0);
  context.stroke();
  context.globalAlpha = 1;
  context.fillStyle = fleet.owner === 1 ? colour : theme.background;
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.beginPath();
  for (const [ahead, aside] of [[1, 0], [-0.8, 0.7], [-0.35, 0], [-0.8, -0.7]]) context.lineTo(ahead * size, aside * size);
  context.closePath();
  context.fill();
  context.stroke();
  context.restore();

  if (fleet.labelled) {
    const aside = size + unit * 0.3;
    context.font = `500 ${Math.max(9, unit * 0.36)}px ${theme.font}`;
    context.fillStyle = theme.muted;
    context.fillText(fleet.ships, x + Math.sin(heading) * aside, y - Math.cos(heading) * aside);
  }
}

function drawPlanet(context, { x, y, radius }, owner, ships, colour, theme) {
  const fill = (style, alpha, size = radius) => {
    Object.assign(context, { fillStyle: style, globalAlpha: alpha });
    circle(context, x, y, size);
    context.fill();
  };
  const ring = (size, width, alpha) => {
    Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    circle(context, x, y, size);
    context.stroke();
  };
  if (owner) {
    const glow = context.createRadialGradient(x, y, radius, x, y, radius * 1.9);
    glow.addColorStop(0, colour);
    glow.addColorStop(1, colour.replace(")", ", 0)"));
    fill(glow, theme.dark ? 0.2 : 0.13, radius * 1.9);
  }
  fill(theme.background, 1);
  fill(colour, owner ? (theme.dark ? 0.42 : 0.3) : 0.12);
  ring(radius, owner ? 2 : 1, owner ? 1 : 0.45);
  if (owner === 2) ring(radius + 3.5, 1, 0.9);

  context.globalAlpha = 1;
  context.fillStyle = owner ? theme.text : theme.muted;
  const size = Math.min(radius * 0.85, (radius * 2.6) / String(ships).length);
  context.font = `${owner ? 650 : 500} ${Math.max(8.5, size)}px ${theme.font}`;
  context.fillText(ships, x, y + 0.5);
}

export function draw(context, { setup, frames, turn, progress, paused, width, height, seats, theme }) {
  const { planets, unit } = layout(setup, width, height);
  const { owners, ships, forfeited = [] } = frames[turn];
  const colour = (owner) => seats[owner - 1]?.color ?? theme.muted;
  const time = turn + progress;
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  drawStars(context, width, height, theme);

  // On a whole turn, the fleets of the next have not set out yet.
  const fleets = fleetsByTurn(frames)[turn].filter(
    ({ owner, from, to, lands, trip }) => from !== to && lands - trip < time && !forfeited.includes(owner),
  );
  // In a crowded sky only the largest fleets carry their numbers.
  const small = fleets.map((fleet) => fleet.ships).sort((a, b) => b - a)[Math.round(unit * 0.6)] ?? 0;
  for (const fleet of fleets) {
    const shown = { ...fleet, labelled: fleet.ships > small };
    drawFleet(context, shown, planets[fleet.from], planets[fleet.to], time, colour(fleet.owner), unit, theme);
  }

  planets.forEach((planet, id) => {
    drawPlanet(context, planet, owners[id], ships[id], colour(owners[id]), theme);
    if (paused && width > 300) {
      // Orders and logs name planets by number.
      Object.assign(context, { font: `${Math.max(8, unit * 0.34)}px ${theme.font}`, fillStyle: theme.muted });
      context.fillText(`#${id}`, planet.x, planet.y + planet.radius + 6 + unit * 0.18);
    }
    // A capture sends out a ripple for two turns.
    const age = [0, 1].find((ago) => turn > ago && frames[turn - ago - 1].owners[id] !== owners[id]);
    if (age === undefined || turn === frames.length - 1) return;
    const spread = (age + progress) / 2;
    Object.assign(context, { strokeStyle: colour(owners[id]), lineWidth: 2, globalAlpha: 0.7 * (1 - spread) });
    circle(context, planet.x, planet.y, planet.radius + 4 + unit * spread);
    context.stroke();
    context.globalAlpha = 1;
  });
}
