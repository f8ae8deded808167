package ringside;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import rts.GameState;
import rts.PhysicalGameState;
import rts.UnitAction;
import rts.UnitActionAssignment;
import rts.units.Unit;
import rts.units.UnitType;

/** The replay's frames and graphs. viewer.js describes a frame. */
final class Recorder {
    private static final int CYCLES_BETWEEN_WHOLE_FRAMES = 100;

    private final GameState state;
    private final Map<String, JsonArray[]> curves = new LinkedHashMap<>();
    private Map<Long, JsonArray> shown = new HashMap<>();

    Recorder(GameState state) {
        this.state = state;
    }

    JsonObject frame() {
        boolean whole = state.getTime() % CYCLES_BETWEEN_WHOLE_FRAMES == 0;
        Map<Long, JsonArray> now = new HashMap<>();
        JsonArray changed = new JsonArray();
        for (Unit unit : state.getUnits()) {
            JsonArray row = row(unit);
            now.put(unit.getID(), row);
            if (!row.equals(shown.remove(unit.getID())) || whole) changed.add(row);
        }
        JsonObject frame = Json.object().add("stock", Json.array(stock(0), stock(1)));
        if (whole) frame.add("whole", true);
        if (whole || !changed.isEmpty()) frame.add("units", changed);
        if (!shown.isEmpty()) frame.add("gone", Json.array(shown.keySet().stream().mapToLong(id -> id).toArray()));
        shown = now;
        for (int player = 0; player < 2; player++) plot(player);
        return frame;
    }

    private JsonArray row(Unit unit) {
        JsonArray row = Json.array(
            unit.getID(), unit.getType().ID, unit.getPlayer(), unit.getX(), unit.getY(),
            unit.getHitPoints(), unit.getResources());
        UnitActionAssignment busy = state.getActionAssignment(unit);
        if (busy == null || busy.action.getType() == UnitAction.TYPE_NONE) return row;
        UnitAction action = busy.action;
        row.add(action.getType()).add(busy.time).add(action.ETA(unit));
        if (action.getType() == UnitAction.TYPE_ATTACK_LOCATION) {
            return row.add(action.getLocationX()).add(action.getLocationY());
        }
        row.add(unit.getX() + UnitAction.DIRECTION_OFFSET_X[action.getDirection()]);
        row.add(unit.getY() + UnitAction.DIRECTION_OFFSET_Y[action.getDirection()]);
        return action.getType() == UnitAction.TYPE_PRODUCE ? row.add(action.getUnitType().ID) : row;
    }

    private void plot(int player) {
        int workers = 0;
        int soldiers = 0;
        for (Unit unit : state.getUnits()) {
            if (unit.getPlayer() != player || !unit.getType().canMove) continue;
            if (unit.getType().canHarvest) workers++;
            else soldiers++;
        }
        curve("Worth", player).add(worth(player));
        curve("Soldiers", player).add(soldiers);
        curve("Workers", player).add(workers);
        curve("Stock", player).add(stock(player));
    }

    private JsonArray curve(String label, int player) {
        return curves.computeIfAbsent(label, unused -> new JsonArray[] {new JsonArray(), new JsonArray()})[player];
    }

    private int stock(int player) {
        return state.getPlayer(player).getResources();
    }

    /** What its units and buildings cost. */
    int worth(int player) {
        return state.getUnits().stream().filter(unit -> unit.getPlayer() == player).mapToInt(Unit::getCost).sum();
    }

    JsonObject graph() {
        JsonObject graph = Json.object();
        curves.forEach((label, seats) -> graph.add(label, new JsonArray().add(seats[0]).add(seats[1])));
        return graph;
    }

    JsonObject setup() {
        PhysicalGameState map = state.getPhysicalGameState();
        StringBuilder terrain = new StringBuilder();
        for (int y = 0; y < map.getHeight(); y++) {
            for (int x = 0; x < map.getWidth(); x++) terrain.append(map.getTerrain(x, y));
        }
        JsonArray health = new JsonArray();
        for (UnitType type : state.getUnitTypeTable().getUnitTypes()) health.add(type.hp);
        return Json.object()
            .add("width", map.getWidth())
            .add("height", map.getHeight())
            .add("terrain", terrain.toString())
            .add("health", health);
    }
}
