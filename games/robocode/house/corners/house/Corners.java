package house;

import java.awt.geom.Point2D;
import java.util.HashMap;
import java.util.Map;
import robocode.Rules;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/**
 * A corner has the fewest neighbours, so go to one, keep moving in it, and shoot whoever wants it too.
 *
 * <p>Close targets get a circular lead, which is a linear one if they are not turning. Far ones get head-on fire,
 * since they will have changed course long before the bullet arrives.
 */
public class Corners extends MeleeRobot {
    private static final double MARGIN = 40;
    private static final double PATROL = 190;
    private static final double LEAD_WITHIN = 450;

    private final Map<String, Double> turnRates = new HashMap<>();
    private Point2D.Double corner;
    private Point2D.Double goal;
    private boolean alongBottom;

    @Override
    void move() {
        if (goal != null && here.distance(goal) > 15 && getTime() % 60 != 0) {
            goTo(goal);
            return;
        }
        for (int index = 0; index < 4; index++) {
            Point2D.Double other = inside(new Point2D.Double(index % 2 * 9999, index / 2 * 9999), MARGIN);
            if (corner == null || trouble(other) < 0.7 * trouble(corner)) {
                corner = other;
            }
        }
        // Out along one wall, then along the other, by a different length each time.
        alongBottom = !alongBottom;
        double along = PATROL * (0.3 + 0.7 * Utils.getRandom().nextDouble());
        double out = 40 * Utils.getRandom().nextDouble();
        goal = new Point2D.Double(
                corner.x + (corner.x > MARGIN ? -1 : 1) * (alongBottom ? along : out),
                corner.y + (corner.y > MARGIN ? -1 : 1) * (alongBottom ? out : along));
        goTo(goal);
    }

    /** The drive there, and the robots that are near it already. */
    private double trouble(Point2D place) {
        double trouble = 200 + here.distance(place);
        for (Enemy enemy : enemies()) {
            trouble += Math.max(0, 350 - enemy.at.distance(place)) * 2;
        }
        return trouble;
    }

    @Override
    void observe(Enemy enemy, Point2D.Double at, ScannedRobotEvent scan) {
        if (enemy.at != null && getTime() > enemy.seen) {
            double turned = Utils.normalRelativeAngle(scan.getHeadingRadians() - enemy.heading);
            turnRates.put(enemy.name, turned / (getTime() - enemy.seen));
        }
    }

    @Override
    double aim(Enemy enemy, double power) {
        Point2D.Double at = enemy.at;
        if (here.distance(at) < LEAD_WITHIN) {
            double heading = enemy.heading;
            for (long turn = enemy.seen - getTime(); turn * Rules.getBulletSpeed(power) < here.distance(at); turn++) {
                heading += turnRates.getOrDefault(enemy.name, 0.0);
                at = inside(Geometry.project(at, heading, enemy.velocity), 18);
            }
        }
        return Geometry.bearing(here, at);
    }
}
