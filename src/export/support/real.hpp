#pragma once

#include "input.hpp"
#include "int.hpp"

// A real times a power of ten, and how many digits followed its point.
struct [[maybe_unused]] Real : Int {
    Int decimals;
};

// Reads a real with no plus sign, leading zero, negative zero or exponent, times 10^scale.
inline Real read_real(const char* name, std::size_t scale, char joint = 0) {
    const Bytes token = read_token(name, joint);
    const bool is_negative = *token.begin == '-';
    const char *digits = token.begin + is_negative, *end = token.begin + token.size;
    const char* point = digits;
    while (point < end && *point != '.') ++point;
    const std::size_t decimals = point < end ? end - point - 1 : 0;
    bool is_plain = point > digits && point + 1 != end && (*digits != '0' || point == digits + 1);
    Unsigned size = 0;
    const auto append = [&](unsigned digit) {
        is_plain &= digit <= 9 && size <= Unsigned(GREATEST / 10);
        size = size * 10 + digit;
    };
    for (const char* at = digits; at < point; ++at) append(*at - '0');
    for (std::size_t at = 0; at < scale; ++at) append(at < decimals ? point[1 + at] - '0' : 0);
    // With more decimals than `scale`, it breaks the limit on those.
    const bool is_negative_zero = is_negative && size == 0 && decimals <= scale;
    if (!is_plain || is_negative_zero || size >= Unsigned(GREATEST)) {
        refuse(token.begin, name, ", a plain number of up to 38 digits");
    }
    return {is_negative ? -Signed(size) : Signed(size), Signed(decimals)};
}
