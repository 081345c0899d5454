#pragma once

#include "input.hpp"

inline bool is_next(Bytes word) { return token_at(input.at) == word; }

inline void read_word(Bytes word, char joint = 0) {
    const Bytes token = read_token(word.begin, joint, word.size);
    if (!(token == word)) refuse(token.begin, word.begin);
    input.token_name = nullptr;
}
