// A small kit for Planet Wars bots. Write a function that takes a Game and gives orders, and pass it to run().
#pragma once

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

constexpr int NOBODY = 0, ME = 1, ENEMY = 2;

struct Planet {
    int id;
    double x, y;
    int owner, ships, growth;

    // Turns of flight to another planet.
    int distance(const Planet& other) const {
        double dx = x - other.x, dy = y - other.y;
        return static_cast<int>(std::ceil(std::sqrt(dx * dx + dy * dy)));
    }
};

struct Fleet {
    int owner, ships;
    int source, destination;  // Planet ids.
    int trip, turns_left;
};

struct Game {
    int turn = 1;
    std::vector<Planet> planets;  // By id.
    std::vector<Fleet> fleets;

    // Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped.
    void send(const Planet& source, const Planet& destination, int ships) {
        Planet& from = planets[source.id];
        ships = std::min(ships, from.ships);
        if (from.owner != ME || from.id == destination.id || ships <= 0) return;
        int trip = from.distance(destination);
        from.ships -= ships;
        fleets.push_back({ME, ships, from.id, destination.id, trip, trip});
        std::cout << from.id << ' ' << destination.id << ' ' << ships << '\n';
    }
};

// Log to std::cerr: anything on std::cout is read as an order.
template <typename PlayTurn>
void run(PlayTurn play_turn) {
    Game game;
    for (std::string word; std::cin >> word;) {
        if (word == "P") {
            Planet planet{};
            planet.id = static_cast<int>(game.planets.size());
            std::cin >> planet.x >> planet.y >> planet.owner >> planet.ships >> planet.growth;
            game.planets.push_back(planet);
        } else if (word == "F") {
            Fleet fleet{};
            std::cin >> fleet.owner >> fleet.ships >> fleet.source >> fleet.destination >> fleet.trip >> fleet.turns_left;
            game.fleets.push_back(fleet);
        } else if (word == "go") {
            play_turn(game);
            std::cout << "go" << std::endl;
            game = Game{game.turn + 1, {}, {}};
        }
    }
}
