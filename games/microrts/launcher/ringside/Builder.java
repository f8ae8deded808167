package ringside;

import ai.core.AI;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.tools.ToolProvider;
import rts.units.UnitTypeTable;

/**
 * Compiles an upload's sources, and chooses the class that plays.
 *
 * Its arguments are the class that bot.toml names, or "", and then the names of the upload and its jars.
 */
public final class Builder {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String[] PLACES = CLASS_PATH.split(File.pathSeparator);
    private static final Pattern PACKAGE = Pattern.compile("(?m)^[ \\t]*package\\s+([\\w.]+)\\s*;");
    private static final Pattern LEFTOVER = Pattern.compile("(^|/)(\\.|tests?/|module-info)");
    private static final int MAX_NAMED = 8;
    private static final String SHAPE =
        "a public class that extends ai.core.AI, with a public constructor that takes a UnitTypeTable";
    private static final String RENAME = "A class that is named like one of the engine's is not used, so rename it.";

    public static void main(String[] arguments) throws Exception {
        Set<String> engine = classesIn(PLACES[0]);
        Set<String> uploaded = compile(engine);
        for (String place : Arrays.asList(PLACES).subList(1, PLACES.length)) uploaded.addAll(classesIn(place));
        // The JVM's own loader has noted which classes were missing before they were compiled.
        List<URL> places = new ArrayList<>();
        for (String place : PLACES) places.add(Path.of(place).toUri().toURL());
        ClassLoader loader = new URLClassLoader(places.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        List<String> hints = Arrays.asList(arguments).subList(1, arguments.length);
        Files.writeString(Launcher.CHOSEN_CLASS, choose(arguments[0], hints, uploaded, engine, loader));
    }

    /** Many entries are a copy of the engine's repository with a bot added. Returns the classes that it left out. */
    private static Set<String> compile(Set<String> engine) throws IOException {
        Set<String> copies = new TreeSet<>();
        List<String> sources = new ArrayList<>();
        for (String path : filesIn(".", ".java")) {
            Matcher named = PACKAGE.matcher(Files.readString(Path.of(path), StandardCharsets.ISO_8859_1));
            String stem = Path.of(path).getFileName().toString().replace(".java", "");
            String name = named.find() ? named.group(1) + "." + stem : stem;
            if (engine.contains(name)) copies.add(name);
            else if (!LEFTOVER.matcher(path).find()) sources.add("./" + path);
        }
        if (sources.isEmpty()) return copies;
        List<String> command = new ArrayList<>(List.of("-encoding", "UTF-8", "-proc:none", "-nowarn"));
        command.addAll(List.of("-d", ".classes", "-sourcepath", "", "-cp", CLASS_PATH));
        command.addAll(sources);
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, command.toArray(String[]::new));
        if (status != 0) System.exit(1);
        return copies;
    }

    private static String choose(
            String entry, List<String> hints, Set<String> uploaded, Set<String> engine, ClassLoader loader) {
        List<String> copies = matching(uploaded, engine::contains);
        if (copies.contains(entry)) throw refuse("bot.toml names the upload's " + entry + ". " + RENAME);
        if (!entry.isEmpty() && isBot(entry, loader)) return entry;
        List<String> bots = matching(uploaded, name -> !engine.contains(name) && isBot(name, loader));
        if (!entry.isEmpty()) {
            List<String> named = matching(bots, name -> simple(name).equals(entry));
            if (named.size() == 1) return named.get(0);
            throw refuse("bot.toml names " + entry + ", which is not " + SHAPE + "." + listed(bots));
        }
        if (bots.isEmpty()) {
            String advice = copies.isEmpty() ? "" : " " + RENAME;
            throw refuse("No bot was found. It must be " + SHAPE + ", for this Java or older." + advice);
        }
        Set<String> wanted = hints.stream().map(Builder::plain).collect(Collectors.toSet());
        List<Predicate<String>> rules = List.of(
            name -> true,
            name -> simple(name).equals("MyBot"),
            name -> wanted.contains(plain(simple(name))),
            name -> Arrays.stream(name.split("\\.")).map(Builder::plain).anyMatch(wanted::contains));
        for (Predicate<String> rule : rules) {
            List<String> fitting = matching(bots, rule);
            if (fitting.size() == 1) return fitting.get(0);
        }
        throw refuse("Several classes could be the bot. Name one in bot.toml, such as entry = \"" + bots.get(0) + "\"."
            + listed(bots));
    }

    private static boolean isBot(String name, ClassLoader loader) {
        try {
            Class<?> found = Class.forName(name, false, loader);
            if (!loader.loadClass(AI.class.getName()).isAssignableFrom(found)) return false;
            found.getConstructor(loader.loadClass(UnitTypeTable.class.getName()));
            return Modifier.isPublic(found.getModifiers()) && !Modifier.isAbstract(found.getModifiers());
        } catch (UnsupportedClassVersionError error) {
            System.err.println(error.getMessage());
            return false;
        } catch (ReflectiveOperationException | LinkageError | SecurityException error) {
            return false;
        }
    }

    private static List<String> matching(Collection<String> names, Predicate<String> rule) {
        return names.stream().filter(rule).collect(Collectors.toList());
    }

    private static String simple(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    /** TiamatBot.jar holds Tiamat, and Coac.jar holds CoacAI. */
    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "").replaceFirst("(?<=.)(bot|ai)$", "");
    }

    private static String listed(List<String> bots) {
        if (bots.isEmpty()) return "";
        String more = bots.size() > MAX_NAMED ? " and " + (bots.size() - MAX_NAMED) + " more" : "";
        return " The upload has " + String.join(", ", bots.subList(0, Math.min(bots.size(), MAX_NAMED))) + more + ".";
    }

    private static Error refuse(String reason) {
        System.err.println("error: " + reason);
        System.exit(1);
        return new AssertionError(reason);
    }

    private static Set<String> classesIn(String place) throws IOException {
        List<String> paths;
        if (Files.isDirectory(Path.of(place))) {
            paths = filesIn(place, ".class");
        } else {
            try (ZipFile jar = new ZipFile(place)) {
                paths = jar.stream().map(ZipEntry::getName).collect(Collectors.toList());
            } catch (IOException error) {
                throw refuse(place + " is not a jar, or is damaged.");
            }
        }
        return paths.stream()
            .filter(path -> path.endsWith(".class") && !path.startsWith("."))
            .map(path -> path.replaceFirst("\\.class$", "").replace('/', '.'))
            .collect(Collectors.toSet());
    }

    private static List<String> filesIn(String folder, String suffix) throws IOException {
        Path top = Path.of(folder);
        try (Stream<Path> paths = Files.walk(top)) {
            return paths.filter(Files::isRegularFile)
                .map(path -> top.relativize(path).toString())
                .filter(path -> path.endsWith(suffix))
                .sorted()
                .collect(Collectors.toList());
        }
    }
}
