import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/** Plays the move that leaves it the most material. It never thinks about the reply: start there. */
public class MyBot {
    static final Map<Character, Integer> VALUES = Map.of('p', 100, 'n', 300, 'b', 300, 'r', 500, 'q', 900);
    static final int MATE = 100_000;

    /** For the side that has just moved. */
    static int worth(Board board) {
        if (board.legalMoves().isEmpty()) return board.inCheck(board.whiteToMove) ? MATE : 0;
        int total = 0;
        for (int square = 0; square < 64; square++) {
            int value = VALUES.getOrDefault(board.kindAt(square), 0);
            total += board.holds(square, board.whiteToMove) ? -value : value;
        }
        return total;
    }

    static Board.Move choose(Uci.Turn turn) {
        Board.Move best = null;
        int bestScore = -2 * MATE;
        for (Board.Move move : turn.board.legalMoves()) {
            Board after = turn.board.play(move);
            boolean isOld = turn.history.stream().anyMatch(earlier -> Arrays.equals(earlier.squares, after.squares));
            // Of equal moves, it prefers one that leads somewhere new.
            int score = worth(after) - (isOld ? 1 : 0);
            if (score > bestScore) {
                best = move;
                bestScore = score;
            }
        }
        Uci.report(1, bestScore);
        return best;
    }

    public static void main(String[] arguments) throws IOException {
        Uci.run("MyBot", MyBot::choose);
    }
}
