package house;

import java.awt.geom.Point2D;
import java.util.HashMap;
import java.util.Map;
import robocode.Rules;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/**
 * Robots, walls and the middle of the field all push it away, and it drives along the sum of the forces.
 *
 * <p>Forces that balance would leave it standing, so its target also pushes it sideways, in a direction that flips.
 */
public class Antigravity extends MeleeRobot {
    /** Static, so that what was seen in one round serves in the next. */
    private static final Map<String, PatternMatcher> PATTERNS = new HashMap<>();

    private double forceX;
    private double forceY;
    private int orbit = 1;

    @Override
    void move() {
        forceX = 0;
        forceY = 0;
        for (Enemy enemy : enemies()) {
            pushFrom(enemy.at, Geometry.clamp(enemy.energy / (getEnergy() + 1), 0.5, 2));
        }
        double width = getBattleFieldWidth();
        double height = getBattleFieldHeight();
        pushFrom(new Point2D.Double(width / 2, height / 2), 0.15 * (getOthers() - 1));
        // The more robots there are to push us at the walls, the harder the walls must push back.
        double wall = 0.02 + 0.008 * getOthers();
        pushFrom(new Point2D.Double(0, here.y), wall);
        pushFrom(new Point2D.Double(width, here.y), wall);
        pushFrom(new Point2D.Double(here.x, 0), wall);
        pushFrom(new Point2D.Double(here.x, height), wall);

        double sideways = Geometry.bearing(target.at, here) + orbit * Math.PI / 2;
        Point2D.Double ahead = Geometry.project(here, sideways, 60);
        push(sideways, 2 / Math.pow(Math.min(here.distance(target.at), 400), 2));
        if (Utils.getRandom().nextDouble() < (inside(ahead, 30).equals(ahead) ? 0.025 : 0.2)) {
            orbit = -orbit;
        }
        goTo(inside(Geometry.project(here, Math.atan2(forceX, forceY), 110), 25));
    }

    private void pushFrom(Point2D source, double strength) {
        push(Geometry.bearing(source, here), strength / (source.distanceSq(here) + 1));
    }

    private void push(double bearing, double force) {
        forceX += Math.sin(bearing) * force;
        forceY += Math.cos(bearing) * force;
    }

    @Override
    void observe(Enemy enemy, Point2D.Double at, ScannedRobotEvent scan) {
        PatternMatcher pattern = PATTERNS.computeIfAbsent(enemy.name, name -> new PatternMatcher());
        if (enemy.at != null) {
            double turned = Utils.normalRelativeAngle(scan.getHeadingRadians() - enemy.heading);
            pattern.add(getTime() - enemy.seen, enemy.velocity, scan.getVelocity(), turned);
        }
    }

    /** Plays forward what the enemy did the last time that it moved as it is moving now. */
    @Override
    double aim(Enemy enemy, double power) {
        PatternMatcher pattern = PATTERNS.get(enemy.name);
        Point2D.Double at = enemy.at;
        double heading = enemy.heading;
        int step = pattern.bestSequel();
        for (long turn = enemy.seen - getTime(); turn * Rules.getBulletSpeed(power) < here.distance(at); turn++) {
            boolean known = step < pattern.size();
            heading += known ? pattern.turn(step) : 0;
            at = inside(Geometry.project(at, heading, known ? pattern.velocity(step) : enemy.velocity), 18);
            step++;
        }
        return Geometry.bearing(here, at);
    }
}
