package trial;

/** Spins and fires at whatever it sees. */
public class Gunner extends robocode.AdvancedRobot {
    public void run() {
        while (true) {
            turnGunRight(20);
        }
    }

    public void onScannedRobot(robocode.ScannedRobotEvent robot) {
        setFire(3);
    }
}
