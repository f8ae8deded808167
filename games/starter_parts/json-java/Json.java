import java.text.CharacterIterator;
import java.text.StringCharacterIterator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the JSON that the referee writes. It trusts its input. */
public final class Json {
    public double number;
    public String text = "";
    public final List<Json> items = new ArrayList<>();
    private final Map<String, Json> members = new HashMap<>();

    /** Null if there is no such key. */
    public Json get(String key) { return members.get(key); }

    public static Json parse(String line) { return read(new StringCharacterIterator(line)); }

    private static char skipSeparators(CharacterIterator at) {
        while (" ,:".indexOf(at.current()) >= 0) at.next();
        return at.current();
    }

    private static Json read(CharacterIterator at) {
        Json value = new Json();
        char first = skipSeparators(at);
        if (first == '"') {
            value.text = readText(at);
        } else if (first == '[' || first == '{') {
            at.next();
            while ("]}".indexOf(skipSeparators(at)) < 0) {
                if (first == '{') value.members.put(readText(at), read(at));
                else value.items.add(read(at));
            }
            at.next();
        } else {
            StringBuilder digits = new StringBuilder();
            for (char letter = first; ",]}".indexOf(letter) < 0; letter = at.next()) digits.append(letter);
            value.number = Double.parseDouble(digits.toString());
        }
        return value;
    }

    private static String readText(CharacterIterator at) {
        StringBuilder text = new StringBuilder();
        for (char letter = at.next(); letter != '"'; letter = at.next()) {
            if (letter != '\\') text.append(letter);
            else if (at.next() == 'n') text.append('\n');
            else text.append(at.current() == 't' ? '\t' : at.current());
        }
        at.next();
        return text.toString();
    }
}
