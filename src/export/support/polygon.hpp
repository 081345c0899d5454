#pragma once

#include <algorithm>
#include <set>

#include "points.hpp"

class Polygon : public Points {
    // It joins the point with its `index` to the next.
    struct Side {
        Point low, high;
        std::size_t index;

        bool is_astride(const Side& line) const {
            const int a = turn(line.low, line.high, low), b = turn(line.low, line.high, high);
            return a != b || a == 0;
        }

        // From below to above, where the later of the two starts.
        int order(const Side& other) const {
            if (low < other.low || (low == other.low && index < other.index)) {
                return -other.order(*this);
            }
            if (const int start = turn(other.low, other.high, low)) return start;
            if (const int end = turn(other.low, other.high, high)) return end;
            return order_of(index, other.index);
        }

        bool operator<(const Side& other) const { return order(other) < 0; }
    };

    Side side(std::size_t index) const {
        const Point &a = points[index], &b = points[after(index)];
        return {std::min(a, b), std::max(a, b), index};
    }

    bool meet(const Side& a, const Side& b) const {
        const bool are_joined = after(a.index) == b.index || after(b.index) == a.index;
        const bool overlap = a.low <= b.high && b.low <= a.high;
        return !are_joined && overlap && a.is_astride(b) && b.is_astride(a);
    }

    // Sweeps a line over the points. Two sides are next to each other on it before they meet.
    bool do_sides_meet(const std::vector<std::size_t>& order) const {
        std::set<Side> crossed;
        for (const std::size_t at : order) {
            Side sides[] = {side(before(at)), side(at)};
            // A side that ends here leaves before one that starts here comes.
            if (sides[1].low < sides[0].low) std::swap(sides[0], sides[1]);
            for (const Side& own : sides) {
                auto [lower, upper] = crossed.equal_range(own);
                const Side* below = lower == crossed.begin() ? nullptr : &*--lower;
                const Side* above = upper == crossed.end() ? nullptr : &*upper;
                if (own.low == points[at]) {
                    if ((below && meet(*below, own)) || (above && meet(*above, own))) return true;
                    crossed.insert(own);
                } else {
                    if (below && above && meet(*below, *above)) return true;
                    crossed.erase(own);
                }
            }
        }
        return false;
    }

public:
    // Whether the points bound a simple polygon. It then starts afresh.
    bool close() {
        std::vector<std::size_t> order;
        for (std::size_t at = 0; at < points.size(); ++at) {
            const Point &a = points[before(at)], &b = points[at], &c = points[after(at)];
            const bool turns_back = turn(a, b, c) == 0 && (a < b) == (c < b);
            if (turns_back) return false;
            order.push_back(at);
        }
        const auto comes_first = [&](auto a, auto b) { return points[a] < points[b]; };
        std::sort(order.begin(), order.end(), comes_first);
        for (std::size_t at = 1; at < order.size(); ++at) {
            if (points[order[at - 1]] == points[order[at]]) return false;
        }
        const bool is_simple = points.size() >= 3 && !do_sides_meet(order);
        points.clear();
        return is_simple;
    }
};
