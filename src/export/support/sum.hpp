#pragma once

#include "arithmetic.hpp"

struct Sum {
    Int so_far;

    bool add(Int term) { return known(so_far = so_far + term); }

    // Gives the sum, and starts afresh.
    Int close() {
        const Int whole = so_far;
        so_far = 0;
        return whole;
    }
};
