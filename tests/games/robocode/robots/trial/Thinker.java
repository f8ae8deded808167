package trial;

/** Does a few milliseconds of work in each turn, and says if it ever skips one. */
public class Thinker extends robocode.AdvancedRobot {
    static double sum;

    public void run() {
        while (true) {
            for (int step = 0; step < 20_000; step++) {
                sum += Math.sin(step + sum);
            }
            execute();
        }
    }

    public void onSkippedTurn(robocode.SkippedTurnEvent event) {
        out.println("skipped");
    }
}
