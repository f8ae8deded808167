package trial;

/** Would have five times the energy. */
public class Sentry extends robocode.AdvancedRobot implements robocode.BorderSentry {
    public void run() {}
}
