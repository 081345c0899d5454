#pragma once

#include "arithmetic.hpp"

inline Int gcd(Int a, Int b) {
    if (!known(a, b)) return NO_VALUE;
    while (b != 0) {
        const Int rest = a % b;
        a = b;
        b = rest;
    }
    return abs(a);
}
