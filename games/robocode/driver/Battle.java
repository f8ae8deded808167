package ringside;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;

/**
 * Runs one battle through Robocode's control API, and reports it on standard output.
 *
 * <p>Standard input has "width height rounds maxTurns turnNanos seats", then "seat classPath name" for each
 * robot, whose jar is robots/SEAT.jar, then an empty line.
 */
public final class Battle {
    /** A class file's major version is its Java's plus this. */
    private static final int CLASS_VERSION_OFFSET = 44;

    public static void main(String[] arguments) {
        Reports reports = new Reports();
        System.setOut(System.err);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            // A robot's own threads may die as they like. If the engine's does, the battle has no result.
            if (thread.getName().equals("Battle Thread") && thread.getThreadGroup().getName().equals("main")) {
                reports.abandon(error);
            }
        });
        try {
            fight(new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)), reports);
        } catch (Throwable error) {
            reports.abandon(error);
        }
    }

    private static void fight(BufferedReader input, Reports reports) throws Exception {
        String[] rules = input.readLine().split(" ");
        File home = new File(".").getCanonicalFile();
        RobocodeEngine engine = new RobocodeEngine(home);
        // Looked through now, or what is wrong with one jar would be said in the first robot's log.
        engine.getLocalRepository();
        List<Contestant> contestants = new ArrayList<>();
        List<RobotSpecification> robots = new ArrayList<>();
        for (String line = input.readLine(); !line.isEmpty(); line = input.readLine()) {
            String[] words = line.split(" ", 3);
            int seat = Integer.parseInt(words[0]);
            // Asked for by address, since class names may clash. The engine drops what it cannot load without a word.
            String address = "jar:" + new File(home, "robots/" + seat + ".jar").toURI() + "!/" + words[1];
            Recorder.Complaints complaints = new Recorder.Complaints(seat, reports);
            engine.addBattleListener(complaints);
            RobotSpecification[] found = engine.getLocalRepository(address);
            engine.removeBattleListener(complaints);
            if (found.length == 1) {
                contestants.add(new Contestant(seat, words[2]));
                robots.add(found[0]);
            } else {
                sayIfTooNew(seat, words[1], reports);
                reports.send("absent", seat);
            }
        }
        int seats = Integer.parseInt(rules[5]);
        Clock clock = new Clock(contestants, Long.parseLong(rules[4]), reports);
        Recorder recorder = new Recorder(seats, contestants, Integer.parseInt(rules[3]), clock, reports);
        if (!robots.isEmpty()) {
            engine.addBattleListener(recorder);
            BattlefieldSpecification field =
                    new BattlefieldSpecification(Integer.parseInt(rules[0]), Integer.parseInt(rules[1]));
            RobotSpecification[] all = robots.toArray(new RobotSpecification[0]);
            engine.runBattle(new BattleSpecification(Integer.parseInt(rules[2]), field, all), true);
        }
        recorder.finish();
    }

    /** The engine says only that such a robot is invalid. */
    private static void sayIfTooNew(int seat, String path, Reports reports) throws Exception {
        try (ZipFile jar = new ZipFile("robots/" + seat + ".jar")) {
            ZipEntry entry = jar.getEntry(path + ".class");
            byte[] header = entry == null ? new byte[0] : jar.getInputStream(entry).readNBytes(8);
            int needed = header.length < 8 ? 0 : ByteBuffer.wrap(header).getChar(6) - CLASS_VERSION_OFFSET;
            int running = Runtime.version().feature();
            if (needed > running) {
                reports.send("log", seat, "UnsupportedClassVersionError: it was compiled for Java " + needed
                        + ", and this is Java " + running + ".\n");
            }
        }
    }
}
