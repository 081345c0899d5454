#pragma once

#include "int.hpp"

struct Extremes {
    Int count, least, greatest;

    bool add(Int value) {
        if (count == 0 || value < least) least = value;
        if (count == 0 || value > greatest) greatest = value;
        ++count;
        return known(value);
    }

    void clear() { *this = {}; }
};
