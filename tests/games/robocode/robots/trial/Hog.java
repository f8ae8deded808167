package trial;

/** Keeps all the memory that it can get. */
public class Hog extends robocode.AdvancedRobot {
    static final java.util.List<long[]> KEPT = new java.util.ArrayList<>();

    public void run() {
        while (true) {
            KEPT.add(new long[200_000]);
            execute();
        }
    }
}
