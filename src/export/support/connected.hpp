#pragma once

#include <vector>

#include "arithmetic.hpp"

class Connected {
protected:
    struct Edge {
        Int from, to;
    };
    std::vector<Edge> edges;

public:
    void add(Int from, Int to) { edges.push_back({from, to}); }

    // Whether the edges join the vertices from `first` to `last`. It then starts afresh.
    bool close(Int first, Int last) {
        // Too few edges are refused first, so memory goes by the file and not by a number in it.
        if (!(last - first <= Signed(edges.size()))) return false;
        std::size_t parts = last < first ? 0 : (last - first).value + 1;
        std::vector<std::size_t> parents(parts);
        for (std::size_t vertex = 0; vertex < parts; ++vertex) parents[vertex] = vertex;
        const auto root = [&](Int vertex) {
            std::size_t at = vertex.value - first.value;
            while (parents[at] != at) at = parents[at] = parents[parents[at]];
            return at;
        };
        for (const auto& [from, to] : edges) {
            if (min(from, to) < first || max(from, to) > last) return false;
            const std::size_t a = root(from), b = root(to);
            parts -= a != b;
            parents[a < b ? b : a] = a < b ? a : b;
        }
        edges.clear();
        return parts <= 1;
    }
};

struct Tree : Connected {
    bool close(Int first, Int last) {
        return last - first == Signed(edges.size()) && Connected::close(first, last);
    }
};
