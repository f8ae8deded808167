import java.util.ArrayList;
import java.util.List;
import rts.GameState;
import rts.PhysicalGameState;
import rts.UnitAction;
import rts.units.Unit;
import rts.units.UnitType;

/** One cycle, as one player sees it. */
final class Survey {
    final int player;
    final GameState state;
    final List<Unit> mine = new ArrayList<>();
    final List<Unit> enemies = new ArrayList<>();
    final List<Unit> resources = new ArrayList<>();
    /** What is left after the things that are being made. */
    int funds;

    Survey(int player, GameState state) {
        this.player = player;
        this.state = state;
        funds = state.getPlayer(player).getResources();
        for (Unit unit : state.getUnits()) {
            if (unit.getPlayer() < 0) resources.add(unit);
            else if (unit.getPlayer() == player) mine.add(unit);
            else enemies.add(unit);
        }
        for (Unit unit : mine) {
            UnitType product = productOf(unit, state);
            if (product != null) funds -= product.cost;
        }
    }

    static UnitType productOf(Unit unit, GameState state) {
        UnitAction action = state.getUnitAction(unit);
        return action != null && action.getType() == UnitAction.TYPE_PRODUCE ? action.getUnitType() : null;
    }

    static int distance(Unit one, Unit other) {
        return Math.abs(one.getX() - other.getX()) + Math.abs(one.getY() - other.getY());
    }

    /** Null if there are none. */
    static Unit nearest(Unit from, List<Unit> units) {
        Unit best = null;
        for (Unit unit : units) {
            if (best == null || distance(from, unit) < distance(from, best)) best = unit;
        }
        return best;
    }

    List<Unit> own(String type) {
        List<Unit> found = new ArrayList<>(mine);
        found.removeIf(unit -> !unit.getType().name.equals(type));
        return found;
    }

    List<Unit> soldiers() {
        List<Unit> found = new ArrayList<>(mine);
        found.removeIf(unit -> !unit.getType().canAttack || unit.getType().canHarvest);
        return found;
    }

    /** With those that are being made. */
    int count(int owner, String type) {
        int count = 0;
        for (Unit unit : owner == player ? mine : enemies) {
            UnitType product = productOf(unit, state);
            if (unit.getType().name.equals(type)) count++;
            if (product != null && product.name.equals(type)) count++;
        }
        return count;
    }

    boolean has(String type) {
        return count(player, type) > 0;
    }

    /** Between the two sides' nearest units. At the start, that is how far a rush must go. */
    int gap() {
        return mine.stream().mapToInt(unit -> distance(unit, nearest(unit, enemies))).min().orElse(0);
    }

    /** A free cell, or else -1. Those beside a building or a resource are in the harvesters' way. */
    int siteNear(Unit builder) {
        PhysicalGameState map = state.getPhysicalGameState();
        boolean[][] free = state.getAllFree();
        int best = -1;
        int lowestCost = Integer.MAX_VALUE;
        for (int y = Math.max(0, builder.getY() - 4); y < Math.min(map.getHeight(), builder.getY() + 5); y++) {
            for (int x = Math.max(0, builder.getX() - 4); x < Math.min(map.getWidth(), builder.getX() + 5); x++) {
                int cost = Math.abs(x - builder.getX()) + Math.abs(y - builder.getY()) + 3 * fixturesBeside(x, y);
                if (free[x][y] && cost < lowestCost) {
                    lowestCost = cost;
                    best = y * map.getWidth() + x;
                }
            }
        }
        return best;
    }

    private int fixturesBeside(int x, int y) {
        int count = 0;
        for (Unit unit : state.getUnits()) {
            if (!unit.getType().canMove && Math.abs(unit.getX() - x) + Math.abs(unit.getY() - y) <= 1) count++;
        }
        return count;
    }
}
