package trial;

/** Takes a few turns, and then thinks for ever. */
public class Spinner extends robocode.AdvancedRobot {
    public void run() {
        turnLeft(30);
        while (true) {}
    }
}
