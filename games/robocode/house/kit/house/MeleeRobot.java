package house;

import java.awt.geom.Point2D;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import robocode.AdvancedRobot;
import robocode.HitByBulletEvent;
import robocode.RobotDeathEvent;
import robocode.ScannedRobotEvent;
import robocode.util.Utils;

/** What the house robots share: keeping track of enemies, choosing a target, the radar and the trigger. */
public abstract class MeleeRobot extends AdvancedRobot {
    /** A new target must look this much better than the old, or the gun would swing between the two. */
    private static final double LOYALTY = 0.8;
    private static final int LOCK_TURNS = 4;

    private final Map<String, Enemy> living = new LinkedHashMap<>();
    private double aimedPower;
    Point2D.Double here;
    Enemy target;

    /** Gives this turn's orders to the tracks. */
    abstract void move();

    /** The bearing at which a bullet of this power should leave. */
    abstract double aim(Enemy enemy, double power);

    /** Called for each scan, before `enemy` is brought up to date. On first sight its `at` is null. */
    void observe(Enemy enemy, Point2D.Double at, ScannedRobotEvent scan) {}

    Collection<Enemy> enemies() {
        return living.values();
    }

    @Override
    public void run() {
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        while (true) {
            here = new Point2D.Double(getX(), getY());
            chooseTarget();
            if (target != null) {
                shoot();
                move();
            }
            sweep();
            execute();
        }
    }

    private double turnsToFire() {
        return getGunHeat() / getGunCoolingRate();
    }

    /** Lower is better: near robots are easy to hit, and weak ones are worth finishing. */
    private double cost(Enemy enemy) {
        return here.distance(enemy.at) * (enemy.energy < 16 ? 0.75 : 1);
    }

    private void chooseTarget() {
        if (target != null && turnsToFire() < LOCK_TURNS + 1 && aimedPower > 0) {
            return;
        }
        for (Enemy enemy : enemies()) {
            if (target == null || cost(enemy) < LOYALTY * cost(target)) {
                target = enemy;
            }
        }
    }

    /** Spins to see everyone, but locks on to the target just before a shot, and throughout a duel. */
    private void sweep() {
        boolean lock = target != null && (getOthers() == 1 || aimedPower > 0 && turnsToFire() < LOCK_TURNS);
        boolean blind = enemies().stream().anyMatch(enemy -> enemy != target && getTime() - enemy.seen > 16);
        if (!lock || blind && getTime() % 32 < 10 || getTime() - target.seen > 9) {
            setTurnRadarRightRadians(Math.PI);
            return;
        }
        double turn = Utils.normalRelativeAngle(Geometry.bearing(here, target.at) - getRadarHeadingRadians());
        double beyond = Math.atan((30 + 8 * (getTime() - target.seen)) / here.distance(target.at));
        setTurnRadarRightRadians(turn + Math.copySign(beyond, turn));
    }

    /** Hard when close or crowded, no more than a kill needs, and never our last energy. */
    double power(double distance, double energy) {
        double wanted = Geometry.clamp((getOthers() > 3 ? 1200 : 900) / distance, 1, 3);
        double finishing = energy > 4 ? (energy + 2) / 6 : energy / 4;
        double affordable = getEnergy() / (distance < 150 ? 2 : 8);
        return getEnergy() < 0.3 ? 0 : Math.max(0.1, Math.min(wanted, Math.min(finishing + 0.1, affordable)));
    }

    /** A bullet leaves before the gun turns, so we fire on last turn's aim and then aim again. */
    private void shoot() {
        double width = Math.atan(12 / here.distance(target.at));
        if (aimedPower > 0 && Math.abs(getGunTurnRemainingRadians()) < width && getTime() - target.seen < 3) {
            setFire(aimedPower);
        }
        aimedPower = power(here.distance(target.at), target.energy);
        boolean soon = turnsToFire() < LOCK_TURNS && aimedPower > 0;
        double bearing = soon ? aim(target, aimedPower) : Geometry.bearing(here, target.at);
        setTurnGunRightRadians(Utils.normalRelativeAngle(bearing - getGunHeadingRadians()));
    }

    /** Drives forwards or backwards, whichever needs less turning, and slows down for a sharp turn. */
    void goTo(Point2D point) {
        double turn = Utils.normalRelativeAngle(Geometry.bearing(here, point) - getHeadingRadians());
        double shorter = Math.atan(Math.tan(turn));
        setTurnRightRadians(shorter);
        setAhead(Math.copySign(here.distance(point), Math.cos(turn)));
        setMaxVelocity(Math.abs(shorter) > 1 ? 3 : 8);
    }

    /** The nearest point that is at least `margin` from every wall. */
    Point2D.Double inside(Point2D point, double margin) {
        return new Point2D.Double(
                Geometry.clamp(point.getX(), margin, getBattleFieldWidth() - margin),
                Geometry.clamp(point.getY(), margin, getBattleFieldHeight() - margin));
    }

    @Override
    public void onScannedRobot(ScannedRobotEvent scan) {
        here = new Point2D.Double(getX(), getY());
        Enemy enemy = living.computeIfAbsent(scan.getName(), Enemy::new);
        Point2D.Double at = Geometry.project(here, getHeadingRadians() + scan.getBearingRadians(), scan.getDistance());
        observe(enemy, at, scan);
        enemy.at = at;
        enemy.energy = scan.getEnergy();
        enemy.heading = scan.getHeadingRadians();
        enemy.velocity = scan.getVelocity();
        enemy.seen = getTime();
    }

    @Override
    public void onHitByBullet(HitByBulletEvent hit) {
        if (living.containsKey(hit.getName())) {
            living.get(hit.getName()).hitUs = getTime();
        }
    }

    @Override
    public void onRobotDeath(RobotDeathEvent death) {
        if (living.remove(death.getName()) == target) {
            target = null;
            aimedPower = 0;
        }
    }
}
