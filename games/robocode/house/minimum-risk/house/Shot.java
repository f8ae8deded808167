package house;

import java.awt.geom.Point2D;
import java.util.List;
import robocode.Rules;
import robocode.util.Utils;

/** Bullets cannot be seen, but firing costs energy. This is one that a drop in an enemy's energy gave away. */
final class Shot {
    private final Point2D.Double origin;
    private final long fired;
    private final double speed;
    private final double headOn;
    private final double leading;
    private final double chance;
    private final double width;

    /** It was fired at some time since the scan `before`, and is meant for us with this `chance`. */
    Shot(Enemy before, long now, double power, double chance, Point2D we, Point2D weAhead) {
        origin = before.at;
        fired = firedBetween(before.seen, now);
        speed = Rules.getBulletSpeed(power);
        headOn = Geometry.bearing(origin, we);
        leading = Geometry.bearing(origin, weAhead);
        this.chance = chance;
        // Half a tank, and more the less sure we are of the time.
        width = 28 + 2 * (now - before.seen);
    }

    static long firedBetween(long before, long now) {
        return (before + now) / 2;
    }

    boolean hasReached(Point2D point, long time) {
        return (time - fired) * speed > origin.distance(point) - 10;
    }

    /** How likely it is to hit us on this path, which has a point for each turn. Later hits can still be dodged. */
    double threatTo(List<Point2D.Double> path, long now) {
        int turn = 0;
        while (turn < path.size() - 1 && !hasReached(path.get(turn), now + turn + 1)) {
            turn++;
        }
        Point2D.Double met = path.get(turn);
        return chance * (hit(met, headOn) + hit(met, leading)) / (1 + turn / 20.0);
    }

    private double hit(Point2D point, double bearing) {
        double miss = Utils.normalRelativeAngle(Geometry.bearing(origin, point) - bearing) * origin.distance(point);
        return Math.exp(-Math.pow(miss / width, 2));
    }
}
