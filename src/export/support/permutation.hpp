#pragma once

#include <vector>

#include "int.hpp"

class Permutation {
    // A value that no file could reach is kept as 0.
    std::vector<unsigned long long> values;

public:
    void add(Int value) { values.push_back(1 <= value && value <= ~0ULL ? value.value : 0); }

    // Whether the values are 1, 2, 3 and so on. It then starts afresh.
    bool close() {
        std::vector<bool> is_seen(values.size() + 1);
        for (const auto value : values) {
            if (value == 0 || value > values.size() || is_seen[value]) return false;
            is_seen[value] = true;
        }
        values.clear();
        return true;
    }
};
