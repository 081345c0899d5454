#pragma once

#include "input.hpp"
#include "int.hpp"

// Looks ahead for how many rows of `width` tokens the line has, up to its end or to `stop`.
inline Int size_of_list(std::size_t width, Bytes stop = "") {
    std::size_t count = 0;
    for (const char* at = input.at; *at != '\n';) {
        const Bytes token = token_at(at);
        if (token.size > 0 && token == stop && count % width == 0) break;
        count += token.size > 0;
        at += token.size > 0 ? token.size : 1;
    }
    input.token_name = nullptr;
    input.token_line = input.line;
    // Reading the last row shows what it lacks.
    return Signed((count + width - 1) / width);
}
