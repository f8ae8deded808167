package ringside;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import rts.GameState;

/** Plays one match on the engine. rules.md describes the lines that bots get. */
public final class Referee {
    private static final double GRACE_SECONDS = 0.02;
    /** For starting a JVM and loading a bot. */
    private static final double START_SECONDS = 10;

    private final Host host;
    private final JsonObject match;
    private final JsonObject options;
    private final Simulation game;
    private final GameState state;
    private final Recorder recorder;
    private final List<Seat> seats = new ArrayList<>();
    private JsonArray lastOrders = new JsonArray();

    public static void main(String[] arguments) throws Exception {
        System.setOut(Simulation.NOWHERE);
        new Referee(new Host()).play();
    }

    private Referee(Host host) throws Exception {
        this.host = host;
        match = host.read();
        options = match.get("options").asObject();
        game = new Simulation(mapXml(), options.getInt("unit_table", 0));
        state = game.state;
        recorder = new Recorder(state);
        for (int number = 0; number < 2; number++) {
            seats.add(new Seat(host, number, options.getDouble("spare_seconds", 0)));
        }
    }

    private String mapXml() {
        return match.get("map").asObject().getString("text", "");
    }

    private void play() throws Exception {
        record();
        for (Seat seat : seats) greet(seat);
        while (!hasFault() && !state.gameover() && state.getTime() < match.getInt("max_turns", 0)) {
            JsonArray orders = new JsonArray();
            for (Seat seat : seats) orders.add(ordersOf(seat));
            if (hasFault()) break;
            for (Seat seat : seats) game.issue(orders.get(seat.number).asArray());
            game.cycle();
            lastOrders = orders;
            record();
        }
        finish();
    }

    private void greet(Seat seat) throws Exception {
        StringWriter table = new StringWriter();
        state.getUnitTypeTable().toJSON(table);
        double preparation = options.getDouble("preparation_seconds", 0);
        JsonObject start = Json.object()
            .add("player", seat.number)
            .add("cycle_ms", Math.round(match.getDouble("turn_seconds", 0) * 1000))
            .add("preparation_ms", Math.round(preparation * 1000))
            .add("max_cycles", match.get("max_turns"))
            .add("unit_table", options.get("unit_table"))
            .add("unitTypes", Json.parse(table.toString()).asObject().get("unitTypes"))
            .add("map", mapXml())
            .add("state", Json.parse(stateLine()));
        String line = seat.ask(start.toString(), START_SECONDS + preparation, 0);
        if (line == null) return;
        try {
            JsonValue answer = Orders.parse(line);
            if (!answer.isObject()) throw new Orders.Illegal("did not answer the first line with a JSON object");
            seat.followsOrders = Json.value("orders").equals(answer.asObject().get("follow"));
        } catch (Orders.Illegal illegal) {
            seat.forfeit(illegal.getMessage(), 0);
        }
    }

    private JsonArray ordersOf(Seat seat) throws Exception {
        if (!seat.followsOrders && !state.canExecuteAnyAction(seat.number)) return new JsonArray();
        String news = seat.followsOrders ? ordersLine().toString() : stateLine();
        String line = seat.ask(news, match.getDouble("turn_seconds", 0) + GRACE_SECONDS, state.getTime());
        try {
            if (line != null) return Orders.read(line, seat.number, state);
        } catch (Orders.Illegal illegal) {
            seat.forfeit(illegal.getMessage(), state.getTime());
        }
        return new JsonArray();
    }

    private JsonObject ordersLine() {
        return Json.object().add("time", state.getTime()).add("orders", lastOrders).add("digest", game.digest());
    }

    private String stateLine() throws Exception {
        StringWriter line = new StringWriter();
        state.toJSON(line);
        return line.toString();
    }

    private boolean hasFault() {
        return seats.stream().anyMatch(seat -> seat.fault != null);
    }

    private void record() {
        if (state.getTime() == 0) host.tell(Json.object().add("do", "setup").add("setup", recorder.setup()));
        host.tell(Json.object().add("do", "frame").add("frame", recorder.frame()));
    }

    /** A seat's number, or -1 for a draw. */
    private int winner() {
        if (!hasFault()) return state.winner();
        return seats.stream().filter(seat -> seat.fault == null).mapToInt(seat -> seat.number).findAny().orElse(-1);
    }

    private String ending(int winner) {
        if (hasFault()) {
            List<String> faults = new ArrayList<>();
            for (Seat seat : seats) {
                if (seat.fault != null) faults.add("{" + seat.number + "} " + seat.detail + ".");
            }
            return String.join(" ", faults);
        }
        if (winner >= 0) return "{" + winner + "} destroyed the last unit of {" + (1 - winner) + "}.";
        return state.gameover() ? "Both sides were destroyed at once." : "Both sides still stood at the last cycle.";
    }

    private void finish() throws IOException {
        int winner = winner();
        JsonArray results = new JsonArray();
        for (Seat seat : seats) {
            JsonObject result = Json.object()
                .add("rank", winner == 1 - seat.number ? 2 : 1)
                .add("score", recorder.worth(seat.number));
            if (seat.fault == null) seat.send(ordersLine().add("winner", winner).toString());
            else result.add("fault", seat.fault).add("detail", seat.detail);
            results.add(result);
        }
        host.tell(Json.object()
            .add("do", "finish")
            .add("seats", results)
            .add("ending", ending(winner))
            .add("setup", recorder.setup())
            .add("graph", recorder.graph()));
        host.flush();
    }
}
