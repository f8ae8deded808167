// A policy that is being tried, with the move that it would make now and how its games have gone.
#pragma once

#include "quick_player.h"

class Average {
  public:
    int count = 0;

    void add(float value, float weight) {
        count++;
        total += weight * value;
        squares += weight * value * value;
        weights += weight;
        squared_weights += weight * weight;
    }

    float mean() const { return count ? total / weights : 0; }

    float error() const {
        if (count < 2) return 1;
        float variance = std::max(squares / weights - mean() * mean(), 0.f);
        return std::sqrt(variance * squared_weights) / weights;
    }

  private:
    float total = 0, squares = 0, weights = 0, squared_weights = 0;
};

struct Candidate {
    Policy policy;
    Orders plan;
    Orders now;          // The part that leaves on this turn, in a fixed order.
    Average outlook;     // At the end of its games.
    Average gain;        // Over the usual policy, against the same opponents.
    float handicap = 0;  // What it must gain, to be chosen.

    Candidate(const World& world, const Policy& policy) : policy(policy), plan(quick_move(world, US, policy)) {
        std::copy_if(plan.begin(), plan.end(), std::back_inserter(now), [](Order order) { return !order.turn; });
        std::sort(now.begin(), now.end());
    }

    // What the usual weights make of its plan.
    float first_impression(const World& world) const {
        static Position position;
        static const Policy usual;
        position.start(world, US, usual);
        for (const Order& order : plan) position.add({order}, 0);
        return position.score;
    }

    float merit() const { return gain.mean() - handicap; }
};

// The planets that a side could take by that turn, those that would repay it soonest first.
inline std::vector<int> temptations(const World& world, int side, int last_landing) {
    static Position position;
    static const Policy usual;
    position.start(world, side, usual);
    std::vector<std::pair<float, int>> paybacks;
    for (int planet = 0; planet < world.map->size; planet++) {
        const Future& future = position.futures[planet];
        if (future.side == US || !future.growth) continue;
        Turns possible = positive(future.need) & ~negative(supply(position, planet, US, 0) - future.need);
        if (!possible) continue;
        int turn = earliest(possible);
        if (turn > last_landing) continue;
        paybacks.emplace_back(turn + future.need[turn] / (future.side ? 2.f : 1.f) / future.growth, planet);
    }
    std::sort(paybacks.begin(), paybacks.end());
    std::vector<int> planets;
    for (auto [payback, planet] : paybacks) planets.push_back(planet);
    return planets;
}
