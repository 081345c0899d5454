#pragma once

#include "arithmetic.hpp"

inline Int power(Int base, Int exponent) {
    if (!known(base, exponent) || exponent < 0) return NO_VALUE;
    // Past 128, only a base from -1 to 1 has a result, and it depends on the parity alone.
    if (exponent > 128) exponent = 128 + exponent % 2;
    Int result = 1;
    for (Int done = 0; done < exponent; ++done) result = result * base;
    return result;
}
