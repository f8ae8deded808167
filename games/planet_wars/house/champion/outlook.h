// How a game that has been played some way ahead is likely to end.
//
// Growth counts for little early on, when a side that lacks it can still buy it cheaply. It counts for more once the
// good planets have gone.
#pragma once

#include "position.h"

// From -1, a certain loss, to 1.
inline float outlook(const World& world) {
    float lead = world.ships(US) - world.ships(THEM);
    if (!world.turns_left) return (lead > 0) - (lead < 0);
    static Position position;
    static const Policy usual;
    position.start(world, US, usual);
    float promise = position.score;
    position.start(world, THEM, usual);
    promise -= position.score;
    float left = static_cast<float>(world.turns_left) / LAST_TURN;
    lead += 0.5f * left * left * left * promise;
    float turns_of_growth = std::min(world.turns_left / 3.f, 9 + 0.18f * (LAST_TURN - world.turns_left));
    lead += turns_of_growth * (world.growth(US) - world.growth(THEM));
    // A late game that is still open is mostly a stand-off, in which a small lead is enough.
    return std::tanh(lead / (30 + 110 * left * left));
}

inline bool is_overwhelming(const World& world, int side) {
    return world.ships(side) > 1.5 * world.ships(-side) + 30 && world.growth(side) > 1.2 * world.growth(-side);
}
