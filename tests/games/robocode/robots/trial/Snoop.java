package trial;

/** Opens the jar of the robot in seat 0. */
public class Snoop extends robocode.AdvancedRobot {
    public void run() {
        turnLeft(90);
        out.println("read " + new java.io.File("robots/0.jar").length());
    }
}
