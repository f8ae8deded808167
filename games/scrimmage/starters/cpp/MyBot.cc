// Goes for the ball, and runs it to the right.
#include <cmath>
#include <iostream>

#include "json.h"

double worth(const Json& action, const Json& ball) {
    if (action["kind"].text == "end") return 0;
    double chance = action["chance"].number;
    double right = action["x"].number - ball["x"].number;
    double down = action["y"].number - ball["y"].number;
    if (action["player"].number == ball["carrier"].number) return chance * 10 * right;
    return chance * 10 - std::max(std::abs(right), std::abs(down)) * 2;
}

int main() {
    for (std::string line; getline(std::cin, line);) {
        Json turn = Json::parse(line);
        const Json* best = nullptr;
        for (const Json& action : turn["legal"].items) {
            if (!best || worth(action, turn["ball"]) > worth(*best, turn["ball"])) best = &action;
        }
        std::cout << (*best)["id"].number << " reroll" << std::endl;
    }
}
