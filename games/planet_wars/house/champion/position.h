// The futures of all the planets, and how good they look under a full attack: each planet is judged as if both sides
// sent it every ship that they can spare.
#pragma once

#include <cmath>

#include "future.h"
#include "policy.h"

class Position {
  public:
    const Map* map;
    const Weights* weights;
    int shunned, coveted;
    bool is_waiting;
    std::vector<Future> futures;
    Orders orders;
    float score;

    void start(const World& world, int chooser, const Policy& policy) {
        map = world.map;
        weights = &policy.weights;
        futures.clear();
        orders.clear();
        replaced.clear();
        marks.clear();
        cost = 0;
        for (const Place& place : world.places) futures.emplace_back(place, chooser);
        shunned = policy.shunned;
        coveted = policy.coveted;
        is_waiting = policy.waits > 0;
        if (shunned != NO_PLANET && futures[shunned].side_now == US) shunned = NO_PLANET;
        if (coveted != NO_PLANET && futures[coveted].side == US) coveted = NO_PLANET;
        set_values(world, chooser);
        make_room();
        std::fill_n(pressure(), map->size, Line{});
        for (int planet = 0; planet < map->size; planet++)
            spread(planet, futures[planet].side, futures[planet].surplus);
        judge();
    }

    // Orders that all go to one planet, out of the surplus of others.
    void add(const Orders& step, float step_cost) {
        marks.push_back({orders.size(), replaced.size(), cost, score});
        make_room();
        std::copy_n(pressure() - map->size, map->size, pressure());
        cost += step_cost;
        int target = step[0].destination;
        Future& future = futures[target];
        replaced.emplace_back(target, future);
        for (const Order& order : step) {
            Future& source = futures[order.source];
            replaced.emplace_back(order.source, source);
            source.send(order.turn, static_cast<short>(order.ships));
            spread(order.source, US, source.surplus - replaced.back().second.surplus);
            future.ours[order.turn + map->trips[order.source][target]] += order.ships;
            orders.push_back(order);
        }
        const Future& before = replaced[marks.back().replaced].second;
        future.work_out();
        if (future.side == before.side) {
            spread(target, future.side, future.surplus - before.surplus);
        } else {
            spread(target, before.side, Line{} - before.surplus);
            spread(target, future.side, future.surplus);
        }
        judge();
    }

    void take_back() {
        const Mark& mark = marks.back();
        for (; replaced.size() > mark.replaced; replaced.pop_back())
            futures[replaced.back().first] = replaced.back().second;
        orders.resize(mark.orders);
        cost = mark.cost;
        score = mark.score;
        marks.pop_back();
    }

    float score_with(const Orders& step, float step_cost) {
        add(step, step_cost);
        float after = score;
        take_back();
        return after;
    }

    // Whether a full attack would take one of ours.
    bool is_weak(int planet) {
        const Future& future = futures[planet];
        return negative(future.balance + pressure()[planet]) & from(future.since + 1) & within_reach;
    }

    // What taking an unowned planet on this turn would bring, if it were then kept.
    float prize(const Future& future, int turn) const { return future.growth * worth[turn] - price * future.garrison; }

  private:
    struct Mark {
        std::size_t orders, replaced;
        float cost, score;
    };

    // Several of a kind, of which the greatest counts apart.
    struct Tally {
        float most = 0, all = 0;

        void add(float value) {
            most = std::max(most, value);
            all += value;
        }
    };

    std::vector<Line> pressures;  // Ours less theirs, for each planet; and that again after each step.
    std::vector<std::pair<int, Future>> replaced;
    std::vector<Mark> marks;
    std::vector<unsigned char> exposed;  // 1 for a planet that is ours, or will be.
    std::array<float, TURNS + 1> worth;  // Of one ship a turn, from each turn on.
    Turns within_reach;
    int reach;
    short margin;
    float price, cost;
    bool is_behind;

    Line* pressure() { return &pressures[marks.size() * map->size]; }

    void make_room() { pressures.resize(std::max(pressures.size(), (marks.size() + 1) * map->size)); }

    void set_values(const World& world, int chooser) {
        int left = world.turns_left;
        worth[TURNS] = left > TURNS ? weights->tail : 0;
        for (int turn = TURNS - 1; turn >= 0; turn--) {
            float share = 1 / (1 + std::pow(turn / weights->span, weights->sharpness));
            worth[turn] = worth[turn + 1] + (turn < left ? share : 0);
        }
        reach = std::min({static_cast<int>(weights->reach), left, TURNS - 1});
        within_reach = ~from(reach + 1);
        int ours = world.ships(chooser);
        int theirs = world.ships(-chooser);
        int lead = ours - theirs;
        exposed.clear();
        for (const Future& future : futures) {
            lead += future.side * future.growth * (left - future.since) + future.they_paid - future.we_paid;
            exposed.push_back(future.side == US || future.side_now == US);
        }
        is_behind = lead <= 0;
        float patience = is_behind ? weights->patience_behind : weights->patience_ahead;
        price = worth[0] / std::min<float>(left, weights->payback + (LAST_TURN + 1 - left) * patience);
        margin = static_cast<short>(1 + std::min(weights->margin + weights->margin_share * (ours + theirs), 400.f));
    }

    // Adds a change in one planet's surplus to the pressure on all the others.
    void spread(int source, int side, const Line& change) {
        if (!side) return;
        Line* lines = pressure();
        const int* trips = map->trips[source].data();
        int size = map->size;
        int range = static_cast<int>(side == US ? weights->our_range : weights->their_range);
        if (side == US) {
            Delayable help(starting(1, change));  // What we do not send now, we can send on the next turn at best.
            for (int planet = 0; planet < size; planet++)
                if (trips[planet] <= range) lines[planet] = lines[planet] + help.after(trips[planet]);
            return;
        }
        // They may attack what is ours this very turn, but can answer an attack of ours only a turn after it.
        Delayable threats[2] = {Delayable(starting(2, change)), Delayable(change)};
        for (int planet = 0; planet < size; planet++)
            if (trips[planet] <= range) lines[planet] = lines[planet] - threats[exposed[planet]].after(trips[planet]);
    }

    float held(const Future& future) const {
        int side = future.first_side;
        float total = side * worth[future.first_turn];
        for (Turns changes = future.changes; changes; changes &= changes - 1) {
            side = -side;
            total += 2 * side * worth[earliest(changes)];
        }
        return total;
    }

    // `line` ends as the planet's balance in that attack.
    float held_in_full_attack(const Future& future, Line& line) const {
        int side = future.first_side;
        int turn = future.first_turn;
        float total = side * worth[turn];
        Turns counted = within_reach | future.changes;
        while (Turns turned = (side == US ? negative(line) : positive(line)) & from(turn + 1) & counted) {
            turn = earliest(turned);
            side = -side;
            total += 2 * side * worth[turn];
            line = line + static_cast<short>(2 * side * future.growth) * RAMP.after(turn);
        }
        return total;
    }

    // The turns for which its last holder's margin is thin, with a turn counting in full once it is as far gone.
    float peril(const Future& future, const Line& line) const {
        short side = static_cast<short>(future.side);
        short limit = 2 * margin;
        Line counted = ONES.after(future.since) - ONES.after(std::max(reach, future.since));
        Line short_by = margin * ONES.after(0) - side * line;
        short total = 0;
#pragma GCC unroll 1
        for (int turn = 0; turn < TURNS; turn++)
            total += counted[turn] * std::min(std::max(short_by[turn], short{0}), limit);
        return total / static_cast<float>(limit);
    }

    void judge() {
        const Weights& w = *weights;
        const Line* lines = pressure();
        Tally chances, threats, our_races, their_races;
        score = -cost;
        for (const Future& future : futures) {
            const Line& force = *lines++;
            score -= price * (future.we_paid - w.their_price * future.they_paid);
            if (future.side) {
                Line line = future.balance + force;
                float certain = held(future);
                float swing = future.growth * (held_in_full_attack(future, line) - certain);
                (swing > 0 ? chances : threats).add(std::abs(swing));
                float peril_weight = future.side == US ? -w.our_peril : w.their_peril;
                score += future.growth * (certain + peril_weight * peril(future, line));
            } else if (prize(future, 1) > 0) {
                Line garrison = static_cast<short>(future.garrison) * ONES.after(0);
                auto gain = [&](Turns taken) { return std::max(prize(future, earliest(taken)), 0.f); };
                if (Turns won = negative(garrison - force)) our_races.add(gain(won));
                if (Turns lost = negative(garrison + force)) their_races.add(gain(lost));
            }
        }
        if (coveted != NO_PLANET && futures[coveted].side == US)
            score += futures[coveted].growth * (10 + 3 * worth[futures[coveted].since]);
        score += (w.best_chance * chances.most + w.chances * chances.all) * (is_behind ? w.chances_behind : 1);
        score -= (w.worst_threat * threats.most + w.threats * threats.all) * (is_behind ? w.threats_behind : 1);
        score += w.our_best_race * our_races.most + w.our_races * our_races.all;
        score -= w.their_best_race * their_races.most + w.their_races * their_races.all;
    }
};
