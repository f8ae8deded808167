// Ships that a move leaves idle go towards the enemy, or to a planet in danger.
#pragma once

#include "position.h"

constexpr int FEW_SHIPS = 3;  // Judging whether so few may leave gains nothing, and costs time.

// About how many turns a planet is from the fighting.
inline float depth_of(const Position& position, int planet) {
    const Weights& weights = *position.weights;
    float nearest = TURNS, total = 0, enemies = 0, prospects = 0;
    for (int other : position.map->neighbours[planet]) {
        const Future& future = position.futures[other];
        int trip = position.map->trips[planet][other];
        if (!future.side) prospects = std::max(prospects, position.prize(future, trip));
        if (future.side != THEM) continue;
        nearest = std::min<float>(nearest, trip);
        total += trip;
        enemies++;
    }
    return nearest + weights.spread * (enemies ? total / enemies : TURNS) - weights.prospects * prospects / 10;
}

inline void send_on(Position& position, int source, const std::vector<float>& depths) {
    const Weights& weights = *position.weights;
    const std::vector<int>& trips = position.map->trips[source];
    auto way = [&](int planet) { return weights.hop * trips[planet] + depths[planet]; };
    int hop = -1, needy = -1;
    for (int other : position.map->neighbours[source]) {
        const Future& future = position.futures[other];
        if (future.side != US || future.since > trips[other]) continue;
        if (needy < 0 && position.is_weak(other)) needy = other;
        bool is_ahead = std::max<float>(depths[other], trips[other]) < depths[source];
        bool is_on_the_way = trips[other] + depths[other] <= weights.detour * depths[source] + weights.detour_turns;
        if (is_ahead && is_on_the_way && (hop < 0 || way(other) < way(hop))) hop = other;
    }
    static Orders step(1);
    int idle = position.futures[source].surplus[0];
    if (idle <= FEW_SHIPS && hop >= 0) {
        position.orders.push_back({0, source, hop, idle});
        return;
    }
    int parts[] = {idle, static_cast<int>(idle * std::min(weights.part, 0.9f))};
    Order best{};
    float best_cost = 0;
    float top = position.score;
    for (int ships : parts) {
        if (hop < 0 || !ships) break;
        step[0] = {0, source, hop, ships};
        float score = position.score_with(step, 0);
        if (score < position.score - weights.slack - weights.slack_a_ship * ships) continue;
        best = step[0];
        top = score;
        break;
    }
    for (int ships : parts) {
        if (needy < 0 || !ships) break;
        step[0] = {0, source, needy, ships};
        float cost = weights.flight * ships * trips[needy];
        if (float score = position.score_with(step, cost); score > top) {
            best = step[0];
            best_cost = cost;
            top = score;
        }
    }
    step[0] = best;
    if (best.ships) position.add(step, best_cost);
}

inline void redistribute(Position& position) {
    static std::vector<float> depths;
    static std::vector<int> sources;
    depths.resize(position.map->size);
    sources.clear();
    for (int planet = 0; planet < position.map->size; planet++) {
        if (position.futures[planet].side != US) continue;
        depths[planet] = depth_of(position, planet);
        if (position.futures[planet].surplus[0]) sources.push_back(planet);
    }
    std::sort(sources.begin(), sources.end(), [](int a, int b) { return depths[a] > depths[b]; });
    for (int source : sources) send_on(position, source, depths);
}
