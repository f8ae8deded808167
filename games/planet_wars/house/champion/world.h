// The rules, for games that are played out in the bot's head. Sides are US, THEM and 0 for nobody.
#pragma once

#include <numeric>
#include <tuple>
#include <vector>

#include "planetwars.h"
#include "timeline.h"

constexpr int US = 1, THEM = -1;
constexpr int LAST_TURN = 200;  // The protocol does not tell a bot the limit, so this is the usual one.

struct Order {
    int turn;  // From now.
    int source, destination, ships;

    auto key() const { return std::tie(turn, destination, source, ships); }
    bool operator==(const Order& other) const { return key() == other.key(); }
    bool operator<(const Order& other) const { return key() < other.key(); }
};

using Orders = std::vector<Order>;

struct Map {
    int size;
    std::vector<std::vector<int>> trips;       // At most TURNS, which also stands for the way from a planet to itself.
    std::vector<std::vector<int>> neighbours;  // Those within reach, nearest first.

    explicit Map(const Game& game) : size(static_cast<int>(game.planets.size())), trips(size), neighbours(size) {
        for (const Planet& planet : game.planets) {
            std::vector<int>& row = trips[planet.id];
            std::vector<int>& near = neighbours[planet.id];
            for (const Planet& other : game.planets) {
                row.push_back(other.id == planet.id ? TURNS : std::min(planet.distance(other), TURNS));
                if (row.back() < TURNS) near.push_back(other.id);
            }
            std::stable_sort(near.begin(), near.end(), [&](int a, int b) { return row[a] < row[b]; });
        }
    }
};

struct Place {
    int side, ships, growth;
    Line ours{}, theirs{};  // The ships that land on each turn.

    Line& landings(int of) { return of == US ? ours : theirs; }
};

// What landings do to a planet that has had its growth.
inline void fight(int& side, int& ships, int ours, int theirs) {
    if (side) {
        ships += side * (ours - theirs);
        if (ships < 0) side = -side;
        ships = std::abs(ships);
        return;
    }
    int most = std::max(ours, theirs);
    if (most <= ships) {
        ships -= most;
        return;
    }
    ships = most - std::max(ships, std::min(ours, theirs));
    if (ships) side = ours > theirs ? US : THEM;
}

// Timelines hold short numbers, so a map with more ships than fit is counted in larger units.
inline int unit_of(const Game& game) {
    constexpr long MOST = 28'000;
    long ships = 0;
    for (const Planet& planet : game.planets) ships += planet.ships + 4L * TURNS * planet.growth;
    for (const Fleet& fleet : game.fleets) ships += fleet.ships;
    return static_cast<int>(1 + ships / MOST);
}

struct World {
    const Map* map;
    int turns_left;
    std::vector<Place> places;

    World(const Map& map, const Game& game) : map(&map) {
        turns_left = game.turn <= LAST_TURN ? LAST_TURN + 1 - game.turn : LAST_TURN;
        int unit = unit_of(game);
        auto side_of = [](int owner) { return owner == ME ? US : owner == ENEMY ? THEM : 0; };
        auto units = [&](int ships, int owner) { return (ships + (owner == ME ? 0 : unit - 1)) / unit; };  // Warily.
        for (const Planet& planet : game.planets) {
            int ships = units(planet.ships, planet.owner);
            places.push_back({side_of(planet.owner), ships, (planet.growth + unit / 2) / unit});
        }
        for (const Fleet& fleet : game.fleets) {
            Line& landings = places[fleet.destination].landings(side_of(fleet.owner));
            if (fleet.turns_left < TURNS) landings[fleet.turns_left] += units(fleet.ships, fleet.owner);
        }
    }

    void launch(const Orders& orders) {
        for (const Order& order : orders) {
            if (order.turn) continue;
            Place& source = places[order.source];
            source.ships -= order.ships;
            int trip = map->trips[order.source][order.destination];
            places[order.destination].landings(source.side)[trip] += order.ships;
        }
    }

    void advance() {
        turns_left--;
        for (Place& place : places) {
            if (place.side) place.ships += place.growth;
            fight(place.side, place.ships, place.ours[1], place.theirs[1]);
            for (Line* line : {&place.ours, &place.theirs}) {
                std::copy(line->begin() + 2, line->end(), line->begin() + 1);
                line->back() = 0;
            }
        }
    }

    int ships(int side) const {
        int total = 0;
        for (const Place& place : places) {
            const Line& landings = side == US ? place.ours : place.theirs;
            total += std::accumulate(landings.begin(), landings.end(), place.side == side ? place.ships : 0);
        }
        return total;
    }

    int growth(int side) const {
        int total = 0;
        for (const Place& place : places) total += place.side == side ? place.growth : 0;
        return total;
    }
};
