package learners;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;

public class MyBot {
    public static void main(String[] arguments) throws Exception {
        Files.writeString(Path.of("write/note"), Files.readString(Path.of("read/note")) + "+");
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); )
            if (in.nextLine().equals("go")) System.out.println("go");
    }
}
