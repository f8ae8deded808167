// A chess position and its legal moves, for ordinary chess and Chess960.
// Squares are numbered from a1 = 0 to h8 = 63. White's pieces are PNBRQK, Black's pnbrqk, and '.' is an empty square.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

// Castling is a move of the king to its own rook's square.
struct Move {
    int start;
    int end;
    char promotion = 0;
};

// It never changes: play() returns a new one.
struct Board {
    std::array<char, 64> squares;
    bool whiteToMove = true;
    uint64_t castling = 0;  // A bit for the square of each rook that may still castle.
    int enPassant = -1;

    explicit Board(const std::string& fen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -") {
        std::string placement, turn, rights, passed;
        std::istringstream(fen) >> placement >> turn >> rights >> passed;
        squares.fill('.');
        int square = 56;
        for (char mark : placement) {
            if (mark == '/') square -= 16;
            else if (isdigit(mark)) square += mark - '0';
            else squares[square++] = mark;
        }
        whiteToMove = turn == "w";
        if (passed != "-") enPassant = squareCalled(passed);
        for (char right : rights) {
            if (right != '-') castling |= 1ULL << castlingRook(right);
        }
    }

    bool holds(int square, bool white) const { return white ? isupper(squares[square]) : islower(squares[square]); }
    int king(bool white) const { return std::find(squares.begin(), squares.end(), white ? 'K' : 'k') - squares.begin(); }
    bool inCheck(bool white) const { return isAttacked(king(white), !white); }
    bool isCastling(Move move) const { return holds(move.end, whiteToMove); }

    std::vector<Move> legalMoves() const {
        std::vector<Move> moves;
        for (int start = 0; start < 64; start++) {
            if (!holds(start, whiteToMove)) continue;
            if (tolower(squares[start]) == 'p') addPawnMoves(start, moves);
            else addPieceMoves(start, moves);
            if ((castling >> start & 1) && mayCastle(start)) moves.push_back({king(whiteToMove), start});
        }
        auto exposesKing = [this](Move move) { return play(move).inCheck(whiteToMove); };
        moves.erase(std::remove_if(moves.begin(), moves.end(), exposesKing), moves.end());
        return moves;
    }

    Board play(Move move) const {
        Board after = *this;
        char piece = squares[move.start];
        after.squares[move.start] = '.';
        after.enPassant = -1;
        if (isCastling(move)) {
            after.squares[move.end] = '.';
            after.squares[castledKing(move)] = piece;
            after.squares[castledRook(move)] = squares[move.end];
        } else {
            after.squares[move.end] = move.promotion ? coloured(move.promotion, whiteToMove) : piece;
        }
        if (tolower(piece) == 'p' && move.end == enPassant) after.squares[move.end + (whiteToMove ? -8 : 8)] = '.';
        if (tolower(piece) == 'p' && abs(move.end - move.start) == 16) after.enPassant = (move.start + move.end) / 2;
        if (tolower(piece) == 'k') after.castling &= whiteToMove ? ~0xFFULL : 0xFFULL;
        after.castling &= ~(1ULL << move.start | 1ULL << move.end);
        after.whiteToMove = !whiteToMove;
        return after;
    }

    std::string uci(Move move, bool chess960) const {
        int end = isCastling(move) && !chess960 ? castledKing(move) : move.end;
        std::string text = nameOf(move.start) + nameOf(end);
        return move.promotion ? text + move.promotion : text;
    }

    // It trusts that the move is legal.
    Move fromUci(const std::string& text, bool chess960) const {
        Move move{squareCalled(text), squareCalled(text.substr(2)), text.size() > 4 ? text[4] : '\0'};
        if (!chess960 && tolower(squares[move.start]) == 'k' && abs(move.end - move.start) == 2) {
            move.end = move.end > move.start ? move.start + 3 : move.start - 4;
        }
        return move;
    }

    bool isAttacked(int square, bool byWhite) const {
        for (int right : {-1, 1}) {
            int start = beside(square, {right, byWhite ? -1 : 1});
            if (start >= 0 && squares[start] == coloured('p', byWhite)) return true;
        }
        for (char kind : {'n', 'b', 'r', 'q', 'k'}) {
            for (Step step : stepsOf(kind)) {
                int start = beside(square, step);
                while (slides(kind) && start >= 0 && squares[start] == '.') start = beside(start, step);
                if (start >= 0 && squares[start] == coloured(kind, byWhite)) return true;
            }
        }
        return false;
    }

private:
    struct Step {
        int right;
        int up;
    };

    static const std::vector<Step>& stepsOf(char kind) {
        static const std::vector<Step> jumps{{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
        static const std::vector<Step> straight{{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
        static const std::vector<Step> diagonal{{1, 1}, {1, -1}, {-1, -1}, {-1, 1}};
        static const std::vector<Step> both{{0, 1}, {1, 0}, {0, -1}, {-1, 0}, {1, 1}, {1, -1}, {-1, -1}, {-1, 1}};
        if (kind == 'n') return jumps;
        if (kind == 'r') return straight;
        return kind == 'b' ? diagonal : both;
    }

    // -1 if that is off the board.
    static int beside(int square, Step step) {
        int file = square % 8 + step.right;
        int rank = square / 8 + step.up;
        return file < 0 || file > 7 || rank < 0 || rank > 7 ? -1 : 8 * rank + file;
    }

    static bool slides(char kind) { return kind != 'n' && kind != 'k'; }
    static char coloured(char kind, bool white) { return white ? toupper(kind) : kind; }
    static int squareCalled(const std::string& name) { return name[0] - 'a' + 8 * (name[1] - '1'); }
    static std::string nameOf(int square) { return {char('a' + square % 8), char('1' + square / 8)}; }
    static int castledKing(Move move) { return move.start / 8 * 8 + (move.end > move.start ? 6 : 2); }
    static int castledRook(Move move) { return move.start / 8 * 8 + (move.end > move.start ? 5 : 3); }

    // K and Q mean the outermost rook on that side of the king. A file's letter names the rook outright.
    int castlingRook(char right) const {
        int corner = isupper(right) ? 0 : 56;
        char side = tolower(right);
        if (side != 'k' && side != 'q') return corner + side - 'a';
        int square = side == 'k' ? corner + 7 : corner;
        while (squares[square] != coloured('r', isupper(right))) square += side == 'k' ? -1 : 1;
        return square;
    }

    void addPieceMoves(int start, std::vector<Move>& moves) const {
        char kind = tolower(squares[start]);
        for (Step step : stepsOf(kind)) {
            for (int end = beside(start, step); end >= 0 && !holds(end, whiteToMove); end = beside(end, step)) {
                moves.push_back({start, end});
                if (!slides(kind) || squares[end] != '.') break;
            }
        }
    }

    void addPawnMoves(int start, std::vector<Move>& moves) const {
        int up = whiteToMove ? 1 : -1;
        auto add = [&](int end) {
            if (end / 8 != 0 && end / 8 != 7) return moves.push_back({start, end});
            for (char promotion : {'q', 'r', 'b', 'n'}) moves.push_back({start, end, promotion});
        };
        for (int right : {-1, 1}) {
            int end = beside(start, {right, up});
            if (end >= 0 && (holds(end, !whiteToMove) || end == enPassant)) add(end);
        }
        if (squares[start + 8 * up] != '.') return;
        add(start + 8 * up);
        if (start / 8 == (whiteToMove ? 1 : 6) && squares[start + 16 * up] == '.') add(start + 16 * up);
    }

    bool mayCastle(int rook) const {
        Move move{king(whiteToMove), rook};
        int kingEnd = castledKing(move);
        int first = std::min({move.start, rook, kingEnd, castledRook(move)});
        int last = std::max({move.start, rook, kingEnd, castledRook(move)});
        for (int square = first; square <= last; square++) {
            if (squares[square] != '.' && square != move.start && square != rook) return false;
        }
        for (int square = std::min(move.start, kingEnd); square <= std::max(move.start, kingEnd); square++) {
            if (isAttacked(square, !whiteToMove)) return false;
        }
        return true;
    }
};

// How many games of `depth` plies there are. Published counts test a move generator.
inline uint64_t perft(const Board& board, int depth) {
    if (depth == 0) return 1;
    uint64_t count = 0;
    for (Move move : board.legalMoves()) count += perft(board.play(move), depth - 1);
    return count;
}
