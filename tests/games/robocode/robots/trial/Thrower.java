package trial;

/** Crashes on its twentieth turn. */
public class Thrower extends robocode.AdvancedRobot {
    public void run() {
        while (getTime() < 20) {
            execute();
        }
        throw new IllegalStateException("a private word");
    }
}
