// Each planet sends just enough ships to take its nearest target. Change playTurn to make the bot your own.
import { ENEMY, Game, ME, distance, run } from "./planetwars";

function playTurn(game: Game): void {
  const claimed = new Set(game.fleets.filter((fleet) => fleet.owner === ME).map((fleet) => fleet.destination));
  for (const source of game.planets.filter((planet) => planet.owner === ME)) {
    const [target] = game.planets
      .filter((other) => other.owner !== ME && !claimed.has(other.id))
      .sort((a, b) => distance(source, a) - distance(source, b));
    if (!target) continue;
    let needed = target.ships + 1;
    if (target.owner === ENEMY) needed += target.growth * distance(source, target);
    if (needed <= source.ships) {
      game.send(source, target, needed);
      claimed.add(target.id);
    }
  }
}

run(playTurn);
