// A step meets one planet's need from the surplus of others, with all of its ships landing on one turn.
#pragma once

#include "position.h"

struct Step {
    Orders orders;
    float cost = 0;
};

// The ships that one side can have landed on a planet by each turn.
inline Line supply(const Position& position, int target, int side, int first_departure) {
    const std::vector<int>& trips = position.map->trips[target];
    Line total{};
    for (int source : position.map->neighbours[target]) {
        const Future& future = position.futures[source];
        if (future.side == side)
            total = total + Delayable(starting(first_departure, future.surplus)).after(trips[source]);
    }
    return total;
}

struct Landing {
    int turn, ships;
};

class Landings {
  public:
    void add(int turn, int ships) {
        auto is_same = [&](Landing other) { return other.turn == turn && other.ships == ships; };
        if (std::none_of(begin(), end(), is_same)) list[count++] = {turn, ships};
    }
    const Landing* begin() const { return list; }
    const Landing* end() const { return list + count; }

  private:
    Landing list[8];
    int count = 0;
};

inline Landings landings_to_try(const Position& position, int target) {
    Landings found;
    const Future& future = position.futures[target];
    Turns wanted = positive(future.need);
    auto is_too_dear = [&](int turn) {
        if (future.side || target == position.coveted) return false;
        return position.is_waiting || position.prize(future, turn) <= 0;
    };
    if (!wanted || target == position.shunned || is_too_dear(1)) return found;
    Line ours = supply(position, target, US, 0);
    Turns possible = wanted & ~negative(ours - future.need);
    if (!possible) return found;
    auto just_enough = [&](int turn) {
        if (has(possible, turn)) found.add(turn, future.need[turn]);
    };
    if (is_too_dear(earliest(possible))) return found;
    just_enough(earliest(possible));
    // Let them pay for it, and then steal it.
    if (!future.side_now && future.first_side == THEM) just_enough(future.first_turn + 1);
    if (!future.side) {
        for (int source : position.map->neighbours[target]) {
            if (position.futures[source].side != US) continue;
            Line nearest = Delayable(position.futures[source].surplus).after(position.map->trips[source][target]);
            if (Turns alone = wanted & ~negative(nearest - future.need)) just_enough(earliest(alone));
            break;
        }
        found.add(earliest(possible), ours[earliest(possible)]);
    }
    if (future.side == THEM) {
        // Enough to beat whatever help they can bring in time, or else all that we have.
        Line defended = future.need + supply(position, target, THEM, 1);
        if (Turns certain = wanted & ~negative(ours - defended)) {
            int turn = earliest(certain);
            found.add(turn, defended[turn]);
            found.add(turn, ours[turn]);
        }
    }
    return found;
}

// The nearest planets give first. The supply must cover the landing.
inline void muster(const Position& position, int target, Landing landing, Step& step) {
    const Weights& weights = *position.weights;
    int side = position.futures[target].side_now;
    float flight = side == US ? weights.flight : side == THEM ? weights.raid : weights.settling;
    step.orders.clear();
    step.cost = 0;
    for (int source : position.map->neighbours[target]) {
        int trip = position.map->trips[source][target];
        if (trip > landing.turn || !landing.ships) break;
        const Future& future = position.futures[source];
        int ships = future.side == US ? std::min<int>(landing.ships, future.surplus[landing.turn - trip]) : 0;
        if (!ships) continue;
        step.orders.push_back({landing.turn - trip, source, target, ships});
        step.cost += flight * ships * trip;
        landing.ships -= ships;
    }
    step.cost += weights.waiting * step.orders.back().turn;
}

// Adds the best step for this planet, or two, if that is better than none. Returns how many it added.
inline int add_best_steps(Position& position, int target) {
    static Step step, second, best[2];
    int count = 0;
    float top = position.score;
    for (Landing landing : landings_to_try(position, target)) {
        muster(position, target, landing, step);
        position.add(step.orders, step.cost);
        if (position.score > top) {
            top = position.score;
            best[0] = step;
            count = 1;
        }
        const Future& future = position.futures[target];
        if (future.side == THEM && future.since > landing.turn) {
            // Fleets already in flight take it back, so see whether we can meet those too.
            for (Landing next : landings_to_try(position, target)) {
                muster(position, target, next, second);
                if (float score = position.score_with(second.orders, second.cost); score > top) {
                    top = score;
                    best[0] = step;
                    best[1] = second;
                    count = 2;
                }
            }
        }
        position.take_back();
    }
    for (int number = 0; number < count; number++) position.add(best[number].orders, best[number].cost);
    return count;
}
