#pragma once

#include "real.hpp"

inline Int read_wide_integer(const char* name, char joint = 0) {
    const Real number = read_real(name, 0, joint);
    if (number.decimals > 0) refuse(input.token.begin, name, ", an integer");
    return number;
}
