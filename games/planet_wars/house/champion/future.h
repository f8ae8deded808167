// The future of one planet, if no more fleets set out: who holds it, what it can spare and what it needs.
// It is seen by the side that is choosing, which is US here.
#pragma once

#include "world.h"

struct Future {
    Line ours, theirs;  // Landings.
    Line leaving{};
    Line balance;  // Its ships, signed by side, were its first holder to go on collecting the growth.
    Line surplus;  // The ships that its last holder can have sent away by each turn, and still keep it and its plans.
    Line need;     // The ships that we must land on a turn to hold it then.
    int side_now, ships_now, growth;
    int first_side, first_turn;  // Who first holds it, and from when.
    int side, since;             // Who holds it last, and from when.
    int garrison;                // If that is nobody.
    int we_paid, they_paid;      // Ships lost to that garrison.
    Turns changes;               // When it changes hands after `first_turn`.

    Future(const Place& place, int chooser)
        : ours(chooser == US ? place.ours : place.theirs),
          theirs(chooser == US ? place.theirs : place.ours),
          side_now(place.side * chooser),
          ships_now(place.ships),
          growth(place.growth) {
        work_out();
    }

    void work_out() {
        side = first_side = side_now;
        since = first_turn = we_paid = they_paid = 0;
        changes = 0;
        int ships = ships_now - leaving[0];
        int turn = 0;
        Line held = static_cast<short>(ships) * ONES.after(0);
        if (side) held = held + static_cast<short>(growth) * RAMP.after(0);
        balance = static_cast<short>(side) * held;
        need = side == US ? Line{} : held + ONES.after(0);
        for (Turns events = positive(ours + theirs + leaving) & from(1); events; events &= events - 1) {
            int when = earliest(events);
            int before = side;
            if (side) ships += growth * (when - turn);
            turn = when;
            int needed = needed_against(ships, turn);
            fight(side, ships, ours[turn], theirs[turn]);
            if (!before) settle(ships, turn);
            else balance = balance + static_cast<short>(ours[turn] - theirs[turn]) * ONES.after(turn);
            if (side != before) since = turn;
            if (before && side != before) changes |= 1u << turn;
            ships -= leaving[turn];
            balance = balance - leaving[turn] * ONES.after(turn);
            Line onward = static_cast<short>(ships) * ONES.after(turn);
            if (side) onward = onward + static_cast<short>(growth) * RAMP.after(turn);
            held = held - starting(turn, held) + onward;
            need = need - starting(turn, need);
            if (side != US) need = need + onward + ONES.after(turn);
            need[turn] = static_cast<short>(side == US ? 0 : needed);
        }
        need[0] = 0;
        garrison = ships;
        find_surplus(held);
    }

    // Quicker than working it all out again, for ships that come out of the surplus.
    void send(int turn, short ships) {
        leaving[turn] += ships;
        Line gone = ships * ONES.after(turn);
        balance = balance - gone;
        Line left = surplus - gone;
        short most = left[turn];
        Line later = ONES.after(turn);
        surplus = line_of([&](int when) { return later[when] ? left[when] : std::min(left[when], most); });
    }

  private:
    int needed_against(int ships, int turn) const {
        if (side == US) return theirs[turn] - ours[turn] - ships;  // A tie is enough to keep a planet.
        if (side == THEM) return theirs[turn] - ours[turn] + ships + 1;
        return std::max<int>(ships, theirs[turn]) - ours[turn] + 1;
    }

    // After a fight for it while it was unowned.
    void settle(int ships, int turn) {
        we_paid += ours[turn] - (side == US ? ships : 0);
        they_paid += theirs[turn] - (side == THEM ? ships : 0);
        if (!side) return;
        first_side = side;
        first_turn = turn;
        balance = static_cast<short>(side * ships) * ONES.after(turn);
        balance = balance + static_cast<short>(side * growth) * RAMP.after(turn);
    }

    void find_surplus(const Line& held) {
        surplus = side ? starting(since, held) : Line{};
        if (!side || !(positive((side == US ? theirs : ours) + leaving) & from(since + 1))) return;
        for (int turn = TURNS - 2; turn >= since; turn--) surplus[turn] = std::min(surplus[turn], surplus[turn + 1]);
    }
};
