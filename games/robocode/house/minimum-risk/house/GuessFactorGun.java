package house;

import java.awt.geom.Point2D;
import java.util.ArrayList;
import java.util.List;
import robocode.Rules;
import robocode.util.Utils;

/**
 * Learns where one enemy is when a bullet would arrive.
 *
 * <p>A guess factor is that place as a share of the furthest the enemy could have got: 1 for full speed the way it
 * was going, 0 for straight at it, -1 for full speed back. A wave is an imaginary bullet fired in every direction at
 * once, and records the factor at which it meets the enemy. To aim, past waves vote, and those fired in a situation
 * like the present one count for most. Each says how far the enemy was from a plain circular lead, which makes even a
 * few waves useful against a robot that holds its course.
 */
final class GuessFactorGun {
    private static final int BINS = 61;
    private static final int MIDDLE = BINS / 2;
    private static final int KEPT = 3000;

    private final List<Wave> flying = new ArrayList<>();
    private final List<Wave> landed = new ArrayList<>();
    private Wave latest;

    private static final class Wave {
        Point2D.Double origin;
        long fired;
        double speed;
        double bearing;
        double distance;
        /** 1 if the enemy was moving clockwise around us, or else -1. */
        int direction;
        double[] situation;
        /** The factor that a circular lead would have chosen. */
        double lead;
        double factor;
    }

    /** `course` is the way that the enemy is travelling, and `ahead` where it would meet the bullet if it kept on. */
    void launch(Point2D.Double origin, Point2D.Double at, long time, double power, double course, double speed,
            Point2D.Double ahead, long steadyTurns) {
        Wave wave = new Wave();
        wave.origin = origin;
        // A bullet that is aimed now leaves on the next turn.
        wave.fired = time + 1;
        wave.speed = Rules.getBulletSpeed(power);
        wave.bearing = Geometry.bearing(origin, at);
        wave.distance = origin.distance(at);
        wave.direction = Math.sin(course - wave.bearing) < 0 ? -1 : 1;
        wave.lead = factorOf(wave, ahead);
        wave.situation = new double[] {
            wave.distance / wave.speed / 25,
            2 * wave.lead,
            Math.abs(Math.sin(course - wave.bearing)) * speed / 8,
            Math.cos(course - wave.bearing) * speed / 8,
            Math.min(steadyTurns / 30.0, 1),
        };
        flying.add(wave);
        latest = wave;
    }

    /** Moves the enemy in a straight line from its last scan to this one, and lands the waves that it meets. */
    void follow(Enemy before, Point2D.Double at, long time) {
        if (before.at == null) {
            flying.clear();
            return;
        }
        for (long turn = before.seen + 1; turn <= time; turn++) {
            double part = (double) (turn - before.seen) / (time - before.seen);
            Point2D.Double then = new Point2D.Double(
                    before.at.x + (at.x - before.at.x) * part, before.at.y + (at.y - before.at.y) * part);
            for (int index = flying.size() - 1; index >= 0; index--) {
                Wave wave = flying.get(index);
                if ((turn - wave.fired) * wave.speed > wave.origin.distance(then) - 5) {
                    wave.factor = factorOf(wave, then);
                    landed.add(flying.remove(index));
                }
            }
        }
        landed.subList(0, Math.max(0, landed.size() - KEPT)).clear();
    }

    private static double factorOf(Wave wave, Point2D place) {
        double offset = Utils.normalRelativeAngle(Geometry.bearing(wave.origin, place) - wave.bearing);
        return Geometry.clamp(wave.direction * offset / escapeAngle(wave.speed), -1, 1);
    }

    private static int binOf(double factor) {
        return (int) Math.round(MIDDLE + MIDDLE * Geometry.clamp(factor, -1, 1));
    }

    private static double escapeAngle(double bulletSpeed) {
        return Math.asin(Rules.MAX_VELOCITY / bulletSpeed);
    }

    Point2D.Double likeliestPlace(double power) {
        double[] votes = new double[BINS];
        // With no evidence, a near enemy is taken to keep on, and a far one to stay about where it is.
        votes[binOf(latest.distance < 450 ? latest.lead : 0)] = 10;
        for (Wave wave : landed) {
            double unlikeness = 0.08;
            for (int part = 0; part < wave.situation.length; part++) {
                double difference = wave.situation[part] - latest.situation[part];
                unlikeness += difference * difference;
            }
            votes[binOf(wave.factor - wave.lead + latest.lead)] += 1 / (unlikeness * unlikeness * unlikeness);
        }
        double escape = escapeAngle(Rules.getBulletSpeed(power));
        double tankWidth = Math.max(1, MIDDLE * Math.atan(18 / latest.distance) / escape);
        int best = MIDDLE;
        double most = 0;
        for (int bin = 0; bin < BINS; bin++) {
            double hits = 0;
            for (int other = 0; other < BINS; other++) {
                hits += votes[other] / (1 + Math.pow((other - bin) / tankWidth, 2));
            }
            if (hits > most) {
                most = hits;
                best = bin;
            }
        }
        double offset = latest.direction * escape * (best - MIDDLE) / MIDDLE;
        return Geometry.project(latest.origin, latest.bearing + offset, latest.distance);
    }
}
