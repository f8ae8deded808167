// Choosing a policy by playing each candidate out, with the quick player on both sides.
//
// One such game says little, since a small difference changes all that follows. So each candidate meets many
// opponents, whose policies differ, and the worse half of the candidates drops out after each round of games.
#pragma once

#include <ctime>

#include "candidates.h"
#include "outlook.h"

struct Effort {
    float moves = 8000;  // Quick moves in a turn's search, at most.
    float depth = 20;    // Turns in each game.
    float candidates = 9;
    float commitment = 12;  // Turns for which a candidate keeps its policy.
    float our_variety = 0.85;
    float their_variety = 0.4;
    float later_variety = 0.13;
    // The quick player spends its ships sooner than a strong opponent, which keeps them to punish ours.
    float wariness = 0.5;  // The share of opponents that wait.
    int their_longest_wait = 14;
    int our_wait = 3;
    float boldness = 0.3;  // The share of the others that covet a planet.
    float fear = 0.5;      // How much more a bad game counts than a good one.
    float cunning = 1;     // How much more an opponent counts if it does well against every candidate.
    float trust = 0.003;   // What the usual policy may lose by and still be played.
    float caution = 0.7;   // Likewise, in standard errors.
    float doubt = 0.003;   // Likewise, for each ship by which the usual weights think the other's plan worse.
    float seconds = 0.8;   // Of CPU. Only on a slow machine or a large map do they run out before the moves.
};

class Search {
  public:
    Search(const World& world, const Effort& effort, Random& random) : world(world), effort(effort), random(random) {}

    Candidate best(const Policy& last) {
        Policy hasty, waiting;
        hasty.is_hasty = true;
        waiting.waits = effort.our_wait;
        Candidate quickest(world, hasty);
        one_plan = std::clock() - started;
        if (!has_time()) return quickest;
        offer(Policy{});
        if (!effort.moves || !has_time() || is_overwhelming(world, US) || is_overwhelming(world, THEM)) return field[0];
        their_temptations = temptations(world, THEM, effort.commitment);
        for (const Policy& policy : {last, hasty, waiting})
            if (has_room()) offer(policy);
        add_candidates();
        float expected = field[0].first_impression(world);
        // The quick player lets many a rash move go unpunished, and a real opponent may not.
        for (Candidate& one : field)
            if (has_time()) one.handicap = effort.doubt * std::max(expected - one.first_impression(world), 0.f);
        // The usual policy stays first, since every other is measured against it.
        int rounds = field.size() > 5 ? 3 : field.size() > 3 ? 2 : 1;
        while (field.size() > 1) {
            int opponents = std::max<int>(effort.moves / (rounds * field.size() * 2 * effort.depth), 1);
            while (opponents-- && has_time()) meet_an_opponent();
            auto is_better = [](const Candidate& a, const Candidate& b) { return a.merit() > b.merit(); };
            std::stable_sort(field.begin() + 1, field.end(), is_better);
            auto is_promising = [&](auto& one) { return one.merit() + one.gain.error() > 2 * effort.trust; };
            if (field.size() <= 3 || std::none_of(field.begin() + 1, field.end(), is_promising)) break;
            field.erase(field.begin() + 1 + field.size() / 2, field.end());
        }
        const Candidate& rival = field[field.size() > 1];
        return rival.merit() > effort.caution * rival.gain.error() + effort.trust ? rival : field[0];
    }

  private:
    const World& world;
    const Effort& effort;
    Random& random;
    std::vector<Candidate> field;
    std::vector<int> their_temptations;
    std::clock_t started = std::clock();
    std::clock_t one_plan = 0;

    // For a few more moves, of up to six plans each. On a map of hundreds of planets they are slow.
    bool has_time() const { return std::clock() - started + 20 * one_plan < effort.seconds * CLOCKS_PER_SEC; }
    bool has_room() const { return field.size() < effort.candidates && has_time(); }

    // Only a policy that would make a different move now is worth playing out.
    void offer(const Policy& policy) {
        Candidate candidate(world, policy);
        auto is_same = [&](const Candidate& other) { return other.now == candidate.now; };
        if (std::none_of(field.begin(), field.end(), is_same)) field.push_back(candidate);
    }

    // Mostly one of the first few.
    int one_of(const std::vector<int>& planets) {
        std::size_t place = 0;
        while (random() % 10 < 7) place++;
        return planets.empty() ? NO_PLANET : planets[place % planets.size()];
    }

    // In turn: without a planet that the usual move goes for, going for another, and with other weights.
    void add_candidates() {
        std::vector<int> targets;
        for (const Order& order : field[0].now)
            if (world.places[order.destination].side != US) targets.push_back(order.destination);
        targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
        std::vector<int> ours = temptations(world, US, effort.commitment);
        for (int tries = 0; tries < 4 * effort.candidates && has_room(); tries++) {
            Policy policy;
            if (tries % 3 == 0 && !targets.empty()) policy.shunned = targets[random() % targets.size()];
            if (tries % 3 == 1 || (tries % 3 == 0 && tries > 3 && random() % 2)) policy.coveted = one_of(ours);
            if (tries % 3 == 2) policy.weights = varied(policy.weights, effort.our_variety, random);
            offer(policy);
        }
    }

    Policy an_opponent() {
        Policy policy{varied(Weights{}, effort.their_variety, random)};
        if (random() % 100 < 100 * effort.wariness) policy.waits = 1 + random() % effort.their_longest_wait;
        else if (random() % 100 < 100 * effort.boldness) policy.coveted = one_of(their_temptations);
        return policy;
    }

    // It counts only if every candidate's game is finished in time.
    void meet_an_opponent() {
        Policy theirs = an_opponent();
        Policy later{varied(Weights{}, effort.later_variety, random)};
        World answered = world;
        answered.launch(quick_move(world, THEM, theirs));
        std::vector<float> outlooks;
        for (const Candidate& candidate : field) {
            World game = answered;
            game.launch(candidate.now);
            game.advance();
            Policy sooner = candidate.policy;
            Policy opponent = theirs;
            for (int turn = 1; turn < effort.depth && game.turns_left; turn++) {
                if (!has_time()) return;
                sooner.waits--;
                opponent.waits--;
                if (turn > 4) opponent.coveted = NO_PLANET;
                play_quickly(game, turn < effort.commitment ? sooner : later, opponent);
            }
            outlooks.push_back(outlook(game));
        }
        record(outlooks);
    }

    float utility(float outlook) const { return (1 - std::exp(-effort.fear * outlook)) / effort.fear; }

    void record(const std::vector<float>& outlooks) {
        float total = 0;
        for (float outlook : outlooks) total += utility(outlook);
        float weight = std::exp(-effort.cunning * total / outlooks.size());
        for (std::size_t number = 0; number < field.size(); number++) {
            field[number].outlook.add(outlooks[number], weight);
            field[number].gain.add(utility(outlooks[number]) - utility(outlooks[0]), weight);
        }
    }
};
