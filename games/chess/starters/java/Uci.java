import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The engine's half of the Universal Chess Interface. Call run() with a function that chooses a move. */
public final class Uci {
    public static final class Turn {
        public Board board = new Board(Board.START);
        /** The positions before this one. */
        public final List<Board> history = new ArrayList<>();
        /** A sensible time to spend on this move. It is 0 if there is no clock. */
        public double seconds;
        /** Limits in place of the clock, if they are not 0. */
        public long depth;
        public long nodes;
    }

    /** The last report before a move goes into the PGN and the evaluation graph. Scores are for the side to move. */
    public static void report(int depth, int centipawns) {
        System.out.println("info depth " + depth + " score cp " + centipawns);
    }

    public static void run(String name, Function<Turn, Board.Move> choose) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Turn turn = new Turn();
        boolean chess960 = false;
        for (String line = input.readLine(); line != null && !line.equals("quit"); line = input.readLine()) {
            String[] words = line.trim().split("\\s+");
            if (words[0].equals("uci")) {
                System.out.println("id name " + name + "\noption name UCI_Chess960 type check default false\nuciok");
            } else if (words[0].equals("isready")) {
                System.out.println("readyok");
            } else if (words[0].equals("setoption") && line.contains("UCI_Chess960")) {
                chess960 = line.contains("true");
            } else if (words[0].equals("position")) {
                turn = readPosition(line.trim(), chess960);
            } else if (line.startsWith("go perft")) {
                System.out.println("Nodes searched: " + turn.board.perft(Integer.parseInt(words[2])));
            } else if (words[0].equals("go")) {
                readLimits(words, turn);
                System.out.println("bestmove " + turn.board.uci(choose.apply(turn), chess960));
            }
            System.out.flush();
        }
    }

    private static Turn readPosition(String line, boolean chess960) {
        Turn turn = new Turn();
        String[] parts = line.split(" moves ");
        if (parts[0].startsWith("position fen")) turn.board = new Board(parts[0].substring("position fen".length()));
        for (String move : parts.length > 1 ? parts[1].split("\\s+") : new String[0]) {
            turn.history.add(turn.board);
            turn.board = turn.board.play(turn.board.fromUci(move, chess960));
        }
        return turn;
    }

    private static void readLimits(String[] words, Turn turn) {
        Map<String, Long> limits = new HashMap<>();
        for (int at = 2; at < words.length; at++) {
            if (words[at].matches("\\d+")) limits.put(words[at - 1], Long.parseLong(words[at]));
        }
        String side = turn.board.whiteToMove ? "w" : "b";
        double left = limits.getOrDefault(side + "time", 0L) / 1000.0;
        double increment = limits.getOrDefault(side + "inc", 0L) / 1000.0;
        double share = Math.min(left / (limits.getOrDefault("movestogo", 30L) + 1) + increment / 2, left / 2);
        turn.seconds = limits.containsKey("movetime") ? 0.9 * limits.get("movetime") / 1000 : share;
        turn.depth = limits.getOrDefault("depth", 0L);
        turn.nodes = limits.getOrDefault("nodes", 0L);
    }
}
