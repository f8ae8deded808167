import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A chess position and its legal moves, for ordinary chess and Chess960. It never changes: play() returns a new one.
 * Squares are numbered from a1 = 0 to h8 = 63. White's pieces are PNBRQK, Black's pnbrqk, and '.' is an empty square.
 */
public final class Board {
    /** Castling is a move of the king to its own rook's square. A promotion is one of qrbn, or else 0. */
    public static final class Move {
        public final int start;
        public final int end;
        public final char promotion;

        Move(int start, int end, char promotion) {
            this.start = start;
            this.end = end;
            this.promotion = promotion;
        }

        Move(int start, int end) { this(start, end, '\0'); }
        int castledKing() { return start / 8 * 8 + (end > start ? 6 : 2); }
        int castledRook() { return start / 8 * 8 + (end > start ? 5 : 3); }
    }

    public static final String START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    private static final int[][] JUMPS = {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
    private static final int[][] STRAIGHT = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    private static final int[][] DIAGONAL = {{1, 1}, {1, -1}, {-1, -1}, {-1, 1}};
    private static final int[][] BOTH = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}, {1, 1}, {1, -1}, {-1, -1}, {-1, 1}};

    public final char[] squares;
    public final boolean whiteToMove;
    /** A bit for the square of each rook that may still castle. */
    private long castling;
    private int enPassant = -1;

    public Board(String fen) {
        String[] fields = fen.trim().split("\\s+");
        squares = new char[64];
        Arrays.fill(squares, '.');
        int square = 56;
        for (char mark : fields[0].toCharArray()) {
            if (mark == '/') square -= 16;
            else if (Character.isDigit(mark)) square += mark - '0';
            else squares[square++] = mark;
        }
        whiteToMove = fields[1].equals("w");
        if (!fields[3].equals("-")) enPassant = squareCalled(fields[3]);
        for (char right : fields[2].toCharArray()) {
            if (right != '-') castling |= 1L << castlingRook(right);
        }
    }

    private Board(Board before) {
        squares = before.squares.clone();
        whiteToMove = !before.whiteToMove;
        castling = before.castling;
    }

    public char kindAt(int square) { return Character.toLowerCase(squares[square]); }
    public boolean inCheck(boolean white) { return isAttacked(king(white), !white); }
    public boolean isCastling(Move move) { return holds(move.end, whiteToMove); }

    public boolean holds(int square, boolean white) {
        return squares[square] != '.' && Character.isUpperCase(squares[square]) == white;
    }

    public int king(boolean white) {
        int square = 0;
        while (squares[square] != coloured('k', white)) square++;
        return square;
    }

    public List<Move> legalMoves() {
        List<Move> moves = new ArrayList<>();
        for (int start = 0; start < 64; start++) {
            if (!holds(start, whiteToMove)) continue;
            if (kindAt(start) == 'p') addPawnMoves(start, moves);
            else addPieceMoves(start, moves);
            if ((castling >> start & 1) == 1 && mayCastle(start)) moves.add(new Move(king(whiteToMove), start));
        }
        moves.removeIf(move -> play(move).inCheck(whiteToMove));
        return moves;
    }

    public Board play(Move move) {
        Board after = new Board(this);
        char piece = squares[move.start];
        char kind = kindAt(move.start);
        after.squares[move.start] = '.';
        if (isCastling(move)) {
            after.squares[move.end] = '.';
            after.squares[move.castledKing()] = piece;
            after.squares[move.castledRook()] = squares[move.end];
        } else {
            after.squares[move.end] = move.promotion == 0 ? piece : coloured(move.promotion, whiteToMove);
        }
        if (kind == 'p' && move.end == enPassant) after.squares[move.end + (whiteToMove ? -8 : 8)] = '.';
        if (kind == 'p' && Math.abs(move.end - move.start) == 16) after.enPassant = (move.start + move.end) / 2;
        if (kind == 'k') after.castling &= whiteToMove ? ~0xFFL : 0xFFL;
        after.castling &= ~(1L << move.start | 1L << move.end);
        return after;
    }

    public String uci(Move move, boolean chess960) {
        int end = isCastling(move) && !chess960 ? move.castledKing() : move.end;
        return nameOf(move.start) + nameOf(end) + (move.promotion == 0 ? "" : String.valueOf(move.promotion));
    }

    /** It trusts that the move is legal. */
    public Move fromUci(String text, boolean chess960) {
        int start = squareCalled(text);
        int end = squareCalled(text.substring(2));
        if (!chess960 && kindAt(start) == 'k' && Math.abs(end - start) == 2) end = end > start ? start + 3 : start - 4;
        return new Move(start, end, text.length() > 4 ? text.charAt(4) : '\0');
    }

    public boolean isAttacked(int square, boolean byWhite) {
        for (int right : new int[] {-1, 1}) {
            int start = beside(square, right, byWhite ? -1 : 1);
            if (start >= 0 && squares[start] == coloured('p', byWhite)) return true;
        }
        for (char kind : "nbrqk".toCharArray()) {
            for (int[] step : stepsOf(kind)) {
                int start = beside(square, step[0], step[1]);
                while (slides(kind) && start >= 0 && squares[start] == '.') start = beside(start, step[0], step[1]);
                if (start >= 0 && squares[start] == coloured(kind, byWhite)) return true;
            }
        }
        return false;
    }

    /** How many games of this many plies there are. Published counts test a move generator. */
    public long perft(int depth) {
        if (depth == 0) return 1;
        long count = 0;
        for (Move move : legalMoves()) count += play(move).perft(depth - 1);
        return count;
    }

    private static int[][] stepsOf(char kind) {
        if (kind == 'n') return JUMPS;
        if (kind == 'r') return STRAIGHT;
        return kind == 'b' ? DIAGONAL : BOTH;
    }

    /** -1 if that is off the board. */
    private static int beside(int square, int right, int up) {
        int file = square % 8 + right;
        int rank = square / 8 + up;
        return file < 0 || file > 7 || rank < 0 || rank > 7 ? -1 : 8 * rank + file;
    }

    private static boolean slides(char kind) { return kind != 'n' && kind != 'k'; }
    private static char coloured(char kind, boolean white) { return white ? Character.toUpperCase(kind) : kind; }
    private static int squareCalled(String name) { return name.charAt(0) - 'a' + 8 * (name.charAt(1) - '1'); }
    private static String nameOf(int square) { return "" + (char) ('a' + square % 8) + (square / 8 + 1); }

    /** K and Q mean the outermost rook on that side of the king. A file's letter names the rook outright. */
    private int castlingRook(char right) {
        boolean white = Character.isUpperCase(right);
        int corner = white ? 0 : 56;
        char side = Character.toLowerCase(right);
        if (side != 'k' && side != 'q') return corner + side - 'a';
        int square = side == 'k' ? corner + 7 : corner;
        while (squares[square] != coloured('r', white)) square += side == 'k' ? -1 : 1;
        return square;
    }

    private void addPieceMoves(int start, List<Move> moves) {
        for (int[] step : stepsOf(kindAt(start))) {
            int end = beside(start, step[0], step[1]);
            while (end >= 0 && !holds(end, whiteToMove)) {
                moves.add(new Move(start, end));
                if (!slides(kindAt(start)) || squares[end] != '.') break;
                end = beside(end, step[0], step[1]);
            }
        }
    }

    private void addPawnMoves(int start, List<Move> moves) {
        int up = whiteToMove ? 1 : -1;
        List<Integer> ends = new ArrayList<>();
        for (int right : new int[] {-1, 1}) {
            int end = beside(start, right, up);
            if (end >= 0 && (holds(end, !whiteToMove) || end == enPassant)) ends.add(end);
        }
        if (squares[start + 8 * up] == '.') {
            ends.add(start + 8 * up);
            if (start / 8 == (whiteToMove ? 1 : 6) && squares[start + 16 * up] == '.') ends.add(start + 16 * up);
        }
        for (int end : ends) {
            String promotions = end / 8 == 0 || end / 8 == 7 ? "qrbn" : "\0";
            for (char promotion : promotions.toCharArray()) moves.add(new Move(start, end, promotion));
        }
    }

    private boolean mayCastle(int rook) {
        Move move = new Move(king(whiteToMove), rook);
        int kingEnd = move.castledKing();
        int[] ends = {move.start, rook, kingEnd, move.castledRook()};
        Arrays.sort(ends);
        for (int square = ends[0]; square <= ends[3]; square++) {
            if (squares[square] != '.' && square != move.start && square != rook) return false;
        }
        for (int square = Math.min(move.start, kingEnd); square <= Math.max(move.start, kingEnd); square++) {
            if (isAttacked(square, !whiteToMove)) return false;
        }
        return true;
    }
}
