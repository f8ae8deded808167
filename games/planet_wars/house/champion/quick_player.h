// A whole move with next to no search: the most promising steps, added greedily, and then the idle ships.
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

// It lasts until the next call.
inline const Position& greedy_plan(const World& world, int side, const Policy& policy) {
    static Position position;
    static std::vector<Prospect> prospects;
    position.start(world, side, policy);
    find_prospects(position, prospects);
    add_prospects(position, prospects);
    redistribute(position);
    return position;
}

// Whether the first ships now leave for an unowned planet.
inline bool starts_settling(const World& world, int side, const Orders& orders) {
    return std::any_of(orders.begin(), orders.end(), [&](Order order) {
        const Place& target = world.places[order.destination];
        return !order.turn && !target.side && !positive(side == US ? target.ours : target.theirs);
    });
}

// How a move looks once the other side has answered it, and we have answered that.
inline float after_answers(const World& world, int side, const Orders& orders, const Weights& weights) {
    World game = world;
    game.launch(orders);
    game.advance();
    const Position& answer = greedy_plan(game, -side, {weights});
    float their_score = answer.score;
    game.launch(answer.orders);
    game.advance();
    return greedy_plan(game, side, {weights}).score - their_score;
}

// A full attack does not show what ships that are spent on one unowned planet let the enemy do at another.
// So a plan that settles is compared with waiting.
inline Orders quick_move(const World& world, int side, Policy policy) {
    Orders plan = greedy_plan(world, side, policy).orders;
    if (policy.is_hasty || policy.coveted != NO_PLANET || policy.waits > 0 || world.turns_left < 3) return plan;
    if (!starts_settling(world, side, plan)) return plan;
    policy.waits = 1;
    Orders waiting = greedy_plan(world, side, policy).orders;
    if (waiting == plan) return plan;
    float gain = after_answers(world, side, waiting, policy.weights) - after_answers(world, side, plan, policy.weights);
    return gain > policy.weights.haste ? waiting : plan;
}

inline void play_quickly(World& world, const Policy& ours, const Policy& theirs) {
    Orders first = quick_move(world, US, ours);
    world.launch(quick_move(world, THEM, theirs));
    world.launch(first);
    world.advance();
}
