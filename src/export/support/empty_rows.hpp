#pragma once

#include "input.hpp"

// Notices rows that read nothing, of which a count of 10^18 would be walked for ever.
class EmptyRows {
    unsigned long long count = 0, block = 0;

public:
    // Whether the row that began at `start` has read nothing.
    bool note(unsigned long long start) {
        if (input.position() != start) return false;
        count = block == input.dropped ? count + 1 : 1;
        block = input.dropped;
        require(count <= 1 << 20, "the lengths call for at most a million empty rows");
        return true;
    }
};
