#pragma once

#include <utility>
#include <vector>

#include "int.hpp"

using Point = std::pair<Signed, Signed>;

template <class Value> int order_of(const Value& a, const Value& b) { return (b < a) - (a < b); }

// The high and the low half of |a - b| * |c - d|, which can need 256 bits.
inline std::pair<Unsigned, Unsigned> size_of_product(Signed a, Signed b, Signed c, Signed d) {
    const Unsigned x = a < b ? Unsigned(b) - a : Unsigned(a) - b;
    const Unsigned y = c < d ? Unsigned(d) - c : Unsigned(c) - d;
    const Unsigned low = ~0ULL;
    const Unsigned first = (x >> 64) * (y & low) + ((x & low) * (y & low) >> 64);
    const Unsigned second = (x & low) * (y >> 64) + (first & low);
    return {(x >> 64) * (y >> 64) + (first >> 64) + (second >> 64), x * y};
}

// 1 if the way from `a` over `b` to `c` turns left, -1 if it turns right, and 0 if neither.
inline int turn(const Point& a, const Point& b, const Point& c) {
    const int left = order_of(b.first, a.first) * order_of(c.second, a.second);
    const int right = order_of(c.first, a.first) * order_of(b.second, a.second);
    if (left != right) return order_of(left, right);
    return left * order_of(size_of_product(b.first, a.first, c.second, a.second),
                           size_of_product(c.first, a.first, b.second, a.second));
}

class Points {
protected:
    std::vector<Point> points;

    std::size_t before(std::size_t at) const { return (at == 0 ? points.size() : at) - 1; }
    std::size_t after(std::size_t at) const { return at + 1 == points.size() ? 0 : at + 1; }

public:
    void add(Int x, Int y) { points.emplace_back(x.value, y.value); }
};
