/**
 * Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
 * A colour is a name such as "red", or like "#e5484d". With null, it is your bot's own.
 */
public final class Draw {
    public static void line(double x, double y, double toX, double toY, String color) {
        send("\"line\":[" + point(x, y) + "," + point(toX, toY) + "]", color);
    }

    public static void circle(double x, double y, double radius, String color) {
        send("\"circle\":" + point(x, y) + ",\"radius\":" + radius, color);
    }

    public static void cell(double x, double y, String color) {
        send("\"cell\":" + point(x, y), color);
    }

    public static void text(String words, double x, double y) {
        send("\"text\":" + quote(words) + ",\"at\":" + point(x, y), null);
    }

    /** Each name gets a curve. */
    public static void number(String name, double value) {
        send("\"numbers\":{" + quote(name) + ":" + value + "}", null);
    }

    private static void send(String keys, String color) {
        System.err.println("@draw {" + keys + (color == null ? "" : ",\"color\":" + quote(color)) + "}");
    }

    private static String point(double x, double y) {
        return "[" + x + "," + y + "]";
    }

    private static String quote(String words) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : words.toCharArray()) {
            boolean isPlain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
            quoted.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
        }
        return quoted + "\"";
    }
}
