import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Random;

/** Plays any legal action. Make choose() cleverer. */
public class MyBot {
    static final Random CHANCE = new Random();

    /** The turn has "seat", "observation", "legal" and "seconds", and "history" if nothing is hidden. */
    static long choose(Json turn) {
        List<Json> legal = turn.get("legal").items;
        return (long) legal.get(CHANCE.nextInt(legal.size())).get("id").number;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(choose(Json.parse(line)));
            System.out.flush();
        }
    }
}
