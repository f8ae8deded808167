package ringside;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.util.Locale;

/** One bot, and its clock. */
final class Seat {
    private static final int MAX_QUOTED = 300;

    final int number;
    /** It keeps its own copy of the game, so it is sent orders and not states. */
    boolean followsOrders;
    String fault;
    String detail = "";
    private final Host host;
    private double spareSeconds;
    private String lastLine = "";

    Seat(Host host, int number, double spareSeconds) {
        this.host = host;
        this.number = number;
        this.spareSeconds = spareSeconds;
    }

    void send(String line) {
        host.tell(message("send").add("text", line + "\n"));
    }

    /** Null after a fault. What it takes beyond `seconds` comes out of its spare time. */
    String ask(String line, double seconds, int cycle) throws IOException {
        send(line);
        JsonObject answer = host.ask(message("receive").add("seconds", seconds + spareSeconds).add("turn", cycle + 1));
        if (answer.get("fault").isNull()) {
            spareSeconds = Math.max(0, spareSeconds - Math.max(0, answer.getDouble("seconds", 0) - seconds));
            lastLine = answer.get("lines").asArray().get(0).asString();
            return lastLine;
        }
        fault = answer.getString("fault", "");
        String late = String.format(Locale.ROOT, "took more than %.0f ms and all its spare time", seconds * 1000);
        detail = (fault.equals("timeout") ? late : answer.getString("detail", "")) + " in cycle " + cycle;
        return null;
    }

    void forfeit(String reason, int cycle) {
        fault = "illegal";
        detail = reason + " in cycle " + cycle;
        int[] start = lastLine.codePoints().limit(MAX_QUOTED).toArray();
        host.tell(message("note").add("text", "The referee refused this line: " + new String(start, 0, start.length)));
    }

    private JsonObject message(String order) {
        return Json.object().add("do", order).add("seat", number);
    }
}
