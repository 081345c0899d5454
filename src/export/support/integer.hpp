#pragma once

#include "input.hpp"
#include "int.hpp"

// Reads an integer of 64 bits, with no plus sign, leading zero or negative zero.
inline Int read_integer(const char* name, char joint = 0) {
    const Bytes token = read_token(name, joint);
    const bool is_negative = *token.begin == '-';
    const char* digits = token.begin + is_negative;
    const std::size_t count = token.size - is_negative;
    bool is_plain = 1 <= count && count <= 19 && (*digits != '0' || token.size == 1);
    unsigned long long size = 0;
    for (std::size_t at = 0; at < count; ++at) {
        const unsigned digit = digits[at] - '0';
        is_plain &= digit <= 9;
        size = size * 10 + digit;
    }
    if (!is_plain || size >= (1ULL << 63) + is_negative) {
        refuse(token.begin, name, ", a plain integer of 64 bits");
    }
    return is_negative ? -Signed(size) : Signed(size);
}
