// The engine's half of the Universal Chess Interface. Call runUci() with a function that chooses a move.
#pragma once

#include <iostream>
#include <map>

#include "board.h"

struct Turn {
    Board board;
    std::vector<Board> history;  // The positions before this one.
    double seconds = 0;          // A sensible time to spend on this move. It is 0 if there is no clock.
    long depth = 0;              // Limits in place of the clock, if they are not 0.
    long nodes = 0;
};

// The last report before a move goes into the PGN and the evaluation graph. Scores are for the side to move.
inline void report(int depth, int centipawns) {
    std::cout << "info depth " << depth << " score cp " << centipawns << std::endl;
}

inline Turn readPosition(std::istream& words, bool chess960) {
    Turn turn;
    std::string word, fen;
    while (words >> word && word != "moves") {
        if (word != "fen" && word != "startpos") fen += word + " ";
    }
    if (!fen.empty()) turn.board = Board(fen);
    while (words >> word) {
        turn.history.push_back(turn.board);
        turn.board = turn.board.play(turn.board.fromUci(word, chess960));
    }
    return turn;
}

inline double budget(bool white, std::map<std::string, long>& limits) {
    if (limits.count("movetime")) return 0.9 * limits["movetime"] / 1000;
    double left = limits[white ? "wtime" : "btime"] / 1000.0;
    double increment = limits[white ? "winc" : "binc"] / 1000.0;
    long moves = limits.count("movestogo") ? limits["movestogo"] : 30;
    return std::min(left / (moves + 1) + increment / 2, left / 2);
}

inline void runUci(const std::string& name, Move (*choose)(const Turn&)) {
    Turn turn;
    bool chess960 = false;
    for (std::string line; getline(std::cin, line);) {
        std::istringstream words(line);
        std::string command;
        words >> command;
        if (command == "uci") {
            std::cout << "id name " << name << "\noption name UCI_Chess960 type check default false\nuciok" << std::endl;
        } else if (command == "isready") {
            std::cout << "readyok" << std::endl;
        } else if (command == "setoption" && line.find("UCI_Chess960") != std::string::npos) {
            chess960 = line.find("true") != std::string::npos;
        } else if (command == "position") {
            turn = readPosition(words, chess960);
        } else if (command == "go") {
            std::map<std::string, long> limits;
            for (std::string key; words >> key;) words >> limits[key];
            if (limits.count("perft")) {
                std::cout << "Nodes searched: " << perft(turn.board, limits["perft"]) << std::endl;
                continue;
            }
            turn.seconds = budget(turn.board.whiteToMove, limits);
            turn.depth = limits["depth"];
            turn.nodes = limits["nodes"];
            Move move = choose(turn);
            std::cout << "bestmove " << turn.board.uci(move, chess960) << std::endl;
        } else if (command == "quit") {
            return;
        }
    }
}
