package ringside;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.core.AI;
import ai.core.AIWithComputationBudget;
import ai.core.ContinuingAI;
import ai.core.InterruptibleAI;
import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import rts.PlayerAction;
import rts.UnitAction;
import rts.units.Unit;
import rts.units.UnitTypeTable;
import util.Pair;

/**
 * Runs an ai.core.AI in its own sandbox, as the engine's tournaments run it.
 *
 * Bots remember Unit objects from one cycle to the next, so a state that was rebuilt from JSON would change their play.
 * The launcher keeps one game going instead, from the orders of both sides.
 */
public final class Launcher {
    static final Path CHOSEN_CLASS = Path.of(".classes", "bot-class.txt");

    private final int player;
    private final AI bot;
    private final AI thinker;
    /** The bot never sees this copy, so it can replace one that the bot has changed. */
    private final Simulation original;
    private Simulation shown;

    public static void main(String[] arguments) {
        PrintStream referee = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        int status = 0;
        try {
            if (arguments.length > 0 && arguments[0].equals("--describe")) {
                System.setOut(Simulation.NOWHERE);
                referee.println("It plays as " + newBot(new UnitTypeTable(2)).getClass().getName() + ".");
            } else {
                play(new BufferedReader(new InputStreamReader(System.in, UTF_8)), referee);
            }
        } catch (Throwable error) {
            Throwable cause = error instanceof InvocationTargetException ? error.getCause() : error;
            cause.printStackTrace();
            if (cause instanceof NoClassDefFoundError) {
                System.err.println("If " + cause.getMessage() + " is in another jar, upload that too, in lib/.");
            }
            status = 1;
        }
        // A bot's own threads would keep the JVM alive.
        System.exit(status);
    }

    private static AI newBot(UnitTypeTable types) throws Exception {
        Class<? extends AI> chosen = Class.forName(Files.readString(CHOSEN_CLASS)).asSubclass(AI.class);
        return chosen.getConstructor(UnitTypeTable.class).newInstance(types);
    }

    private static void play(BufferedReader in, PrintStream referee) throws Exception {
        JsonObject start = Json.parse(in.readLine()).asObject();
        Launcher launcher = new Launcher(start);
        try (LearningFolder folder = new LearningFolder()) {
            // ContinuingAI passes on neither the folder nor the end of the game.
            launcher.bot.preGameAnalysis(launcher.shown.state, start.getLong("preparation_ms", 0), folder.toString());
            folder.save();
            referee.println("{\"follow\": \"orders\"}");
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                JsonObject news = Json.parse(line).asObject();
                launcher.follow(news);
                if (news.get("winner") == null) referee.println(launcher.orders());
                else launcher.bot.gameOver(news.getInt("winner", -1));
            }
        }
    }

    private Launcher(JsonObject start) throws Exception {
        player = start.getInt("player", 0);
        int unitTable = start.getInt("unit_table", 0);
        original = new Simulation(start.getString("map", ""), unitTable);
        shown = new Simulation(start.getString("map", ""), unitTable);
        bot = newBot(shown.state.getUnitTypeTable());
        if (bot instanceof AIWithComputationBudget) {
            ((AIWithComputationBudget) bot).setTimeBudget(start.getInt("cycle_ms", 0));
            ((AIWithComputationBudget) bot).setIterationsBudget(-1);
        }
        thinker = bot instanceof InterruptibleAI ? new ContinuingAI(bot) : bot;
        thinker.reset();
    }

    private void follow(JsonObject news) {
        if (shown.digest() != original.digest()) replaceShown();
        if (news.getInt("time", 0) > original.state.getTime()) {
            for (Simulation copy : new Simulation[] {original, shown}) {
                for (JsonValue orders : news.get("orders").asArray()) copy.issue(orders.asArray());
                copy.cycle();
            }
        }
        if (original.digest() != news.getInt("digest", 0)) {
            throw new IllegalStateException("The bot's game differs from the referee's.");
        }
    }

    private void replaceShown() {
        System.err.println("The bot changed the state that it was given. It gets a fresh copy. Simulate on a clone.");
        shown = new Simulation(original, shown.state.getUnitTypeTable());
    }

    private JsonArray orders() throws Exception {
        JsonArray orders = new JsonArray();
        PlayerAction chosen = thinker.getAction(player, shown.state);
        if (chosen == null) return orders;
        for (Pair<Unit, UnitAction> order : chosen.getActions()) {
            // A search returns the units of its own copies, whose ids may differ. The engine goes by place too.
            Unit unit = original.state.getPhysicalGameState().getUnitAt(order.m_a.getX(), order.m_a.getY());
            if (unit == null) System.err.println("An order was dropped, since there is no such unit: " + order.m_a);
            else orders.add(Simulation.order(unit.getID(), order.m_b));
        }
        return orders;
    }
}
