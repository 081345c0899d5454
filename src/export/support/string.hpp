#pragma once

#include <string>

#include "input.hpp"
#include "int.hpp"

inline Int len(const std::string& text) { return Signed(text.size()); }

inline std::string token_as_string() {
    require(input.token.size <= 256 << 20, "a string has at most 256 MiB");
    return std::string(input.token.begin, input.token.size);
}

inline std::string read_string(const char* name, char joint = 0) {
    read_token(name, joint);
    return token_as_string();
}

// Reads a string that may have spaces, though not at either end.
inline std::string read_rest_of_line(const char* name) {
    const char* begin = read_token(name).begin;
    input.at = static_cast<const char*>(std::memchr(begin, '\n', input.end + 1 - begin));
    while (is_space(input.at[-1])) --input.at;
    input.token.size = input.at - begin;
    return token_as_string();
}
