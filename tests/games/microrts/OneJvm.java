import ai.core.AI;
import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.*;
import java.nio.file.*;
import org.jdom.input.SAXBuilder;
import rts.*;
import rts.units.*;

/** Plays a game for each line, with both bots in this JVM and none of the adapter's code. */
public class OneJvm {
    public static void main(String[] arguments) throws Exception {
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            out.println(play(Json.parse(line).asObject()));
        }
    }

    static JsonObject play(JsonObject order) throws Exception {
        UnitTypeTable types = new UnitTypeTable(2, 1);
        Unit.next_ID = 0;
        var map = new SAXBuilder().build(new StringReader(order.getString("map", ""))).getRootElement();
        GameState state = new GameState(PhysicalGameState.fromXML(map, types), types);
        AI[] bots = new AI[2];
        for (int seat = 0; seat < 2; seat++) {
            JsonObject bot = order.get("bots").asArray().get(seat).asObject();
            for (JsonObject.Member each : bot.get("properties").asObject()) {
                System.setProperty(each.getName(), each.getValue().asString());
            }
            Class<?> named = Class.forName(bot.getString("class", ""));
            bots[seat] = (AI) named.getConstructor(UnitTypeTable.class).newInstance(types);
            bots[seat].reset();
            Path folder = Files.createDirectories(Path.of("learned", bot.getString("folder", "")));
            bots[seat].preGameAnalysis(state, 1000, folder.toString());
        }
        while (!state.gameover() && state.getTime() < order.getInt("cycles", 0)) {
            PlayerAction first = bots[0].getAction(0, state);
            PlayerAction second = bots[1].getAction(1, state);
            state.issueSafe(first);
            state.issueSafe(second);
            state.cycle();
        }
        for (AI bot : bots) bot.gameOver(state.winner());
        var units = Json.array().asArray();
        for (Unit unit : state.getUnits()) {
            units.add(Json.array(unit.getType().ID, unit.getPlayer(), unit.getX(), unit.getY(), unit.getHitPoints()));
        }
        return Json.object().add("winner", state.winner()).add("cycles", state.getTime()).add("units", units);
    }
}
