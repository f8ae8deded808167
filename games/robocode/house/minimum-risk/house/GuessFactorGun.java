package house;

import java.awt.geom.Point2D;
import java.util.ArrayList;
import java.util.List;
import robocode.Rules;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/**
 * Learns where one enemy is when a bullet would arrive.
 *
 * <p>A guess factor is that place as a share of the furthest the enemy could have got: 1 for full speed the way it
 * was going, 0 for straight at it, -1 for full speed back. A wave is an imaginary bullet fired in every direction at
 * once, and the factor at which it meets the enemy is counted under the conditions in which it was fired.
 */
final class GuessFactorGun {
    private static final int BINS = 31;
    private static final int MIDDLE = BINS / 2;

    /** By distance, sideways speed, turning and nearness to a wall. */
    private final double[][][][][] detailed = new double[4][3][3][2][BINS];
    /** By sideways speed alone. This fills sooner, and stands in until the other has. */
    private final double[][] rough = new double[3][BINS];
    private final List<Wave> waves = new ArrayList<>();
    private Wave latest;

    private static final class Wave {
        Point2D.Double origin;
        long fired;
        double speed;
        double bearing;
        double distance;
        /** 1 if the enemy was moving clockwise around us, or else -1. */
        int direction;
        double[] detailed;
        double[] rough;
    }

    void launch(Point2D.Double origin, Point2D.Double at, long time, double power, ScannedRobotEvent scan,
            double turnRate, boolean nearWall) {
        Wave wave = new Wave();
        wave.origin = origin;
        wave.fired = time;
        wave.speed = Rules.getBulletSpeed(power);
        wave.bearing = Geometry.bearing(origin, at);
        wave.distance = origin.distance(at);
        double sideways = scan.getVelocity() * Math.sin(scan.getHeadingRadians() - wave.bearing);
        wave.direction = Math.abs(sideways) > 0.1 ? (int) Math.signum(sideways) : latest == null ? 1 : latest.direction;
        int pace = Math.abs(sideways) < 1.5 ? 0 : Math.abs(sideways) < 5.5 ? 1 : 2;
        // Whether its turning is about to speed up its way across our sights, or slow it down.
        double bend = wave.direction * turnRate * scan.getVelocity() * Math.cos(scan.getHeadingRadians() - wave.bearing);
        int turning = bend > 0.05 ? 2 : bend < -0.05 ? 0 : 1;
        wave.detailed = detailed[(int) Math.min(wave.distance / 170, 3)][pace][turning][nearWall ? 1 : 0];
        wave.rough = rough[pace];
        waves.add(wave);
        latest = wave;
    }

    /** Moves the enemy in a straight line from its last scan to this one, and counts the waves that it meets. */
    void follow(Enemy before, Point2D.Double at, long time) {
        if (before.at == null) {
            waves.clear();
            return;
        }
        for (long turn = before.seen + 1; turn <= time; turn++) {
            double part = (double) (turn - before.seen) / (time - before.seen);
            Point2D.Double then = new Point2D.Double(
                    before.at.x + (at.x - before.at.x) * part, before.at.y + (at.y - before.at.y) * part);
            for (int index = waves.size() - 1; index >= 0; index--) {
                Wave wave = waves.get(index);
                if ((turn - wave.fired) * wave.speed > wave.origin.distance(then) - 10) {
                    count(waves.remove(index), then);
                }
            }
        }
    }

    private static void count(Wave wave, Point2D met) {
        double offset = Utils.normalRelativeAngle(Geometry.bearing(wave.origin, met) - wave.bearing);
        double hit = MIDDLE + MIDDLE * Geometry.clamp(wave.direction * offset / escapeAngle(wave.speed), -1, 1);
        double halfWidth = Math.max(1, MIDDLE * Math.atan(18 / wave.distance) / escapeAngle(wave.speed));
        for (int bin = 0; bin < BINS; bin++) {
            double weight = 1 / (1 + Math.pow((bin - hit) / halfWidth, 2));
            wave.detailed[bin] += weight;
            wave.rough[bin] += (weight - wave.rough[bin]) / 100;
        }
    }

    private static double escapeAngle(double bulletSpeed) {
        return Math.asin(Rules.MAX_VELOCITY / bulletSpeed);
    }

    Point2D.Double likeliestPlace(double power) {
        int best = MIDDLE;
        for (int bin = 0; bin < BINS; bin++) {
            if (latest.detailed[bin] + 3 * latest.rough[bin] > latest.detailed[best] + 3 * latest.rough[best]) {
                best = bin;
            }
        }
        double offset = latest.direction * escapeAngle(Rules.getBulletSpeed(power)) * (best - MIDDLE) / MIDDLE;
        return Geometry.project(latest.origin, latest.bearing + offset, latest.distance);
    }
}
