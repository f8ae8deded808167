import java.util.List;

/** Q(state, product): a linear function for each product, fitted to the stored games by Q(lambda). */
final class Values {
    static final List<String> PRODUCTS = List.of("Worker", "Light", "Heavy", "Ranged");
    static final int FEATURES = 9;

    private static final int SWEEPS = 60;
    private static final double RATE = 0.1;
    private static final double LAMBDA = 0.8;
    private static final double SHRINKING = 0.02;

    /** One choice in a game. */
    static final class Step {
        final int product;
        final double[] features;

        Step(int product, double[] features) {
            this.product = product;
            this.features = features;
        }
    }

    static final class Episode {
        final List<Step> steps;
        /** 1 for a win, 0 for a draw and -1 for a loss. It is the only reward. */
        final int reward;

        Episode(List<Step> steps, int reward) {
            this.steps = steps;
            this.reward = reward;
        }
    }

    private final double[][] weights = new double[PRODUCTS.size()][FEATURES];

    /** Games are few, so each is replayed many times, with ever smaller corrections. */
    Values(List<Episode> episodes) {
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            for (Episode episode : episodes) replay(episode, RATE / (1 + sweep / 5.0));
        }
    }

    double of(int product, double[] features) {
        double sum = 0;
        for (int index = 0; index < FEATURES; index++) sum += weights[product][index] * features[index];
        return sum;
    }

    private void replay(Episode episode, double rate) {
        double target = episode.reward;
        for (int turn = episode.steps.size() - 1; turn >= 0; turn--) {
            Step step = episode.steps.get(turn);
            double error = target - of(step.product, step.features);
            double[] own = weights[step.product];
            // Late choices change little, and a long game has many of them.
            double share = rate / (1 + turn);
            for (int index = 0; index < FEATURES; index++) {
                own[index] += share * (error * step.features[index] - SHRINKING * own[index]);
            }
            target = LAMBDA * target + (1 - LAMBDA) * best(step.features);
        }
    }

    private double best(double[] features) {
        double best = -1;
        for (int product = 0; product < PRODUCTS.size(); product++) best = Math.max(best, of(product, features));
        return Math.min(best, 1);
    }
}
