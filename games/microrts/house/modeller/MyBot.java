import ai.core.AI;
import java.io.IOException;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import rts.GameState;
import rts.units.UnitTypeTable;

/**
 * An opponent model, after Steamhammer's. It recognises the opponent's plan, writes it down, and opens the next game
 * with the counter to the plan that it expects. Against a stranger it draws an opening at random.
 */
public class MyBot extends Commander {
    private static final List<String> OPENINGS = List.of("Worker", "Light", "Heavy", "Ranged");
    /** The distance, the plan, the opening and the points: "far LIGHT Heavy 2". */
    private static final Pattern RECORD = Pattern.compile(
        "(near|far) (UNKNOWN|WORKER_RUSH|ECONOMY|LIGHT|HEAVY|RANGED) (Worker|Light|Heavy|Ranged) [012]");
    /** Up to this many steps, workers arrive before a barracks has paid for itself. */
    private static final int NEAR = 14;
    /** How much a game counts, beside the one after it. Opponents change their plans. */
    private static final double MEMORY = 0.7;

    private Notebook notebook;
    private String distance;
    private String opening;
    private Plan seen = Plan.UNKNOWN;
    private int player;

    public MyBot(UnitTypeTable types) {
        super(types);
    }

    @Override
    public void preGameAnalysis(GameState state, long milliseconds, String folder) throws IOException {
        notebook = new Notebook(folder, RECORD);
    }

    @Override
    protected String wanted(Survey survey) {
        if (opening == null) open(survey);
        if (seen == Plan.UNKNOWN) seen = Plan.recognise(survey);
        return opening;
    }

    private void open(Survey survey) {
        player = survey.player;
        distance = survey.gap() <= NEAR ? "near" : "far";
        if (notebook == null || notebook.games.isEmpty()) {
            opening = OPENINGS.get(Notebook.seededRandom().nextInt(OPENINGS.size()));
            System.err.println("A stranger. Opening with " + opening + ".");
            return;
        }
        Plan expected = expectedPlan();
        opening = bestOf(counters(expected), expected);
        System.err.println("Expecting " + expected + ". Opening with " + opening + ".");
    }

    private Plan expectedPlan() {
        Map<Plan, Double> votes = new EnumMap<>(Plan.class);
        for (String game : notebook.games) {
            Plan plan = Plan.valueOf(game.split(" ")[1]);
            votes.replaceAll((other, weight) -> weight * MEMORY);
            if (plan != Plan.UNKNOWN) votes.merge(plan, 1.0, Double::sum);
        }
        if (votes.isEmpty()) return Plan.UNKNOWN;
        return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    /** The best comes first. */
    private List<String> counters(Plan plan) {
        if (plan == Plan.WORKER_RUSH || distance.equals("near")) return List.of("Worker", "Light", "Heavy", "Ranged");
        if (plan == Plan.HEAVY || plan == Plan.ECONOMY) return List.of("Heavy", "Light", "Worker", "Ranged");
        return List.of("Light", "Heavy", "Worker", "Ranged");
    }

    /** The book's order counts as two games, so a counter that keeps losing to this opponent gives way to the next. */
    private String bestOf(List<String> counters, Plan expected) {
        String best = null;
        double bestShare = -1;
        for (String counter : counters) {
            double points = 2 * (0.8 - 0.25 * counters.indexOf(counter));
            double games = 2;
            for (String game : notebook.games) {
                String[] words = game.split(" ");
                boolean isThatPlan = words[1].equals(expected.name()) || words[1].equals(Plan.UNKNOWN.name());
                if (!isThatPlan || !words[0].equals(distance) || !words[2].equals(counter)) continue;
                points += Integer.parseInt(words[3]) / 2.0;
                games++;
            }
            if (points / games > bestShare) {
                best = counter;
                bestShare = points / games;
            }
        }
        return best;
    }

    @Override
    public void gameOver(int winner) throws IOException {
        if (notebook == null || opening == null) return;
        int points = winner == player ? 2 : winner < 0 ? 1 : 0;
        notebook.add(distance + " " + seen + " " + opening + " " + points);
    }

    @Override
    public void reset() {
        super.reset();
        opening = null;
        seen = Plan.UNKNOWN;
    }

    @Override
    public AI clone() {
        return new MyBot(types);
    }
}
