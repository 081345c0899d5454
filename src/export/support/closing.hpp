#pragma once

#include "input.hpp"

// Whether the next line that is not empty is the one that ends the cases.
class ClosingLine {
    Bytes words;
    // A long run of empty lines is looked through once.
    unsigned long long looked_to = 0;

public:
    explicit ClosingLine(Bytes line) : words(line) {}

    bool is_next() {
        if (is_file_over()) refuse(input.at, "the closing ", words.begin);
        if (input.position() < looked_to) return false;
        std::size_t ahead = 0;
        while (input.at + ahead < input.end && input.at[ahead] == '\n') {
            if (input.at + ++ahead == input.lines_end) input.read_more();
        }
        looked_to = input.position() + ahead;
        const char* line = input.at + ahead;
        return std::size_t(input.end - line) >= words.size && Bytes(line, words.size) == words &&
               (line[words.size] == '\n' || line[words.size] == '\r');
    }
};
