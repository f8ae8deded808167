// A small kit for Planet Wars bots. Write a function that takes a Game and gives orders, and pass it to runBot().
import kotlin.math.ceil
import kotlin.math.sqrt

const val NOBODY = 0
const val ME = 1
const val ENEMY = 2

class Planet(val id: Int, val x: Double, val y: Double, val owner: Int, var ships: Int, val growth: Int) {
    /** Turns of flight to another planet. */
    fun distance(other: Planet): Int {
        val dx = x - other.x
        val dy = y - other.y
        return ceil(sqrt(dx * dx + dy * dy)).toInt()
    }
}

/** Its source and destination are planet ids. */
class Fleet(val owner: Int, val ships: Int, val source: Int, val destination: Int, val trip: Int, val turnsLeft: Int)

/** The first turn is 1. */
class Game(val turn: Int) {
    val planets = mutableListOf<Planet>()
    val fleets = mutableListOf<Fleet>()
    val orders = StringBuilder()

    /** Launch a fleet, which shows in `fleets` at once. An order that would forfeit is cut down or dropped. */
    fun send(source: Planet, destination: Planet, ships: Int) {
        val sent = minOf(ships, source.ships)
        if (source.owner != ME || source === destination || sent <= 0) return
        val trip = source.distance(destination)
        source.ships -= sent
        fleets.add(Fleet(ME, sent, source.id, destination.id, trip, trip))
        orders.append("${source.id} ${destination.id} $sent\n")
    }
}

/** Log with System.err.println: anything from println is read as an order. */
fun runBot(playTurn: (Game) -> Unit) {
    var game = Game(1)
    for (line in System.`in`.bufferedReader().lineSequence()) {
        val words = line.split(" ")
        fun number(index: Int) = words[index].toInt()
        when (words[0]) {
            "P" -> game.planets.add(
                Planet(game.planets.size, words[1].toDouble(), words[2].toDouble(), number(3), number(4), number(5))
            )
            "F" -> game.fleets.add(Fleet(number(1), number(2), number(3), number(4), number(5), number(6)))
            "go" -> {
                playTurn(game)
                print(game.orders.append("go\n"))
                System.out.flush()
                game = Game(game.turn + 1)
            }
        }
    }
}
