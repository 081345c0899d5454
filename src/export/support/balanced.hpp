#pragma once

#include <string>

inline bool is_balanced(const std::string& text) {
    std::string awaited;
    for (const char byte : text) {
        if (byte == '(' || byte == '[' || byte == '{') {
            awaited.push_back(byte == '(' ? ')' : byte == '[' ? ']' : '}');
        } else if (byte == ')' || byte == ']' || byte == '}') {
            if (awaited.empty() || awaited.back() != byte) return false;
            awaited.pop_back();
        }
    }
    return awaited.empty();
}
