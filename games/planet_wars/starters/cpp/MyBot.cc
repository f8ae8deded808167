// Each planet sends just enough ships to take its nearest target. Change play_turn to make the bot your own.
#include <set>

#include "planetwars.h"

void play_turn(Game& game) {
    std::set<int> claimed;
    for (const Fleet& fleet : game.fleets) {
        if (fleet.owner == ME) claimed.insert(fleet.destination);
    }
    for (const Planet& source : game.planets) {
        if (source.owner != ME) continue;
        const Planet* target = nullptr;
        for (const Planet& other : game.planets) {
            if (other.owner == ME || claimed.count(other.id)) continue;
            if (!target || source.distance(other) < source.distance(*target)) target = &other;
        }
        if (!target) continue;
        int needed = target->ships + 1;
        if (target->owner == ENEMY) needed += target->growth * source.distance(*target);
        if (needed <= source.ships) {
            game.send(source, *target, needed);
            claimed.insert(target->id);
        }
    }
}

int main() { run(play_turn); }
