#pragma once

#include "int.hpp"

// Only a number of up to 64 bits can be told to be a prime, or to be none.
constexpr Signed GREATEST_TESTED = (Signed(1) << 64) - 1;

// The test of Miller and Rabin. These bases leave no doubt below 2^64.
inline bool is_prime(Int number) {
    if (!(2 <= number && number <= GREATEST_TESTED)) return false;
    const auto n = static_cast<unsigned long long>(number.value);
    const unsigned bases[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
    for (const unsigned base : bases) {
        if (n % base == 0) return n == base;
    }
    const int twos = __builtin_ctzll(n - 1);
    for (const unsigned base : bases) {
        if (base > 7 && n < 3'215'031'751) break;  // The first four are enough up to here.
        Unsigned x = 1, square = base;
        for (auto bits = (n - 1) >> twos; bits > 0; bits /= 2, square = square * square % n) {
            if (bits % 2 == 1) x = x * square % n;
        }
        bool passes = x == 1;
        for (int round = 0; round < twos && !passes; ++round, x = x * x % n) passes = x == n - 1;
        if (!passes) return false;
    }
    return true;
}

inline bool is_not_prime(Int number) { return number <= GREATEST_TESTED && !is_prime(number); }
