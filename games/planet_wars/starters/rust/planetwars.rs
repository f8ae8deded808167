//! A small kit for Planet Wars bots. Write a function that takes a `Game` and gives orders, and pass it to `run`.
#![allow(dead_code)] // A bot need not use every field.

use std::io::{self, BufRead};
use std::str::FromStr;

pub const NOBODY: u8 = 0;
pub const ME: u8 = 1;
pub const ENEMY: u8 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Planet {
    pub id: usize,
    pub x: f64,
    pub y: f64,
    pub owner: u8,
    pub ships: i64,
    pub growth: i64,
}

impl Planet {
    /// Turns of flight to another planet.
    pub fn distance(&self, other: &Planet) -> i64 {
        let (dx, dy) = (self.x - other.x, self.y - other.y);
        (dx * dx + dy * dy).sqrt().ceil() as i64
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Fleet {
    pub owner: u8,
    pub ships: i64,
    pub source: usize,
    pub destination: usize,
    pub trip: i64,
    pub turns_left: i64,
}

#[derive(Debug, Default)]
pub struct Game {
    /// The first turn is 1.
    pub turn: u32,
    /// By id.
    pub planets: Vec<Planet>,
    pub fleets: Vec<Fleet>,
}

impl Game {
    pub fn owned_by(&self, owner: u8) -> Vec<Planet> {
        self.planets.iter().copied().filter(|planet| planet.owner == owner).collect()
    }

    /// Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped.
    pub fn send(&mut self, source: usize, destination: usize, ships: i64) {
        let from = self.planets[source];
        let ships = ships.min(from.ships);
        if from.owner != ME || source == destination || ships <= 0 {
            return;
        }
        let trip = from.distance(&self.planets[destination]);
        self.planets[source].ships -= ships;
        self.fleets.push(Fleet { owner: ME, ships, source, destination, trip, turns_left: trip });
        println!("{source} {destination} {ships}");
    }
}

/// Log with `eprintln!`: anything from `println!` is read as an order.
pub fn run(mut play_turn: impl FnMut(&mut Game)) {
    let mut game = Game { turn: 1, ..Game::default() };
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["P", x, y, owner, ships, growth] => game.planets.push(Planet {
                id: game.planets.len(),
                x: number(x),
                y: number(y),
                owner: number(owner),
                ships: number(ships),
                growth: number(growth),
            }),
            ["F", owner, ships, source, destination, trip, turns_left] => game.fleets.push(Fleet {
                owner: number(owner),
                ships: number(ships),
                source: number(source),
                destination: number(destination),
                trip: number(trip),
                turns_left: number(turns_left),
            }),
            ["go"] => {
                play_turn(&mut game);
                println!("go");
                game = Game { turn: game.turn + 1, ..Game::default() };
            }
            _ => {}
        }
    }
}

fn number<T: FromStr>(field: &str) -> T {
    field.parse().unwrap_or_else(|_| panic!("{field} is not a number"))
}
