#pragma once

#include <string>
#include <vector>

// A regular expression as an automaton. Each state has a row: whether a match may end there, and
// the next state for each kind of character. State 1 is the start, and no match follows state 0.
class Pattern {
    unsigned char column[256] = {};
    std::size_t width = 1;
    std::vector<unsigned short> rows;

public:
    Pattern(std::initializer_list<const char*> kinds, std::initializer_list<unsigned short> table)
        : rows(table) {
        for (const char* kind : kinds) {
            for (; *kind; ++kind) column[static_cast<unsigned char>(*kind)] = width;
            ++width;
        }
    }

    bool matches(const std::string& text) const {
        std::size_t state = 1;
        for (const unsigned char byte : text) {
            if (column[byte] == 0) return false;
            state = rows[state * width + column[byte]];
        }
        return rows[state * width] == 1;
    }
};
