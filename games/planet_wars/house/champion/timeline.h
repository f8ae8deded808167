// A number for each coming turn. The loops have a fixed length, so the compiler does eight turns at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

constexpr int TURNS = 32;  // Turn 0 is now.

using Turns = std::uint32_t;  // A set of turns, one to a bit.

inline Turns from(int turn) { return static_cast<Turns>(~0ull << turn); }
inline int earliest(Turns turns) { return __builtin_ctz(turns); }
inline bool has(Turns turns, int turn) { return std::uint64_t{turns} >> turn & 1; }

struct alignas(16) Line : std::array<short, TURNS> {};

template <typename AtTurn>
constexpr Line line_of(AtTurn at_turn) {
    Line line{};
#pragma GCC unroll 1
    for (int turn = 0; turn < TURNS; turn++) line[turn] = static_cast<short>(at_turn(turn));
    return line;
}

inline Line operator+(const Line& a, const Line& b) { return line_of([&](int turn) { return a[turn] + b[turn]; }); }
inline Line operator-(const Line& a, const Line& b) { return line_of([&](int turn) { return a[turn] - b[turn]; }); }
inline Line operator*(short times, const Line& a) { return line_of([&](int turn) { return times * a[turn]; }); }

// A timeline that can be read as it arrives after a trip.
class Delayable {
  public:
    Delayable() = default;
    explicit Delayable(const Line& line) { std::memcpy(padded + TURNS, &line, sizeof line); }

    Line after(int trip) const {
        Line line;
        std::memcpy(&line, padded + TURNS - trip, sizeof line);
        return line;
    }

  private:
    alignas(16) short padded[2 * TURNS] = {};
};

inline const Delayable ONES(line_of([](int) { return 1; }));          // after(t) is 1 from turn t on.
inline const Delayable RAMP(line_of([](int turn) { return turn; }));  // after(t) is 0 until turn t, then 1, 2, 3…

// Zero before that turn.
inline Line starting(int first, const Line& line) {
    Line ones = ONES.after(first);
    return line_of([&](int turn) { return ones[turn] * line[turn]; });
}

inline Turns negative(const Line& line) {
#ifdef __SSE2__
    auto parts = reinterpret_cast<const __m128i*>(&line);
    Turns early = _mm_movemask_epi8(_mm_packs_epi16(parts[0], parts[1]));
    Turns late = _mm_movemask_epi8(_mm_packs_epi16(parts[2], parts[3]));
    return early | late << 16;
#else
    Turns turns = 0;
    for (int turn = 0; turn < TURNS; turn++) turns |= Turns{line[turn] < 0} << turn;
    return turns;
#endif
}

inline Turns positive(const Line& line) { return negative(Line{} - line); }
