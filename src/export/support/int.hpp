#pragma once

__extension__ typedef __int128 Signed;
__extension__ typedef unsigned __int128 Unsigned;

constexpr Signed GREATEST = static_cast<Signed>(~Unsigned(0) >> 1);
constexpr Signed NO_VALUE = -GREATEST - 1;

// An exact integer. An overflow or a division by 0 has no value, and so has all that is computed
// from it. Every comparison with such a result is false.
struct [[maybe_unused]] Int {
    Signed value;
    constexpr Int(Signed from = 0) : value(from) {}
    void operator++() { ++value; }
};

inline bool known(Int a) { return a.value != NO_VALUE; }
inline bool known(Int a, Int b) { return known(a) && known(b); }

inline bool operator==(Int a, Int b) { return known(a) && a.value == b.value; }
inline bool operator!=(Int a, Int b) { return known(a, b) && a.value != b.value; }
inline bool operator<(Int a, Int b) { return known(a) && a.value < b.value; }
inline bool operator<=(Int a, Int b) { return known(a) && a.value <= b.value; }
inline bool operator>(Int a, Int b) { return b < a; }
inline bool operator>=(Int a, Int b) { return b <= a; }
