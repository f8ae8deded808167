// A small kit for Planet Wars bots. Write a function that takes a Game and gives orders, and pass it to run().
const readline = require("readline");

const NOBODY = 0, ME = 1, ENEMY = 2;

/** Turns of flight between two planets. */
function distance(a, b) {
  const dx = a.x - b.x, dy = a.y - b.y;
  return Math.ceil(Math.sqrt(dx * dx + dy * dy));
}

class Game {
  constructor(turn) {
    this.turn = turn; // The first turn is 1.
    this.planets = []; // { id, x, y, owner, ships, growth }, by id.
    this.fleets = []; // { owner, ships, source, destination, trip, turnsLeft }, with planet ids.
    this.orders = [];
  }

  /** Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped. */
  send(source, destination, ships) {
    ships = Math.min(Math.floor(ships), source.ships);
    if (source.owner !== ME || source === destination || !(ships > 0)) return;
    const trip = distance(source, destination);
    source.ships -= ships;
    this.fleets.push({ owner: ME, ships, source: source.id, destination: destination.id, trip, turnsLeft: trip });
    this.orders.push(`${source.id} ${destination.id} ${ships}\n`);
  }
}

/** Log with console.error: anything from console.log is read as an order. */
function run(playTurn) {
  let game = new Game(1);
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const [kind, ...fields] = line.split(" ");
    if (kind === "P") {
      const [x, y, owner, ships, growth] = fields.map(Number);
      game.planets.push({ id: game.planets.length, x, y, owner, ships, growth });
    } else if (kind === "F") {
      const [owner, ships, source, destination, trip, turnsLeft] = fields.map(Number);
      game.fleets.push({ owner, ships, source, destination, trip, turnsLeft });
    } else if (kind === "go") {
      playTurn(game);
      process.stdout.write(game.orders.join("") + "go\n");
      game = new Game(game.turn + 1);
    }
  });
}

module.exports = { NOBODY, ME, ENEMY, distance, run };
