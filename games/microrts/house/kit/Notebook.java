import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Pattern;

/** What a bot remembers of one opponent: a line for each game, the latest last. */
final class Notebook {
    private static final int MAX_GAMES = 200;

    final List<String> games = new ArrayList<>();
    private final Path file;

    /** Lines that do not have the form are left out, since starting data can be anything. */
    Notebook(String folder, Pattern form) throws IOException {
        file = Path.of(folder, setting("RINGSIDE_OPPONENTS") + ".txt");
        if (!Files.isRegularFile(file)) return;
        new String(Files.readAllBytes(file)).lines().filter(form.asMatchPredicate()).forEach(games::add);
    }

    void add(String game) throws IOException {
        games.add(game);
        Files.write(file, games.subList(Math.max(0, games.size() - MAX_GAMES), games.size()));
    }

    static Random seededRandom() {
        return new Random(new SplittableRandom(setting("RINGSIDE_SEED").hashCode()).nextLong());
    }

    /** A property serves where many games share a JVM, as in the engine's own tournaments. */
    private static String setting(String name) {
        return System.getProperty(name, System.getenv().getOrDefault(name, "unknown"));
    }
}
