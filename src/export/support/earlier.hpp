#pragma once

#include <vector>

#include "int.hpp"

// The latest `DEPTH` values of a name.
template <class Value, std::size_t DEPTH = ~std::size_t(0)> class Earlier {
    std::vector<Value> values;
    std::size_t added = 0;
    Value none{};

public:
    void add(const Value& value) {
        if (added < DEPTH) {
            values.push_back(value);
        } else {
            values[added % DEPTH] = value;
        }
        ++added;
    }

    Int count() const { return Signed(added); }

    // The value so many places before the latest. Other checks decide where there is none.
    const Value& back(Int places) const {
        if (!(0 <= places && places < Signed(values.size()))) return none;
        return values[(added - 1 - static_cast<std::size_t>(places.value)) % DEPTH];
    }

    void clear() {
        values.clear();
        added = 0;
    }
};
