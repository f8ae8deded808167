import ai.abstraction.AbstractionLayerAI;
import ai.abstraction.Build;
import ai.abstraction.pathfinding.AStarPathFinding;
import ai.core.ParameterSpecification;
import java.util.ArrayList;
import java.util.List;
import rts.GameState;
import rts.PlayerAction;
import rts.units.Unit;
import rts.units.UnitType;
import rts.units.UnitTypeTable;

/** Harvests, builds the units that a subclass wants, and sends the rest to fight. */
public abstract class Commander extends AbstractionLayerAI {
    private static final int HARVESTERS = 2;

    protected final UnitTypeTable types;

    protected Commander(UnitTypeTable types) {
        super(new AStarPathFinding());
        this.types = types;
    }

    /** The type of unit to make now. */
    protected abstract String wanted(Survey survey);

    @Override
    public PlayerAction getAction(int player, GameState state) {
        if (!state.canExecuteAnyAction(player)) return new PlayerAction();
        Survey survey = new Survey(player, state);
        String wanted = wanted(survey);
        List<Unit> workers = survey.own("Worker");
        int funds = survey.funds - buildIfNeeded(survey, wanted, workers);
        produce(survey, wanted, funds);
        List<Unit> fighters = survey.soldiers();
        int harvesting = 0;
        for (Unit worker : workers) {
            if (harvesting < HARVESTERS && sendToHarvest(survey, worker)) harvesting++;
            else fighters.add(worker);
        }
        for (Unit fighter : fighters) fight(survey, fighter);
        return translateActions(player, state);
    }

    /** Takes the builder out of `workers`, and returns what must be kept back for it. */
    private int buildIfNeeded(Survey survey, String wanted, List<Unit> workers) {
        UnitType barracks = types.getUnitType("Barracks");
        for (Unit worker : workers) {
            if (Survey.productOf(worker, survey.state) == barracks) {
                workers.remove(worker);
                return 0;
            }
        }
        if (wanted.equals("Worker") || survey.has("Barracks") || workers.isEmpty()) return 0;
        if (survey.funds < barracks.cost) return 0;
        Unit builder = workers.remove(workers.size() - 1);
        if (!(getAbstractAction(builder) instanceof Build)) {
            int site = survey.siteNear(builder);
            int width = survey.state.getPhysicalGameState().getWidth();
            if (site >= 0) build(builder, barracks, site % width, site / width);
        }
        return barracks.cost;
    }

    private void produce(Survey survey, String wanted, int funds) {
        boolean wantsWorkers = wanted.equals("Worker");
        boolean lacksHarvesters = survey.count(survey.player, "Worker") < HARVESTERS;
        for (Unit building : survey.mine) {
            if (building.getType().canMove || survey.state.getActionAssignment(building) != null) continue;
            boolean isBase = building.getType().isStockpile;
            if (isBase ? !(wantsWorkers || lacksHarvesters) : wantsWorkers) continue;
            UnitType product = types.getUnitType(isBase ? "Worker" : wanted);
            if (funds < product.cost) continue;
            funds -= product.cost;
            train(building, product);
        }
    }

    private boolean sendToHarvest(Survey survey, Unit worker) {
        Unit base = Survey.nearest(worker, survey.own("Base"));
        Unit resource = Survey.nearest(worker, survey.resources);
        Unit enemy = Survey.nearest(worker, survey.enemies);
        if (base == null || resource == null) return false;
        if (enemy != null && Survey.distance(worker, enemy) == 1) attack(worker, enemy);
        else harvest(worker, resource, base);
        return true;
    }

    private void fight(Survey survey, Unit fighter) {
        Unit enemy = Survey.nearest(fighter, survey.enemies);
        if (enemy != null) attack(fighter, enemy);
    }

    @Override
    public List<ParameterSpecification> getParameters() {
        return new ArrayList<>();
    }
}
