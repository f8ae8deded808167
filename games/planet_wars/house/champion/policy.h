// A way of playing for the next few turns.
#pragma once

#include <cmath>
#include <cstring>
#include <random>

#include "weights.h"

constexpr int NO_PLANET = -1;

struct Policy {
    Weights weights;
    int shunned = NO_PLANET;  // It leaves this planet alone, unless it is its own.
    int coveted = NO_PLANET;  // It takes this one, almost whatever the price and the risk.
    int waits = 0;            // For so many turns, it goes for no planet that would otherwise stay unowned.
    bool is_hasty = false;    // It settles without a look at their answer.
};

using Random = std::mt19937;  // Only its raw numbers are used, which are the same with every compiler.

// Each weight times a factor between e^-variety and e^variety.
inline Weights varied(Weights weights, float variety, Random& random) {
    float values[sizeof weights / sizeof(float)];
    std::memcpy(values, &weights, sizeof weights);
    for (float& value : values) value *= std::exp(variety * (random() % 2001 / 1000.f - 1));
    std::memcpy(static_cast<void*>(&weights), values, sizeof weights);
    return weights;
}
