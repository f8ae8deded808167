/**
 * Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
 * A colour is a name such as "red", or like "#e5484d".
 */
object Draw {
    fun line(x: Number, y: Number, toX: Number, toY: Number, color: String? = null) =
        send("\"line\":[[$x,$y],[$toX,$toY]]", color)

    fun circle(x: Number, y: Number, radius: Number, color: String? = null) =
        send("\"circle\":[$x,$y],\"radius\":$radius", color)

    fun cell(x: Number, y: Number, color: String? = null) = send("\"cell\":[$x,$y]", color)

    fun text(words: String, x: Number, y: Number) = send("\"text\":${quote(words)},\"at\":[$x,$y]", null)

    /** Each name gets a curve. */
    fun number(name: String, value: Number) = send("\"numbers\":{${quote(name)}:$value}", null)

    private fun send(keys: String, color: String?) {
        val style = if (color == null) "" else ",\"color\":${quote(color)}"
        System.err.println("@draw {$keys$style}")
    }

    private fun quote(words: String): String {
        val letters = words.map { if (it in ' '..'~' && it !in "\"\\") "$it" else "\\u%04x".format(it.code) }
        return letters.joinToString("", "\"", "\"")
    }
}
