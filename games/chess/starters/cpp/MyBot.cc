// Plays the move that leaves it the most material. It never thinks about the reply: start there.
#include "uci.h"

const std::map<char, int> VALUES{{'p', 100}, {'n', 300}, {'b', 300}, {'r', 500}, {'q', 900}, {'k', 0}, {'.', 0}};
const int MATE = 100000;

// For the side that has just moved.
int worth(const Board& board) {
    if (board.legalMoves().empty()) return board.inCheck(board.whiteToMove) ? MATE : 0;
    int forWhite = 0;
    for (char piece : board.squares) forWhite += isupper(piece) ? VALUES.at(tolower(piece)) : -VALUES.at(piece);
    return board.whiteToMove ? -forWhite : forWhite;
}

Move choose(const Turn& turn) {
    Move best{};
    int bestScore = -2 * MATE;
    for (Move move : turn.board.legalMoves()) {
        Board after = turn.board.play(move);
        auto isSame = [&](const Board& earlier) { return earlier.squares == after.squares; };
        // Of equal moves, it prefers one that leads somewhere new.
        int score = worth(after) - (std::any_of(turn.history.begin(), turn.history.end(), isSame) ? 1 : 0);
        if (score > bestScore) {
            best = move;
            bestScore = score;
        }
    }
    report(1, bestScore);
    return best;
}

int main() { runUci("MyBot", choose); }
