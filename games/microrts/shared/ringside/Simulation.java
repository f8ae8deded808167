package ringside;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.util.Arrays;
import org.jdom.input.SAXBuilder;
import rts.GameState;
import rts.PhysicalGameState;
import rts.PlayerAction;
import rts.UnitAction;
import rts.UnitActionAssignment;
import rts.units.Unit;
import rts.units.UnitTypeTable;

/** One copy of a game. The referee and each Java bot have their own, and the same orders keep them alike. */
public final class Simulation {
    static final PrintStream NOWHERE = new PrintStream(OutputStream.nullOutputStream());

    public final GameState state;
    /** The engine keeps this in a static field, which a search bot's playouts use up. */
    private long nextId;

    public Simulation(String mapXml, int unitTable) throws Exception {
        UnitTypeTable types = new UnitTypeTable(unitTable, UnitTypeTable.MOVE_CONFLICT_RESOLUTION_CANCEL_BOTH);
        Unit.next_ID = 0;
        var root = new SAXBuilder().build(new StringReader(mapXml)).getRootElement();
        state = new GameState(PhysicalGameState.fromXML(root, types), types);
        nextId = Unit.next_ID;
    }

    /** A copy that has other unit types. */
    Simulation(Simulation original, UnitTypeTable types) {
        state = original.state.clone().cloneChangingUTT(types);
        for (UnitActionAssignment busy : state.getUnitActions().values()) {
            busy.action = UnitAction.fromJSON(toJson(busy.action), types);
        }
        nextId = original.nextId;
    }

    /** The orders must be well formed, and for one player's units. */
    public void issue(JsonArray orders) {
        PlayerAction all = new PlayerAction();
        for (JsonValue each : orders) {
            JsonObject order = each.asObject();
            UnitAction action = UnitAction.fromJSON(order.get("unitAction").asObject(), state.getUnitTypeTable());
            all.addUnitAction(state.getUnit(order.get("unitID").asLong()), action);
        }
        quietly(() -> state.issueSafe(all));
    }

    public void cycle() {
        Unit.next_ID = nextId;
        quietly(state::cycle);
        // A bot's threads may have taken ids meanwhile.
        long firstNew = nextId;
        for (Unit unit : state.getUnits()) {
            if (unit.getID() >= firstNew) unit.setID(nextId++);
        }
    }

    /** The engine prints pages about each order that it cancels. */
    private static void quietly(Runnable step) {
        PrintStream log = System.err;
        System.setErr(NOWHERE);
        try {
            step.run();
        } finally {
            System.setErr(log);
        }
    }

    /** Differs between two copies that have drifted apart. */
    public int digest() {
        int digest = mix(state.getTime(), state.getPlayer(0).getResources(), state.getPlayer(1).getResources());
        for (Unit unit : state.getUnits()) {
            digest = mix(digest, (int) unit.getID(), unit.getX(), unit.getY());
            digest = mix(digest, unit.getHitPoints(), unit.getResources());
            UnitActionAssignment busy = state.getActionAssignment(unit);
            if (busy != null) digest = mix(digest, busy.time, busy.action.getType(), busy.action.ETA(unit));
        }
        return digest;
    }

    private static int mix(int... values) {
        return Arrays.hashCode(values);
    }

    /** In the engine's own format. */
    public static JsonObject order(long unitId, UnitAction action) {
        return Json.object().add("unitID", unitId).add("unitAction", toJson(action));
    }

    private static JsonObject toJson(UnitAction action) {
        JsonObject json = Json.object().add("type", action.getType());
        if (action.getType() == UnitAction.TYPE_ATTACK_LOCATION) {
            return json.add("x", action.getLocationX()).add("y", action.getLocationY());
        }
        json.add("parameter", action.getDirection());
        return action.getUnitType() == null ? json : json.add("unitType", action.getUnitType().name);
    }
}
