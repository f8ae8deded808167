package house;

/** One enemy's recent movement, turn by turn, and the search for an earlier stretch like the latest. */
final class PatternMatcher {
    private static final int KEPT = 3000;
    private static final int WINDOW = 24;
    /** A match is no use without this many turns after it to play forward. */
    private static final int SEQUEL = 50;

    private final double[] velocities = new double[KEPT];
    private final double[] turns = new double[KEPT];
    private int size;

    /** Fills in the turns between two scans, so that the log does not depend on how the radar was moving. */
    void add(long elapsed, double from, double to, double turned) {
        for (int step = 1; step <= elapsed && elapsed < WINDOW; step++) {
            if (size == KEPT) {
                size = KEPT / 2;
                System.arraycopy(velocities, size, velocities, 0, size);
                System.arraycopy(turns, size, turns, 0, size);
            }
            velocities[size] = from + (to - from) * step / elapsed;
            turns[size++] = turned / elapsed;
        }
    }

    /** Where the turns that followed the best match begin, or `size()` if there is too little to go on. */
    int bestSequel() {
        int best = size;
        double least = Double.POSITIVE_INFINITY;
        for (int end = size - SEQUEL; end >= WINDOW; end--) {
            double difference = 0;
            for (int back = 1; back <= WINDOW && difference < least; back++) {
                double speed = Math.abs(velocities[end - back] - velocities[size - back]);
                double turn = Math.abs(turns[end - back] - turns[size - back]);
                difference += (speed + 50 * turn) / (back + 3);
            }
            if (difference < least) {
                least = difference;
                best = end;
            }
        }
        return best;
    }

    int size() {
        return size;
    }

    double velocity(int step) {
        return velocities[step];
    }

    double turn(int step) {
        return turns[step];
    }
}
