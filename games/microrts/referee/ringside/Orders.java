package ringside;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import com.eclipsesource.json.ParseException;
import rts.GameState;
import rts.UnitAction;
import rts.units.Unit;
import rts.units.UnitType;

/** Checks a bot's line before the engine sees it, since the engine obeys anyone and exits for an unknown unit. */
final class Orders {
    /** The message completes a sentence that starts with the bot's name. */
    static final class Illegal extends Exception {
        Illegal(String detail) {
            super(detail);
        }
    }

    /** The engine lets a later order replace an earlier one, but a Java opponent spends its own time on each. */
    private static final int MAX_ORDERS_A_UNIT = 3;

    /** The same orders, with nothing else in them. */
    static JsonArray read(String line, int player, GameState state) throws Illegal {
        JsonValue written = parse(line);
        if (!written.isArray()) throw new Illegal("sent something other than a list of orders");
        JsonArray orders = new JsonArray();
        for (JsonValue each : written.asArray()) {
            JsonObject order = object(each, "an order");
            int id = whole(order, "unitID");
            Unit unit = state.getUnit(id);
            if (unit == null) throw new Illegal("ordered unit " + id + ", which does not exist,");
            if (unit.getPlayer() != player) throw new Illegal("ordered unit " + id + ", which is not its own,");
            orders.add(Simulation.order(id, action(object(order.get("unitAction"), "a unitAction"), state)));
        }
        long units = state.getUnits().stream().filter(unit -> unit.getPlayer() == player).count();
        if (orders.size() > MAX_ORDERS_A_UNIT * units) {
            throw new Illegal("gave more than " + MAX_ORDERS_A_UNIT + " orders for each of its units");
        }
        return orders;
    }

    static JsonValue parse(String line) throws Illegal {
        try {
            return Json.parse(line);
        } catch (ParseException | StackOverflowError error) {
            throw new Illegal("sent a line that is not JSON");
        }
    }

    private static UnitAction action(JsonObject json, GameState state) throws Illegal {
        int type = whole(json, "type");
        if (type < 0 || type >= UnitAction.NUMBER_OF_ACTION_TYPES) throw new Illegal("sent an action of type " + type);
        if (type == UnitAction.TYPE_ATTACK_LOCATION) return new UnitAction(type, whole(json, "x"), whole(json, "y"));
        if (type == UnitAction.TYPE_NONE && json.get("parameter") == null) return new UnitAction(type);
        int parameter = whole(json, "parameter");
        if (type != UnitAction.TYPE_PRODUCE) return new UnitAction(type, parameter);
        JsonValue name = json.get("unitType");
        boolean isNamed = name != null && name.isString();
        UnitType product = isNamed ? state.getUnitTypeTable().getUnitType(name.asString()) : null;
        if (product == null) throw new Illegal("tried to produce an unknown unitType");
        return new UnitAction(type, parameter, product);
    }

    private static JsonObject object(JsonValue value, String what) throws Illegal {
        if (value == null || !value.isObject()) throw new Illegal("sent " + what + " that is not a JSON object");
        return value.asObject();
    }

    private static int whole(JsonObject json, String key) throws Illegal {
        JsonValue value = json.get(key);
        if (value == null || !value.isNumber() || value.asDouble() != (int) value.asDouble()) {
            throw new Illegal("sent an order with no whole number for " + key);
        }
        return (int) value.asDouble();
    }
}
