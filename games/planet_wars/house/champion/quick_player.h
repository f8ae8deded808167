// A whole move with no search: the most promising steps, added greedily, and then the idle ships.
#pragma once

#include "redistribution.h"
#include "steps.h"

struct Prospect {
    int target;
    float gain, yield;
};

inline void find_prospects(Position& position, std::vector<Prospect>& prospects) {
    prospects.clear();
    float before = position.score;
    for (int target = 0; target < position.map->size; target++) {
        std::size_t given = position.orders.size();
        int steps = add_best_steps(position, target);
        if (!steps) continue;
        float ships = 0;
        for (; given < position.orders.size(); given++) ships += position.orders[given].ships;
        float gain = position.score - before;
        prospects.push_back({target, gain, gain / std::pow(ships, position.weights->thrift)});
        while (steps--) position.take_back();
    }
}

inline int add_in_order(Position& position, const std::vector<Prospect>& prospects) {
    int steps = 0;
    for (const Prospect& prospect : prospects) steps += add_best_steps(position, prospect.target);
    return steps;
}

// Tries them by gain and by gain for each ship.
inline void add_prospects(Position& position, std::vector<Prospect>& by_yield) {
    static std::vector<Prospect> by_gain;
    by_gain = by_yield;
    std::sort(by_gain.begin(), by_gain.end(), [](Prospect a, Prospect b) { return a.gain > b.gain; });
    std::sort(by_yield.begin(), by_yield.end(), [](Prospect a, Prospect b) { return a.yield > b.yield; });
    auto same = [](Prospect a, Prospect b) { return a.target == b.target; };
    if (!std::equal(by_gain.begin(), by_gain.end(), by_yield.begin(), same)) {
        int steps = add_in_order(position, by_gain);
        float rival = position.score;
        while (steps--) position.take_back();
        steps = add_in_order(position, by_yield);
        if (position.score >= rival) return;
        while (steps--) position.take_back();
    }
    add_in_order(position, by_gain);
}

// The orders last until the next call.
inline const Orders& quick_move(const World& world, int side, const Policy& policy) {
    static Position position;
    static std::vector<Prospect> prospects;
    position.start(world, side, policy);
    find_prospects(position, prospects);
    add_prospects(position, prospects);
    redistribute(position);
    return position.orders;
}

inline void play_quickly(World& world, const Policy& ours, const Policy& theirs) {
    static Orders first;
    first = quick_move(world, US, ours);
    world.launch(quick_move(world, THEM, theirs));
    world.launch(first);
    world.advance();
}
