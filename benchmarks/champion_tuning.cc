// Tunes the weights of the house bot `champion` by SPSA. Its quick player meets itself with every weight nudged up
// on one side and down on the other, and the weights then move towards the winner's. A game takes about 20 ms here,
// with no referee or sandbox. Confirm a result with `ringside compare` before it goes into weights.h.
//
//   export CPATH=games/planet_wars/house/champion:games/planet_wars/starters/cpp
//   g++ -std=gnu++17 -O3 benchmarks/champion_tuning.cc -o champion-tuning
//   .venv/bin/python -c "from games.planet_wars.generator import *
//   for seed in range(4000): print(generate_map(seed).text, 'go')" | ./champion-tuning 20000
//
// The argument is the number of games. It prints the weights in the order of weights.h.
#include <cstdlib>

#include "outlook.h"
#include "quick_player.h"

constexpr int COUNT = sizeof(Weights) / sizeof(float);
constexpr float RATE = 0.012f;
using Values = std::array<float, COUNT>;

Values values_of(const Weights& weights) {
    Values values;
    std::memcpy(&values, &weights, sizeof weights);
    return values;
}

// Of each weight's logarithm. Those that are turns or ratios bear less than the rest.
Values nudges() {
    Values wide;
    wide.fill(0.5f);
    Weights sizes;
    std::memcpy(static_cast<void*>(&sizes), &wide, sizeof sizes);
    sizes.span = sizes.reach = sizes.our_range = sizes.their_range = sizes.their_price = 0.13f;
    sizes.payback = sizes.thrift = sizes.threats = sizes.threats_behind = sizes.part = 0.2f;
    sizes.sharpness = sizes.chances_behind = 0.25f;
    sizes.detour = sizes.hop = 0.1f;
    return values_of(sizes);
}

Policy moved(Values values, const Values& step, float times) {
    for (int number = 0; number < COUNT; number++) values[number] *= std::exp(times * step[number]);
    Policy policy;
    std::memcpy(static_cast<void*>(&policy.weights), &values, sizeof values);
    return policy;
}

// 1 if the first wins, and -1 if the second does.
int play(const Game& start, const Policy& first, const Policy& second) {
    Map map(start);
    World world(map, start);
    while (world.turns_left && !is_overwhelming(world, US) && !is_overwhelming(world, THEM))
        play_quickly(world, first, second);
    return (world.ships(US) > world.ships(THEM)) - (world.ships(US) < world.ships(THEM));
}

int main(int count, char** arguments) {
    int games = count > 1 ? std::atoi(arguments[1]) : 20'000;
    std::vector<Game> starts;
    std::cout.setstate(std::ios::failbit);  // The kit would answer each map.
    run([&](Game& game) { starts.push_back({1, game.planets, {}}); });
    std::cout.clear();
    if (starts.empty()) return std::cerr << "There are no maps on standard input.\n", 2;
    Random random;
    Values values = values_of(Weights{});
    for (int game = 0; game < games; game++) {
        Values step = nudges();
        for (float& size : step) size *= random() % 2 ? 1 : -1;
        int result = play(starts[random() % starts.size()], moved(values, step, 1), moved(values, step, -1));
        values = values_of(moved(values, step, result * RATE * (1 - 0.9f * game / games)).weights);
    }
    for (float value : values) std::cout << value << '\n';
}
