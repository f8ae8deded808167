import ai.abstraction.AbstractionLayerAI;
import ai.abstraction.pathfinding.AStarPathFinding;
import ai.core.AI;
import ai.core.ParameterSpecification;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import rts.GameState;
import rts.PlayerAction;
import rts.units.Unit;
import rts.units.UnitTypeTable;

/** One worker harvests, the base makes more, and the rest attack. AbstractionLayerAI finds the paths. */
public class MyBot extends AbstractionLayerAI {
    private final UnitTypeTable types;

    public MyBot(UnitTypeTable types) {
        super(new AStarPathFinding());
        this.types = types;
    }

    @Override
    public PlayerAction getAction(int player, GameState state) {
        boolean hasHarvester = false;
        for (Unit unit : state.getUnits()) {
            if (unit.getPlayer() != player) continue;
            Unit base = nearest(unit, state, other -> other.getPlayer() == player && other.getType().isStockpile);
            Unit resource = nearest(unit, state, other -> other.getType().isResource);
            Unit enemy = nearest(unit, state, other -> other.getPlayer() == 1 - player);
            if (unit.getType().isStockpile) {
                if (state.getPlayer(player).getResources() > 0) train(unit, types.getUnitType("Worker"));
            } else if (unit.getType().canHarvest && !hasHarvester && base != null && resource != null) {
                hasHarvester = true;
                harvest(unit, resource, base);
            } else if (unit.getType().canAttack && enemy != null) {
                attack(unit, enemy);
            }
        }
        return translateActions(player, state);
    }

    private static Unit nearest(Unit from, GameState state, Predicate<Unit> wanted) {
        Comparator<Unit> byDistance =
            Comparator.comparingInt(unit -> Math.abs(unit.getX() - from.getX()) + Math.abs(unit.getY() - from.getY()));
        return state.getUnits().stream().filter(wanted).min(byDistance).orElse(null);
    }

    @Override
    public AI clone() {
        return new MyBot(types);
    }

    @Override
    public List<ParameterSpecification> getParameters() {
        return List.of();
    }
}
