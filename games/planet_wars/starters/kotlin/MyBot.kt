// Each planet sends just enough ships to take its nearest target. Change playTurn to make the bot your own.

fun playTurn(game: Game) {
    val claimed = game.fleets.filter { it.owner == ME }.map { it.destination }.toMutableSet()
    for (source in game.planets.filter { it.owner == ME }) {
        val targets = game.planets.filter { it.owner != ME && it.id !in claimed }
        val target = targets.minByOrNull { source.distance(it) } ?: continue
        var needed = target.ships + 1
        if (target.owner == ENEMY) needed += target.growth * source.distance(target)
        if (needed <= source.ships) {
            game.send(source, target, needed)
            claimed.add(target.id)
        }
    }
}

fun main() = runBot(::playTurn)
