#pragma once

#include "int.hpp"

inline Int operator+(Int a, Int b) {
    Signed sum = 0;
    return known(a, b) && !__builtin_add_overflow(a.value, b.value, &sum) ? sum : NO_VALUE;
}

inline Int operator*(Int a, Int b) {
    Signed product = 0;
    return known(a, b) && !__builtin_mul_overflow(a.value, b.value, &product) ? product : NO_VALUE;
}

inline Int operator-(Int a) { return known(a) ? -a.value : NO_VALUE; }
inline Int operator-(Int a, Int b) { return a + -b; }
inline Int operator/(Int a, Int b) { return known(a) && b != 0 ? a.value / b.value : NO_VALUE; }
inline Int operator%(Int a, Int b) { return known(a) && b != 0 ? a.value % b.value : NO_VALUE; }
inline Int abs(Int a) { return a < 0 ? -a : a; }
inline Int min(Int a, Int b) { return !known(a) || a < b ? a : b; }
inline Int max(Int a, Int b) { return !known(a) || a > b ? a : b; }
