import ai.core.AI;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import rts.GameState;
import rts.units.UnitTypeTable;

/**
 * Learns which units to build, by reinforcement, after Overkill. It is told nothing of what beats what. Every 200
 * cycles it chooses the unit with the highest learned value, and after the game it stores its choices with the result.
 */
public class MyBot extends Commander {
    private static final int CYCLES_A_CHOICE = 200;
    private static final int MAX_STORED_CHOICES = 12;
    private static final double EXPLORATION = 0.4;
    /** The reward, and then for each choice the product and the features in hundredths. */
    private static final Pattern RECORD = Pattern.compile(
        "(-1|0|1)(;[0-3](,(100|\\d\\d?)){" + Values.FEATURES + "}){1," + MAX_STORED_CHOICES + "}");

    private final List<Values.Step> steps = new ArrayList<>();
    /** Drawn once a game, since a unit that is tried for only a moment shows nothing. */
    private final double[] whims = new double[Values.PRODUCTS.size()];
    private Values values;
    private Notebook notebook;
    private int player;
    private int gap;

    public MyBot(UnitTypeTable types) {
        super(types);
        study(List.of());
    }

    @Override
    public void preGameAnalysis(GameState state, long milliseconds, String folder) throws IOException {
        notebook = new Notebook(folder, RECORD);
        study(notebook.games);
    }

    private void study(List<String> games) {
        values = new Values(games.stream().map(MyBot::read).collect(Collectors.toList()));
        Random random = Notebook.seededRandom();
        Arrays.setAll(whims, product -> random.nextGaussian() * EXPLORATION / Math.sqrt(1 + games.size()));
    }

    @Override
    protected String wanted(Survey survey) {
        if (steps.isEmpty()) {
            player = survey.player;
            gap = survey.gap();
        }
        if (survey.state.getTime() >= steps.size() * CYCLES_A_CHOICE) choose(features(survey));
        return Values.PRODUCTS.get(steps.get(steps.size() - 1).product);
    }

    private void choose(double[] features) {
        int best = 0;
        for (int product = 1; product < whims.length; product++) {
            if (values.of(product, features) + whims[product] > values.of(best, features) + whims[best]) best = product;
        }
        System.err.printf("Making %s, valued at %.2f.%n", Values.PRODUCTS.get(best), values.of(best, features));
        steps.add(new Values.Step(best, features));
    }

    /** Each is from 0 to 1. */
    private double[] features(Survey survey) {
        double far = Math.max(0, Math.min(1, (gap - 8) / 24.0));
        int enemy = 1 - player;
        return new double[] {
            0.5,
            1 - far,
            far,
            steps.isEmpty() || survey.has("Barracks") ? 0 : 0.5,
            survey.has("Barracks") ? 0.5 : 0,
            share(survey.count(enemy, "Worker") / 2),
            share(survey.count(enemy, "Light")),
            share(survey.count(enemy, "Heavy")),
            share(survey.count(enemy, "Ranged")),
        };
    }

    private static double share(int units) {
        return Math.min(units, 4) / 8.0;
    }

    @Override
    public void gameOver(int winner) throws IOException {
        if (notebook == null || steps.isEmpty()) return;
        StringBuilder line = new StringBuilder(winner == player ? "1" : winner < 0 ? "0" : "-1");
        for (Values.Step step : steps.subList(0, Math.min(steps.size(), MAX_STORED_CHOICES))) {
            line.append(';').append(step.product);
            for (double feature : step.features) line.append(',').append(Math.round(feature * 100));
        }
        notebook.add(line.toString());
    }

    private static Values.Episode read(String line) {
        String[] parts = line.split(";");
        List<Values.Step> stored = new ArrayList<>();
        for (String part : Arrays.asList(parts).subList(1, parts.length)) {
            String[] numbers = part.split(",");
            double[] features = new double[Values.FEATURES];
            Arrays.setAll(features, index -> Integer.parseInt(numbers[index + 1]) / 100.0);
            stored.add(new Values.Step(Integer.parseInt(numbers[0]), features));
        }
        return new Values.Episode(stored, Integer.parseInt(parts[0]));
    }

    @Override
    public void reset() {
        super.reset();
        steps.clear();
    }

    @Override
    public AI clone() {
        return new MyBot(types);
    }
}
