//! Each planet sends just enough ships to take its nearest target. Change `play_turn` to make the bot your own.
mod planetwars;

use planetwars::{run, Game, ENEMY, ME};
use std::collections::HashSet;

fn play_turn(game: &mut Game) {
    let ours = game.fleets.iter().filter(|fleet| fleet.owner == ME);
    let mut claimed: HashSet<usize> = ours.map(|fleet| fleet.destination).collect();
    for source in game.owned_by(ME) {
        let targets = game.planets.iter().filter(|other| other.owner != ME && !claimed.contains(&other.id));
        if let Some(&target) = targets.min_by_key(|other| source.distance(other)) {
            let mut needed = target.ships + 1;
            if target.owner == ENEMY {
                needed += target.growth * source.distance(&target);
            }
            if needed <= source.ships {
                game.send(source.id, target.id, needed);
                claimed.insert(target.id);
            }
        }
    }
}

fn main() {
    run(play_turn);
}
