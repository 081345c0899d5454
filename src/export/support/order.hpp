#pragma once

#include "int.hpp"

struct Sorted {
    Int latest = NO_VALUE;

    bool add(Int value) {
        const bool falls = value < latest;
        latest = value;
        return !falls;
    }

    void clear() { latest = NO_VALUE; }
};

struct Increasing : Sorted {
    bool add(Int value) { return !(value == latest) && Sorted::add(value); }
};
