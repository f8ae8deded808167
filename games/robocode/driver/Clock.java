package ringside;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/**
 * Holds the battle until each robot has acted or has had its time, counted in its own thread's CPU.
 *
 * <p>The engine counts wall time, so on a busy host it would make robots skip turns that they never had. A robot
 * that is still thinking when we let the battle go on skips a turn, under the engine's usual rules.
 */
final class Clock {
    /** For loading and its first move, as a multiple of a turn. */
    static final int START_TURNS = 150;
    /** The engine judges a slow robot only when it next acts. This is for one that never does. */
    private static final int STUCK_TURNS = 240;
    private static final long STARVED_NANOS = 10_000_000_000L;
    private static final long ALLOCATION_STEP = 1 << 20;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final List<Contestant> contestants;
    private final long turnNanos;
    private final Reports reports;
    private final long[] cpu;
    private final long[] allocated;
    private final long[] allocatedEarlier;
    private final long[] allocationReported;
    private final int[] turnsAwake;
    /** What each robot used in the last turn. */
    final long[] used;

    Clock(List<Contestant> contestants, long turnNanos, Reports reports) {
        this.contestants = contestants;
        this.turnNanos = turnNanos;
        this.reports = reports;
        int count = contestants.size();
        cpu = new long[count];
        used = new long[count];
        allocated = new long[count];
        allocatedEarlier = new long[count];
        allocationReported = new long[count];
        turnsAwake = new int[count];
    }

    void startRound() throws ReflectiveOperationException, InterruptedException {
        for (int index = 0; index < cpu.length; index++) {
            contestants.get(index).startRound();
            cpu[index] = turnsAwake[index] = 0;
            allocatedEarlier[index] = allocated[index];
        }
        for (int index = 0; index < cpu.length; index++) {
            waitFor(index, START_TURNS * turnNanos, true);
        }
    }

    /** The dead may still be saving their data, so they get time too. */
    void endTurn(int turn, boolean[] alive, boolean fighting)
            throws ReflectiveOperationException, InterruptedException {
        for (int index = 0; index < cpu.length; index++) {
            if (turnsAwake[index] > STUCK_TURNS) {
                used[index] = 0;
                continue;
            }
            // As in the engine, the first turn is ten times as long.
            boolean acted = waitFor(index, turn == 1 ? 10 * turnNanos : turnNanos, alive[index]);
            turnsAwake[index] = acted ? 0 : turnsAwake[index] + 1;
            if (turnsAwake[index] > STUCK_TURNS && alive[index] && fighting) {
                reports.send("fault", contestants.get(index).seat, "stuck");
                contestants.get(index).expel();
            }
        }
    }

    private boolean waitFor(int index, long budget, boolean alive) throws InterruptedException {
        Contestant robot = contestants.get(index);
        Thread thread = robot.thread;
        long started = System.nanoTime();
        long idle = 0;
        long now;
        boolean acted;
        while (true) {
            acted = robot.asleep.get() || !thread.isAlive();
            now = Math.max(threads.getThreadCpuTime(thread.getId()), cpu[index]);
            noteAllocation(index, thread);
            boolean runnable = thread.getState() == Thread.State.RUNNABLE;
            if (acted || now - cpu[index] + idle > budget || System.nanoTime() - started > budget + STARVED_NANOS) {
                break;
            }
            if (!runnable && !alive) {
                break;
            }
            synchronized (robot.asleep) {
                if (!robot.asleep.get()) {
                    robot.asleep.wait(1);
                }
            }
            // A robot that sleeps, or waits for a thread of its own, is using its time.
            Thread.State state = thread.getState();
            idle += runnable || state == Thread.State.RUNNABLE || robot.asleep.get() ? 0 : 1_000_000;
        }
        used[index] = now - cpu[index] + idle;
        cpu[index] = now;
        return acted;
    }

    /** Sent ahead of need: once the heap is full, nothing more can be said. */
    private void noteAllocation(int index, Thread thread) {
        long total = allocatedEarlier[index] + threads.getThreadAllocatedBytes(thread.getId());
        allocated[index] = Math.max(allocated[index], total);
        if (allocated[index] - allocationReported[index] > ALLOCATION_STEP + allocationReported[index] / 8) {
            allocationReported[index] = allocated[index];
            reports.send("allocated", contestants.get(index).seat, allocated[index]);
            reports.flush();
        }
    }
}
