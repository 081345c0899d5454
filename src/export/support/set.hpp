#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "int.hpp"

// Different numbers, strings or tuples of them. They are kept whole, so no two are confused.
class Set {
    struct Entry {
        std::uint32_t hash, number;
    };
    // The members end to end, in words of 8 bytes. Each is numbered from 1, and ends at `ends`.
    std::vector<std::uint64_t> words;
    std::vector<std::size_t> ends{0};
    std::vector<Entry> table = std::vector<Entry>(8);

    void append(Int number) {
        words.push_back(static_cast<std::uint64_t>(number.value));
        words.push_back(static_cast<std::uint64_t>(number.value >> 64));
    }

    void append(const std::string& text) {
        const std::size_t start = words.size();
        words.resize(start + 1 + (text.size() + 7) / 8);
        words[start] = text.size();
        std::memcpy(words.data() + start + 1, text.data(), text.size());
    }

    // The entry for the words after the last member. Its number is 0 if they are no member.
    Entry& find() {
        const std::size_t start = ends.back(), size = words.size() - start;
        std::uint64_t mixed = size;
        for (std::size_t at = start; at < words.size(); ++at) {
            const Unsigned product = Unsigned(mixed ^ words[at]) * 0x9e37'79b9'7f4a'7c15;
            mixed = static_cast<std::uint64_t>(product ^ (product >> 64)) + 0x243f'6a88'85a3'08d3;
        }
        const auto hash = static_cast<std::uint32_t>(mixed >> 32);
        for (std::size_t at = hash;; ++at) {
            Entry& entry = table[at & (table.size() - 1)];
            if (entry.number == 0) return entry = {hash, 0};
            if (entry.hash != hash) continue;
            const std::size_t from = ends[entry.number - 1];
            if (ends[entry.number] - from != size) continue;
            if (std::memcmp(&words[from], &words[start], 8 * size) == 0) return entry;
        }
    }

    void grow() {
        std::vector<Entry> larger(2 * table.size());
        for (const Entry entry : table) {
            if (entry.number == 0) continue;
            std::size_t at = entry.hash;
            while (larger[at & (larger.size() - 1)].number != 0) ++at;
            larger[at & (larger.size() - 1)] = entry;
        }
        table.swap(larger);
    }

public:
    // Whether it is new.
    template <class... Parts> bool add(const Parts&... parts) {
        if (2 * ends.size() > table.size()) grow();
        (append(parts), ...);
        Entry& entry = find();
        const bool is_new = entry.number == 0;
        if (is_new) {
            entry.number = static_cast<std::uint32_t>(ends.size());
            ends.push_back(words.size());
        }
        words.resize(ends.back());
        return is_new;
    }

    template <class Value> bool has(const Value& value) {
        append(value);
        const bool is_there = find().number != 0;
        words.resize(ends.back());
        return is_there;
    }

    void clear() {
        words.clear();
        ends.resize(1);
        table.assign(8, Entry{});
    }
};
