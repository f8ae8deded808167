import java.io.*;
import java.nio.file.*;

/** Takes the engine's command line, and writes its kind of replay. The algo that answers the higher number wins. */
public class StandIn {
    public static void main(String[] arguments) throws Exception {
        String config = Files.readString(Path.of("game-configs.json")).trim();
        int[] points = new int[2];
        boolean[] crashed = new boolean[2];
        for (int seat = 0; seat < 2; seat++) {
            Process algo = new ProcessBuilder(arguments[1 + seat]).start();
            try {
                algo.getOutputStream().write((config + "\n").getBytes());
                algo.getOutputStream().flush();
                points[seat] = Integer.parseInt(new BufferedReader(new InputStreamReader(algo.getInputStream())).readLine());
            } catch (IOException | NumberFormatException error) {
                crashed[seat] = true;
            }
        }
        String units = "'p1Units':[[],[],[],[],[],[],[],[]],'p2Units':[[],[],[],[],[],[],[],[]]";
        String end = String.format(
            "{'turnInfo':[2,0,0,1],'p1Stats':[%d,0,0,0],'p2Stats':[%d,0,0,0],%s,"
                + "'endStats':{'winner':%d,'player1':{'crashed':%b},'player2':{'crashed':%b}}}",
            30 - points[1], 30 - points[0], units, points[0] >= points[1] ? 1 : 2, crashed[0], crashed[1]);
        Files.writeString(Path.of("replays/match.replay"), "\n" + config + "\n" + end.replace('\'', '"') + "\n");
    }
}
