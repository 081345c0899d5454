#pragma once

#include "string.hpp"

class Characters {
    bool has[256] = {};

public:
    explicit Characters(const std::string& members) {
        for (const unsigned char member : members) has[member] = true;
    }

    Int count_in(const std::string& text) const {
        std::size_t count = 0;
        for (const unsigned char byte : text) count += has[byte];
        return Signed(count);
    }

    bool make_up(const std::string& text) const { return count_in(text) == len(text); }
};
