// What the quick player cares about. A score is in ships. benchmarks/champion_tuning.cc tunes the values.
#pragma once

struct Weights {
    // How much a coming turn's growth counts: half at `span` turns, and `tail` turns' worth for all past the last.
    float span = 16.7;
    float sharpness = 7.86;
    float tail = 0.967;
    float reach = 28.5;  // The last turn on which a full attack counts.
    float our_range = 18.3;  // The longest trip that counts in it.
    float their_range = 15.9;
    // An unowned planet is worth its garrison if it pays that back in time. The time allowed grows with each turn.
    float payback = 44.1;
    float patience_ahead = 0.548;
    float patience_behind = 1.87;
    float their_price = 0.998;
    // The same ships cannot take every planet that a full attack would, so the best chance counts apart.
    float best_chance = 0.0786;
    float chances = 0.0679;
    float worst_threat = 0.53;
    float threats = 1.94;
    float chances_behind = 0.631;
    float threats_behind = 0.57;
    // A planet that a full attack would leave with less than this margin is in some peril.
    float margin = 16.5;
    float margin_share = 0.0143;
    float our_peril = 0.015;
    float their_peril = 0.113;
    // Unowned planets that one side could take, whatever the other sends.
    float our_best_race = 0.161;
    float our_races = 0.137;
    float their_best_race = 0.0179;
    float their_races = 0.106;
    // What a turn in flight costs a ship, which cannot be called back.
    float flight = 0.00943;
    float settling = 0.00258;
    float raid = 0.0016;
    float waiting = 0.00997;  // For each turn before a step's first ships leave.
    float thrift = 1.02;      // How far steps are ranked by gain for each ship, and not by gain.
    float haste = 15;         // What waiting must seem to gain over settling, to be chosen.
    // Idle ships.
    float spread = 0.748;  // How much all enemy planets count towards where the front is, beside the nearest.
    float prospects = 0.121;
    float detour = 1.38;
    float detour_turns = 0.536;
    float hop = 1.32;
    float slack = 0.857;
    float slack_a_ship = 0.0155;
    float part = 0.294;
};
