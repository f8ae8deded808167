package house;

import java.awt.geom.Point2D;
import java.util.HashMap;
import java.util.Map;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/**
 * Tries points around itself, and drives to the least risky.
 *
 * <p>Most robots shoot at whoever is nearest. So an enemy with nobody nearer than a point will target us there, and
 * only for such enemies does it matter that we cross their line of fire rather than drive along it.
 */
public class MinimumRisk extends MeleeRobot {
    private static final int CANDIDATES = 40;
    private static final double MARGIN = 30;
    /** Static, so that what was learned in one round serves in the next. */
    private static final Map<String, GuessFactorGun> GUNS = new HashMap<>();

    private final Map<String, Long> changedSpeed = new HashMap<>();
    private Point2D.Double goal;
    private Point2D.Double departed;

    @Override
    void move() {
        boolean arrived = goal == null || here.distance(goal) < 25;
        if (arrived) {
            departed = here;
        }
        // On the way, only a much safer point is worth a change of mind.
        double least = arrived ? Double.POSITIVE_INFINITY : 0.75 * risk(goal);
        double reach = Geometry.clamp(0.7 * here.distance(target.at), 90, 240);
        for (int candidate = 0; candidate < CANDIDATES; candidate++) {
            double bearing = 2 * Math.PI * (candidate + Utils.getRandom().nextDouble()) / CANDIDATES;
            double distance = 70 + (reach - 70) * Utils.getRandom().nextDouble();
            Point2D.Double point = inside(Geometry.project(here, bearing, distance), MARGIN);
            double risk = here.distance(point) < 60 ? Double.POSITIVE_INFINITY : risk(point);
            if (risk < least) {
                least = risk;
                goal = point;
            }
        }
        goTo(goal);
    }

    private double risk(Point2D.Double point) {
        double course = Geometry.bearing(here, point);
        Point2D.Double halfway = Geometry.project(here, course, here.distance(point) / 2);
        double risk = 0;
        for (Enemy enemy : enemies()) {
            double strength = Geometry.clamp(enemy.energy / (getEnergy() + 1), 0.3, 2);
            double headOn = Math.abs(Math.cos(course - Geometry.bearing(here, enemy.at)));
            double targeted = Math.max(chanceOfTargeting(enemy, point), chanceOfTargeting(enemy, here));
            double nearness = 1 / (enemy.at.distanceSq(point) + 1) + 0.3 / (enemy.at.distanceSq(halfway) + 1);
            risk += strength * nearness * (1 + chanceOfTargeting(enemy, point) + 3 * targeted * headOn);
        }
        // Bullets are still on their way to where we have been.
        return risk * (1 + 3000 / (departed.distanceSq(point) + 1000));
    }

    private double chanceOfTargeting(Enemy enemy, Point2D point) {
        int nearer = 0;
        for (Enemy other : enemies()) {
            if (other != enemy && other.at.distance(enemy.at) < 0.9 * point.distance(enemy.at)) {
                nearer++;
            }
        }
        double byDistance = nearer == 0 ? 1 : nearer == 1 ? 0.4 : 0.1;
        return Math.max(byDistance, getTime() - enemy.hitUs < 80 ? 0.8 : enemy == target ? 0.3 : 0);
    }

    @Override
    void observe(Enemy enemy, Point2D.Double at, ScannedRobotEvent scan) {
        GuessFactorGun gun = GUNS.computeIfAbsent(enemy.name, name -> new GuessFactorGun());
        gun.follow(enemy, at, getTime());
        double turned = enemy.at == null ? 0 : Utils.normalRelativeAngle(scan.getHeadingRadians() - enemy.heading);
        double turnRate = turned / Math.max(1, getTime() - enemy.seen);
        if (Math.abs(scan.getVelocity() - enemy.velocity) > 0.5) {
            changedSpeed.put(enemy.name, getTime());
        }
        double course = scan.getHeadingRadians() + (scan.getVelocity() < 0 ? Math.PI : 0);
        double room = 0;
        for (Point2D ahead = at; room < 500 && inside(ahead, 17).equals(ahead); room += 20) {
            ahead = Geometry.project(ahead, course, 20);
        }
        // A wave for every scan, fired or not, gives many times the evidence that bullets would.
        gun.launch(here, at, getTime(), power(scan.getDistance(), scan.getEnergy()), course,
                Math.abs(scan.getVelocity()), turnRate, room, getTime() - changedSpeed.getOrDefault(enemy.name, 0L));
    }

    @Override
    double aim(Enemy enemy, double power) {
        if (enemy.energy == 0) {
            return Geometry.bearing(here, enemy.at);
        }
        return Geometry.bearing(here, inside(GUNS.get(enemy.name).likeliestPlace(power), 18));
    }
}
