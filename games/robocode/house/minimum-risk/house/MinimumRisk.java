package house;

import java.awt.geom.Point2D;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/**
 * Tries points around itself, and drives to the least risky.
 *
 * <p>Most robots shoot at whoever is nearest. So an enemy with nobody nearer than a point will target us there, and
 * it is from the bullets of such enemies that our path must keep clear.
 */
public class MinimumRisk extends MeleeRobot {
    private static final int CANDIDATES = 20;
    private static final double MARGIN = 30;
    private static final double BULLET_SPEED = 13;
    /** Static, so that what was learned in one round serves in the next. */
    private static final Map<String, GuessFactorGun> GUNS = new HashMap<>();

    private final Map<String, Long> changedSpeed = new HashMap<>();
    /** Where we have been, newest first. */
    private final List<Point2D.Double> trail = new ArrayList<>();
    private Point2D.Double goal;

    @Override
    void move() {
        trail.add(0, here);
        trail.subList(Math.min(trail.size(), 60), trail.size()).clear();
        // On the way, only a clearly safer point is worth a change of mind.
        double least = goal == null || here.distance(goal) < 40 ? Double.POSITIVE_INFINITY : 0.85 * risk(goal);
        for (int candidate = 0; candidate < CANDIDATES; candidate++) {
            double bearing = 2 * Math.PI * (candidate + Utils.getRandom().nextDouble()) / CANDIDATES;
            double distance = 90 + 90 * Utils.getRandom().nextDouble();
            Point2D.Double point = inside(Geometry.project(here, bearing, distance), MARGIN);
            double risk = here.distance(point) < 80 ? Double.POSITIVE_INFINITY : risk(point);
            if (risk < least || goal == null) {
                least = risk;
                goal = point;
            }
        }
        goTo(goal);
    }

    private double risk(Point2D.Double point) {
        Point2D.Double halfway = new Point2D.Double((here.x + point.x) / 2, (here.y + point.y) / 2);
        double risk = 0;
        for (Enemy enemy : enemies()) {
            double strength = Geometry.clamp(enemy.energy / (getEnergy() + 1), 0.5, 2);
            double nearness = 1 / (enemy.at.distanceSq(point) + 1) + 0.3 / (enemy.at.distanceSq(halfway) + 1);
            double chance = chanceOfTargeting(enemy, point);
            risk += strength * nearness * (1 + chance);
            // Bullets that are in the air were aimed by where we are now, not by where we are going.
            double firing = enemy.energy == 0 ? 0 : chanceOfTargeting(enemy, here);
            risk += firing * 4 * exposure(enemy, point) / (enemy.at.distanceSq(here) + 200 * 200);
        }
        return risk;
    }

    /** The share of an enemy's bullets, fired straight at us every few turns, that would meet us on the way. */
    private double exposure(Enemy enemy, Point2D.Double point) {
        double flight = here.distance(enemy.at) / BULLET_SPEED;
        double course = Geometry.bearing(here, point);
        double turn = course - getHeadingRadians();
        // Turning, and speeding up or reversing, each delay us.
        double delay = 5 * Math.abs(Math.sin(turn)) + (8 - getVelocity() * Math.signum(Math.cos(turn))) / 2;
        double across = Math.sin(course - Geometry.bearing(enemy.at, here));
        double sideX = (here.y - enemy.at.y) / here.distance(enemy.at);
        double sideY = (enemy.at.x - here.x) / here.distance(enemy.at);
        double hits = 0;
        int bullets = 0;
        for (int age = 0; age < Math.min(flight, trail.size()); age += 3, bullets++) {
            double aimedAt = (trail.get(age).x - here.x) * sideX + (trail.get(age).y - here.y) * sideY;
            double miss = across * Geometry.clamp(8 * (flight - age - delay), -20, here.distance(point) + 60) - aimedAt;
            hits += 1 / (1 + miss * miss / (40 * 40));
        }
        return hits / bullets;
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
