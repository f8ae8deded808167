package starter;

import java.util.Locale;
import robocode.AdvancedRobot;
import robocode.HitWallEvent;
import robocode.RobotDeathEvent;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/** Circles the nearest robot and fires straight at it. Angles are in radians, clockwise from north. */
public class MyBot extends AdvancedRobot {
    private String target;
    private double targetDistance = Double.POSITIVE_INFINITY;
    private int direction = 1;

    @Override
    public void run() {
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        while (true) {
            setTurnRadarRightRadians(Math.PI);
            if (Math.random() < 0.03) {
                direction = -direction;
            }
            setAhead(100 * direction);
            execute();
        }
    }

    @Override
    public void onScannedRobot(ScannedRobotEvent robot) {
        if (!robot.getName().equals(target) && robot.getDistance() > targetDistance) {
            return;
        }
        target = robot.getName();
        targetDistance = robot.getDistance();
        setTurnRightRadians(Utils.normalRelativeAngle(robot.getBearingRadians() + Math.PI / 2));

        // This aims at where the target is. A first improvement is to aim at where it will be.
        double bearing = getHeadingRadians() + robot.getBearingRadians();
        double gunTurn = Utils.normalRelativeAngle(bearing - getGunHeadingRadians());
        setTurnGunRightRadians(gunTurn);
        if (Math.abs(gunTurn) < 0.2) {
            if (getGunHeat() == 0) {
                double x = getX() + targetDistance * Math.sin(bearing);
                double y = getY() + targetDistance * Math.cos(bearing);
                draw("{'circle': [%.0f, %.0f], 'radius': 30, 'turns': 12}", x, y);
            }
            setFire(targetDistance < 200 ? 3 : 1.5);
        }
    }

    /** Draws over your replay, where only you and the organisers see it. Write the JSON with ' for ". */
    private void draw(String json, Object... values) {
        out.println("@draw " + String.format(Locale.ROOT, json.replace('\'', '"'), values));
    }

    @Override
    public void onRobotDeath(RobotDeathEvent robot) {
        if (robot.getName().equals(target)) {
            targetDistance = Double.POSITIVE_INFINITY;
        }
    }

    @Override
    public void onHitWall(HitWallEvent wall) {
        direction = -direction;
    }
}
