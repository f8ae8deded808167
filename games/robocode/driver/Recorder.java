package ringside;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import robocode.BattleResults;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.BattleCompletedEvent;
import robocode.control.events.BattleErrorEvent;
import robocode.control.events.BattleStartedEvent;
import robocode.control.events.RoundEndedEvent;
import robocode.control.events.RoundStartedEvent;
import robocode.control.events.TurnEndedEvent;
import robocode.control.snapshot.BulletState;
import robocode.control.snapshot.IBulletSnapshot;
import robocode.control.snapshot.IRobotSnapshot;
import robocode.control.snapshot.ITurnSnapshot;

/** Turns the engine's events into the reports that record.py reads. */
final class Recorder extends BattleAdaptor {
    /** The engine plays 150 turns after a round is won. This many are worth watching. */
    private static final int CURTAIN_TURNS = 40;

    private final int seats;
    private final List<Contestant> contestants;
    private final int maxTurns;
    private final Clock clock;
    private final Reports reports;
    private final double[] scores;
    private final double[] banked;
    private final Map<Long, Shot> shots = new HashMap<>();
    private double[] scoresSent;
    private int rounds;
    private int frames;
    private int curtain;
    private boolean completed;

    Recorder(int seats, List<Contestant> contestants, int maxTurns, Clock clock, Reports reports) {
        this.seats = seats;
        this.contestants = contestants;
        this.maxTurns = maxTurns;
        this.clock = clock;
        this.reports = reports;
        scores = new double[seats];
        banked = new double[seats];
        completed = contestants.isEmpty();
    }

    // The engine would log an exception from a listener and carry on, with a battle that we had not seen whole.
    @Override
    public void onBattleStarted(BattleStartedEvent event) {
        try {
            Contestant.attach(contestants);
            rounds = event.getBattleRules().getNumRounds();
            reports.send("round");
        } catch (Throwable error) {
            reports.abandon(error);
        }
    }

    @Override
    public void onRoundStarted(RoundStartedEvent event) {
        try {
            clock.startRound();
            System.arraycopy(scores, 0, banked, 0, seats);
            curtain = 0;
            if (event.getRound() == 0) {
                record(event.getStartSnapshot().getRobots());
            }
        } catch (Throwable error) {
            reports.abandon(error);
        }
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        landShots();
        reports.send("round ended");
        if (event.getRound() + 1 < rounds) {
            reports.send("round");
        }
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        try {
            endTurn(event.getTurnSnapshot());
        } catch (Throwable error) {
            reports.abandon(error);
        }
    }

    private void endTurn(ITurnSnapshot turn) throws ReflectiveOperationException, InterruptedException {
        IRobotSnapshot[] robots = turn.getRobots();
        boolean[] alive = new boolean[robots.length];
        int standing = 0;
        for (int index = 0; index < robots.length; index++) {
            alive[index] = robots[index].getState().isAlive();
            standing += alive[index] ? 1 : 0;
            int seat = contestants.get(index).seat;
            String said = robots[index].getOutputStreamSnapshot();
            if (said != null && !said.isEmpty()) {
                if (said.contains("java.lang.OutOfMemoryError") && heapIsTight()) {
                    throw new OutOfMemoryError();
                }
                reports.send("log", seat, said);
            }
            if (curtain == 0) {
                String fault = contestants.get(index).newFault();
                if (fault != null) {
                    reports.send("fault", seat, fault);
                }
                scores[seat] = banked[seat] + robots[index].getScoreSnapshot().getCurrentScore();
            }
        }
        clock.endTurn(turn.getTurn(), alive, standing > 1);
        if (curtain < CURTAIN_TURNS) {
            if (frames > maxTurns) {
                landShots();
                reports.send("end", new StringBuilder(Arrays.toString(scores)), true);
                reports.flush();
                Runtime.getRuntime().halt(0);
            }
            follow(turn.getBullets());
            record(robots);
            curtain += standing <= 1 ? 1 : 0;
        }
        reports.flushIfDue();
    }

    /** For each seat, 0 or [x, y, body, gun, radar, energy], with headings in degrees; then the microseconds used. */
    private void record(IRobotSnapshot[] robots) {
        Object[] places = new Object[seats];
        long[] micros = new long[seats];
        Arrays.fill(places, 0);
        for (int index = 0; index < robots.length; index++) {
            IRobotSnapshot robot = robots[index];
            int seat = contestants.get(index).seat;
            micros[seat] = clock.used[index] / 1000;
            if (robot.getState().isAlive()) {
                places[seat] = new StringBuilder("[")
                        .append(Math.round(robot.getX())).append(',').append(Math.round(robot.getY())).append(',')
                        .append(degrees(robot.getBodyHeading())).append(',')
                        .append(degrees(robot.getGunHeading())).append(',')
                        .append(degrees(robot.getRadarHeading())).append(',')
                        .append((long) Math.ceil(robot.getEnergy())).append(']');
            }
        }
        if (!Arrays.equals(scores, scoresSent)) {
            scoresSent = scores.clone();
            reports.send("scores", new StringBuilder(Arrays.toString(scores)));
        }
        reports.send("turn", Arrays.asList(places), new StringBuilder(Arrays.toString(micros)));
        frames++;
    }

    private static long degrees(double radians) {
        return Math.round(Math.toDegrees(radians)) % 360;
    }

    /** A bullet flies straight, so it is reported once, when it ends. */
    private void follow(IBulletSnapshot[] bullets) {
        for (IBulletSnapshot bullet : bullets) {
            if (bullet.isExplosion()) {
                continue;
            }
            long key = ((long) bullet.getOwnerIndex() << 32) + bullet.getBulletId();
            Shot shot = shots.computeIfAbsent(key, unused -> new Shot(frames, bullet));
            BulletState state = bullet.getState();
            if (!shot.landed) {
                shot.last = frames;
                if (state != BulletState.FIRED && state != BulletState.MOVING) {
                    land(shot, state == BulletState.HIT_VICTIM ? contestants.get(bullet.getVictimIndex()).seat : -1);
                }
            }
        }
    }

    private void landShots() {
        shots.values().stream().filter(shot -> !shot.landed).forEach(shot -> land(shot, -1));
        shots.clear();
    }

    /** [first frame, last frame, seat, x, y, heading, power, the seat that it hit or -1] */
    private void land(Shot shot, int victim) {
        IBulletSnapshot fired = shot.fired;
        shot.landed = true;
        reports.send("shot", shot.first, shot.last, contestants.get(fired.getOwnerIndex()).seat,
                Math.round(fired.getX()), Math.round(fired.getY()), hundredths(Math.toDegrees(fired.getHeading())),
                hundredths(fired.getPower()), victim);
    }

    private static double hundredths(double value) {
        return Math.round(value * 100) / 100.0;
    }

    /** If it is not, a robot asked for more than there could ever be, and the others have not suffered. */
    private static boolean heapIsTight() {
        long kept = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            kept += pool.getType() == MemoryType.HEAP ? pool.getCollectionUsage().getUsed() : 0;
        }
        return kept > Runtime.getRuntime().maxMemory() * 0.6;
    }

    @Override
    public void onBattleCompleted(BattleCompletedEvent event) {
        BattleResults[] results = event.getIndexedResults();
        for (int index = 0; index < results.length; index++) {
            scores[contestants.get(index).seat] = results[index].getScore();
        }
        completed = true;
    }

    void finish() {
        if (!completed) {
            throw new IllegalStateException("Robocode abandoned the battle.");
        }
        reports.send("end", new StringBuilder(Arrays.toString(scores)), false);
        reports.flush();
        Runtime.getRuntime().halt(0);
    }

    private static final class Shot {
        final int first;
        final IBulletSnapshot fired;
        int last;
        boolean landed;

        Shot(int first, IBulletSnapshot fired) {
            this.first = first;
            this.fired = fired;
        }
    }

    /** Passes what the engine says while it loads one robot to that robot's log. */
    static final class Complaints extends BattleAdaptor {
        private final int seat;
        private final Reports reports;

        Complaints(int seat, Reports reports) {
            this.seat = seat;
            this.reports = reports;
        }

        @Override
        public void onBattleError(BattleErrorEvent event) {
            reports.send("log", seat, event.getError() + "\n");
        }
    }
}
