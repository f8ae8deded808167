// A small kit for Planet Wars bots. Write a function that takes a Game and gives orders, and pass it to run().
// For Node's types in your editor: npm install --save-dev @types/node. The site does not need them.
import { createInterface } from "node:readline";

export const NOBODY = 0, ME = 1, ENEMY = 2;

export interface Planet {
  id: number;
  x: number;
  y: number;
  owner: number;
  ships: number;
  growth: number;
}

/** Its source and destination are planet ids. */
export interface Fleet {
  owner: number;
  ships: number;
  source: number;
  destination: number;
  trip: number;
  turnsLeft: number;
}

/** Turns of flight between two planets. */
export function distance(a: Planet, b: Planet): number {
  const dx = a.x - b.x, dy = a.y - b.y;
  return Math.ceil(Math.sqrt(dx * dx + dy * dy));
}

export class Game {
  planets: Planet[] = [];
  fleets: Fleet[] = [];
  orders: string[] = [];

  /** The first turn is 1. */
  constructor(readonly turn: number) {}

  /** Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped. */
  send(source: Planet, destination: Planet, ships: number): void {
    ships = Math.min(Math.floor(ships), source.ships);
    if (source.owner !== ME || source === destination || !(ships > 0)) return;
    const trip = distance(source, destination);
    source.ships -= ships;
    this.fleets.push({ owner: ME, ships, source: source.id, destination: destination.id, trip, turnsLeft: trip });
    this.orders.push(`${source.id} ${destination.id} ${ships}\n`);
  }
}

/** Log with console.error: anything from console.log is read as an order. */
export function run(playTurn: (game: Game) => void): void {
  let game = new Game(1);
  createInterface({ input: process.stdin }).on("line", (line: string) => {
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
