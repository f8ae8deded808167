// The method of `futures`, made quick enough to play up to 200 games ahead in a turn.
// Read future.h, position.h, steps.h, redistribution.h, quick_player.h, candidates.h and search.h in turn.
//
// It thinks less if turns are shorter than a second. An argument, as in `args = ["0.1"]` in bot.toml, is a share of
// that again; with 0 it is the quick player alone.
#include <cstdlib>
#include <optional>

#include "draw.h"
#include "search.h"

double setting(const char* name, double otherwise) {
    const char* text = std::getenv(name);
    return text ? std::atof(text) : otherwise;
}

// What leaves now and later, the planets that its policy singles out, and how it expects the game to end.
void draw_plan(const Game& game, const Candidate& move) {
    constexpr std::size_t MAX_LINES = 8;
    Orders largest = move.plan;
    std::stable_sort(largest.begin(), largest.end(), [](Order a, Order b) { return a.ships > b.ships; });
    largest.resize(std::min(largest.size(), MAX_LINES));
    for (const Order& order : largest) {
        const Planet& source = game.planets[order.source];
        const Planet& target = game.planets[order.destination];
        double gap = std::min(1.2 / source.distance(target), 0.4);  // Clear of the planets' numbers.
        double dx = gap * (target.x - source.x), dy = gap * (target.y - source.y);
        draw::line(source.x + dx, source.y + dy, target.x - dx, target.y - dy, order.turn ? "grey" : "");
        if (!order.turn) continue;
        std::string label = std::to_string(order.ships * unit_of(game)) + " leave in " + std::to_string(order.turn);
        draw::text(label, (source.x + target.x) / 2, (source.y + target.y) / 2);
    }
    for (auto [id, word] : {std::pair(move.policy.coveted, "coveted"), std::pair(move.policy.shunned, "shunned")})
        if (id != NO_PLANET) draw::text(word, game.planets[id].x, game.planets[id].y + 1.5);
    if (move.outlook.count) draw::number("outlook", move.outlook.mean());
}

int main(int count, char** arguments) {
    double limit = setting("RINGSIDE_TURN_SECONDS", 1);
    Effort effort;
    effort.seconds *= limit;
    effort.moves *= std::min(limit, 1.0) * (count > 1 ? std::atof(arguments[1]) : 1);
    Random random(static_cast<unsigned>(setting("RINGSIDE_SEED", 0)));
    Policy policy;
    std::optional<Map> map;
    run([&](Game& game) {
        if (!map) map.emplace(game);
        World world(*map, game);
        Candidate move = Search(world, effort, random).best(policy);
        policy = move.policy;
        draw_plan(game, move);
        int unit = unit_of(game);
        for (const Order& order : move.now)
            game.send(game.planets[order.source], game.planets[order.destination], order.ships * unit);
    });
}
