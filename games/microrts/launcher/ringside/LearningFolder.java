package ringside;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The engine's one folder for reading and writing, made from Ringside's read/ and write/.
 *
 * Only changed files go to write/. A round's matches run side by side, and old copies would undo each other's work.
 */
final class LearningFolder implements AutoCloseable {
    private static final Path READ = Path.of("read");
    private static final Path WRITE = Path.of("write");

    private final Path folder = Files.createTempDirectory("learning");

    LearningFolder() throws IOException {
        for (Path name : filesIn(READ)) write(folder.resolve(name), Files.readAllBytes(READ.resolve(name)));
    }

    void save() throws IOException {
        for (Path name : filesIn(folder)) {
            byte[] now = Files.readAllBytes(folder.resolve(name));
            Path before = Files.exists(WRITE.resolve(name)) ? WRITE.resolve(name) : READ.resolve(name);
            if (!Files.isRegularFile(before) || !Arrays.equals(now, Files.readAllBytes(before))) {
                write(WRITE.resolve(name), now);
            }
        }
    }

    @Override
    public void close() throws IOException {
        save();
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    private static List<Path> filesIn(Path top) throws IOException {
        if (!Files.isDirectory(top)) return List.of();
        Path real = top.toRealPath();
        try (Stream<Path> paths = Files.walk(real)) {
            return paths.filter(Files::isRegularFile).map(real::relativize).collect(Collectors.toList());
        }
    }

    private static void write(Path file, byte[] content) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, content);
    }
}
