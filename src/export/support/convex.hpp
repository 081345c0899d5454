#pragma once

#include "points.hpp"

struct Convex : Points {
    // Whether the boundary always turns left, and goes round once. It then starts afresh.
    bool close() {
        std::size_t rounds = 0;
        for (std::size_t at = 0; at < points.size(); ++at) {
            const Point &a = points[before(at)], &b = points[at], &c = points[after(at)];
            if (turn(a, b, c) <= 0) return false;
            rounds += b < a && b < c;
        }
        points.clear();
        return rounds == 1;
    }
};
