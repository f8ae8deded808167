package house;

import java.awt.geom.Point2D;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import robocode.BulletHitEvent;
import robocode.HitByBulletEvent;
import robocode.Rules;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/**
 * Tries points around itself, and drives to the least risky.
 *
 * <p>Most robots shoot at whoever is nearest. So an enemy with nobody nearer than a point will target us there, and
 * it is from the bullets of such enemies that our path must keep clear.
 *
 * <p>It also keeps count of the damage traded with each enemy, to close in on those that it beats and to save its
 * energy against those that it does not.
 */
public class MinimumRisk extends MeleeRobot {
    private static final int CANDIDATES = 20;
    private static final double MARGIN = 30;
    private static final double HUNTING_RANGE = 230;
    /** Static, so that what was learned in one round serves in the next. */
    private static final Map<String, GuessFactorGun> GUNS = new HashMap<>();
    private static final Map<String, Double> DEALT = new HashMap<>();
    private static final Map<String, Double> TAKEN = new HashMap<>();

    private final Map<String, Long> changedSpeed = new HashMap<>();
    /** Where we have been, newest first. */
    private final List<Point2D.Double> trail = new ArrayList<>();
    private final List<Shot> shots = new ArrayList<>();
    private Point2D.Double goal;

    @Override
    void move() {
        trail.add(0, here);
        trail.subList(Math.min(trail.size(), 20), trail.size()).clear();
        shots.removeIf(shot -> shot.hasReached(here, getTime() - 2));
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
            double strength = Geometry.clamp(enemy.energy / (getEnergy() + 1), 0.5, 2) * danger(enemy);
            double nearness = 1 / (enemy.at.distanceSq(point) + 1) + 0.3 / (enemy.at.distanceSq(halfway) + 1);
            double chance = chanceOfTargeting(enemy, point);
            // Driving straight towards or away from a gun makes an easy target.
            double inLine = Math.abs(Math.cos(Geometry.bearing(here, point) - Geometry.bearing(enemy.at, halfway)));
            risk += strength * nearness * (1 + chance * (1 + 1.5 * inLine));
        }
        List<Point2D.Double> path = pathTo(point);
        risk *= 1 + 4 * shots.stream().mapToDouble(shot -> shot.threatTo(path, getTime())).sum();
        return isPrey(target) ? risk * Math.pow(Math.max(point.distance(target.at) / HUNTING_RANGE, 1), 2) : risk;
    }

    /** 1 for an enemy that gives as good as it gets, or that we know nothing of. */
    private static double danger(Enemy enemy) {
        double ratio = (TAKEN.getOrDefault(enemy.name, 0.0) + 15) / (DEALT.getOrDefault(enemy.name, 0.0) + 15);
        return Geometry.clamp(ratio, 0.4, 1.5);
    }

    private boolean isPrey(Enemy enemy) {
        return enemy.energy < getEnergy() / 4 || danger(enemy) < 0.55 && getEnergy() > 30;
    }

    /** Most long shots at a good robot miss, and whoever spends less on them is the last with any energy. */
    @Override
    double power(double distance, double energy) {
        double usual = super.power(distance, energy);
        boolean thrifty = distance > 350 && getOthers() <= 3 && getEnergy() < energy + 25;
        return thrifty && (target == null || !isPrey(target)) ? Math.min(usual, 0.6) : usual;
    }

    @Override
    public void onBulletHit(BulletHitEvent hit) {
        DEALT.merge(hit.getName(), Rules.getBulletDamage(hit.getBullet().getPower()), Double::sum);
    }

    @Override
    public void onHitByBullet(HitByBulletEvent hit) {
        super.onHitByBullet(hit);
        TAKEN.merge(hit.getName(), Rules.getBulletDamage(hit.getPower()), Double::sum);
    }

    /** Where `goTo` would put us, turn by turn. */
    private List<Point2D.Double> pathTo(Point2D point) {
        List<Point2D.Double> path = new ArrayList<>();
        Point2D.Double at = here;
        double heading = getHeadingRadians();
        double velocity = getVelocity();
        while (path.size() < 50) {
            if (at.distance(point) > 8) {
                double turn = Geometry.bearing(at, point) - heading;
                double shorter = Math.atan(Math.tan(turn));
                double most = Rules.getTurnRateRadians(velocity);
                double wanted = Math.copySign(Math.abs(shorter) > 1 ? 3 : 8, Math.cos(turn));
                heading += Geometry.clamp(shorter, -most, most);
                velocity += Geometry.clamp(wanted - velocity, velocity > 0 ? -2 : -1, velocity < 0 ? 2 : 1);
                at = Geometry.project(at, heading, velocity);
            }
            path.add(at);
        }
        return path;
    }

    private void noteShot(Enemy enemy, double power) {
        int age = (int) Math.min(getTime() - Shot.firedBetween(enemy.seen, getTime()), trail.size() - 2);
        Point2D.Double then = trail.get(age);
        Point2D.Double before = trail.get(age + 1);
        Point2D.Double ahead = lead(enemy.at, then, Geometry.bearing(before, then), before.distance(then), 0, power);
        shots.add(new Shot(enemy, getTime(), power, chanceOfTargeting(enemy, here), then, ahead));
    }

    /** Where a robot that keeps its speed and rate of turn meets a bullet. */
    private Point2D.Double lead(Point2D gun, Point2D at, double course, double speed, double turnRate, double power) {
        Point2D.Double ahead = inside(at, 18);
        for (int turn = 0; (turn - 1) * Rules.getBulletSpeed(power) < gun.distance(ahead); turn++) {
            ahead = inside(Geometry.project(ahead, course + turn * turnRate, speed), 18);
        }
        return ahead;
    }

    private double chanceOfTargeting(Enemy enemy, Point2D point) {
        int nearer = 0;
        for (Enemy other : enemies()) {
            if (other != enemy && other.at != null && other.at.distance(enemy.at) < 0.9 * point.distance(enemy.at)) {
                nearer++;
            }
        }
        double byDistance = nearer == 0 ? 1 : nearer == 1 ? 0.4 : 0.1;
        return Math.max(byDistance, getTime() - enemy.hitUs < 80 ? 0.8 : enemy == target ? 0.3 : 0);
    }

    @Override
    void observe(Enemy enemy, Point2D.Double at, ScannedRobotEvent scan) {
        double spent = enemy.energy - scan.getEnergy();
        if (spent > 0.09 && spent < 3.01 && trail.size() > 1) {
            noteShot(enemy, spent);
        }
        GuessFactorGun gun = GUNS.computeIfAbsent(enemy.name, name -> new GuessFactorGun());
        gun.follow(enemy, at, getTime());
        double turned = enemy.at == null ? 0 : Utils.normalRelativeAngle(scan.getHeadingRadians() - enemy.heading);
        double turnRate = turned / Math.max(1, getTime() - enemy.seen);
        if (Math.abs(scan.getVelocity() - enemy.velocity) > 0.5) {
            changedSpeed.put(enemy.name, getTime());
        }
        double course = scan.getHeadingRadians() + (scan.getVelocity() < 0 ? Math.PI : 0);
        double power = power(scan.getDistance(), scan.getEnergy());
        Point2D.Double ahead = lead(here, at, course, Math.abs(scan.getVelocity()), turnRate, power);
        // A wave for every scan, fired or not, gives many times the evidence that bullets would.
        long steadyTurns = getTime() - changedSpeed.getOrDefault(enemy.name, 0L);
        gun.launch(here, at, getTime(), power, course, Math.abs(scan.getVelocity()), ahead, steadyTurns);
    }

    @Override
    double aim(Enemy enemy, double power) {
        Point2D.Double next = Geometry.project(here, getHeadingRadians(), getVelocity());
        return Geometry.bearing(next, enemy.energy == 0 ? enemy.at : GUNS.get(enemy.name).likeliestPlace(power));
    }
}
