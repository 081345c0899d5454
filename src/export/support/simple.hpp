#pragma once

#include "arithmetic.hpp"
#include "set.hpp"

// A graph with no loop or double edge.
class Simple {
    Set edges;

public:
    bool add(Int from, Int to) { return from != to && edges.add(min(from, to), max(from, to)); }

    bool close(Int first, Int last) {
        edges.clear();
        return known(last - first);
    }
};
