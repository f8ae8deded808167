package trial;

/** Crashes before its first turn. */
public class Stillborn extends robocode.AdvancedRobot {
    public Stillborn() {
        throw new UnsupportedOperationException();
    }
}
