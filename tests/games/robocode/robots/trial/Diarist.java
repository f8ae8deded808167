package trial;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.TreeSet;
import robocode.RobocodeFileOutputStream;

/** Adds its own name to a diary in each round, and prints the names of those that it sees. */
public class Diarist extends robocode.AdvancedRobot {
    private final TreeSet<String> seen = new TreeSet<>();

    public void run() {
        try {
            String before = Files.readString(getDataFile("diary.txt").toPath());
            try (PrintStream diary = new PrintStream(new RobocodeFileOutputStream(getDataFile("diary.txt")))) {
                diary.println(before + getName());
            }
        } catch (IOException error) {
            throw new RuntimeException(error);
        }
        while (true) {
            turnRadarRight(45);
        }
    }

    public void onScannedRobot(robocode.ScannedRobotEvent robot) {
        if (seen.add(robot.getName())) {
            out.println("sees " + robot.getName());
        }
    }
}
