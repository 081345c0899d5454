#pragma once

#include "arithmetic.hpp"

// A constant of more than 64 bits.
constexpr Int operator""_big(const char* digits) {
    Signed value = 0;
    for (; *digits; ++digits) {
        if (*digits != '\'') value = value * 10 + (*digits - '0');
    }
    return value;
}
