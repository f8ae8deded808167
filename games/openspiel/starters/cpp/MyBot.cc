// Plays any legal action. Make choose() cleverer.
#include <iostream>
#include <random>

#include "json.h"

std::mt19937 chance(std::random_device{}());

// turn["seat"], ["observation"], ["legal"] and ["seconds"], and ["history"] if nothing is hidden.
long choose(const Json& turn) {
    const std::vector<Json>& legal = turn["legal"].items;
    return legal[chance() % legal.size()]["id"].number;
}

int main() {
    for (std::string line; getline(std::cin, line);) std::cout << choose(Json::parse(line)) << std::endl;
}
