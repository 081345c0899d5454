#pragma once

#include <algorithm>
#include <vector>

#include "arithmetic.hpp"

class Acyclic {
    // Each edge's start, and then its end.
    std::vector<Signed> ends;

    // Numbers the vertices from 0, and gives a number above all of those.
    std::size_t renumber() {
        std::vector<Signed> vertices = ends;
        std::sort(vertices.begin(), vertices.end());
        vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
        for (Signed& end : ends) {
            end = std::lower_bound(vertices.begin(), vertices.end(), end) - vertices.begin();
        }
        return vertices.size();
    }

public:
    void add(Int from, Int to) { ends.insert(ends.end(), {from.value, to.value}); }

    // Whether the edges have no cycle. It then starts afresh.
    bool close(Int first, Int last) {
        // Memory goes by the file, and not by a number in it.
        std::size_t count = ends.size() + 1;
        const auto is_large = [&](Signed end) { return end < 0 || end >= Signed(count); };
        if (std::any_of(ends.begin(), ends.end(), is_large)) count = renumber();
        // The edges from a vertex are a chain of places in `ends`, up to 0.
        std::vector<std::size_t> latest(count), before(ends.size()), entering(count), ready;
        for (std::size_t at = 1; at < ends.size(); at += 2) {
            before[at] = latest[ends[at - 1]];
            latest[ends[at - 1]] = at;
            ++entering[ends[at]];
        }
        for (std::size_t vertex = 0; vertex < count; ++vertex) {
            if (entering[vertex] == 0) ready.push_back(vertex);
        }
        for (std::size_t done = 0; done < ready.size(); ++done) {
            for (std::size_t at = latest[ready[done]]; at != 0; at = before[at]) {
                if (--entering[ends[at]] == 0) ready.push_back(ends[at]);
            }
        }
        ends.clear();
        return ready.size() == count && known(last - first);
    }
};
