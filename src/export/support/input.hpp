#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

extern const int VALID, INVALID;
// The status when there is no verdict on the input.
constexpr int TROUBLE = 3;

[[noreturn]] inline void give_up(const char* reason, const char* subject = "") {
    std::fprintf(stderr, "FAIL %s%s\n", reason, subject);
    std::exit(TROUBLE);
}

struct Bytes {
    const char* begin;
    std::size_t size;

    constexpr Bytes(const char* first, std::size_t count) : begin(first), size(count) {}
    template <std::size_t N> constexpr Bytes(const char (&text)[N]) : Bytes(text, N - 1) {}
    bool operator==(Bytes other) const {
        return size == other.size && std::memcmp(begin, other.begin, size) == 0;
    }
};

// Standard input. The line that is being read is in memory as a whole, with an LF after it.
struct Input {
    char* buffer = nullptr;
    std::size_t capacity = 0;
    // The next byte, the end of the whole lines, and the end of all that is in memory.
    const char *at = nullptr, *lines_end = nullptr, *end = nullptr;
    unsigned long long dropped = 0, line = 1;
    bool is_inside_line = false, is_inside_token = false;
    // The latest token. It has no name once its line has ended.
    Bytes token = "";
    const char* token_name = nullptr;
    unsigned long long token_line = 1;

    unsigned long long position() const { return dropped + (at - buffer); }

    // Reads up to the end of a further line, or of the file.
    void read_more() {
        constexpr std::size_t BLOCK = 1 << 16;
        std::size_t size = end - at, count = 0;
        dropped = position();
        if (at != buffer) std::memmove(buffer, at, size);
        do {
            if (capacity <= size + BLOCK) {
                capacity = 2 * (size + BLOCK);
                buffer = static_cast<char*>(std::realloc(buffer, capacity));
                if (!buffer) give_up("out of memory");
            }
            count = std::fread(buffer + size, 1, BLOCK, stdin);
            size += count;
        } while (count > 0 && !std::memchr(buffer + size - count, '\n', count));
        if (std::ferror(stdin)) give_up("cannot read the input");
        buffer[size] = '\n';
        at = buffer;
        lines_end = end = buffer + size;
        while (count > 0 && lines_end[-1] != '\n') --lines_end;
    }
};

inline Input input;

inline bool is_space(char byte) {
    const unsigned char code = byte;
    return code <= ' ' && (code == ' ' || ('\t' <= code && code <= '\r'));
}

inline Bytes token_at(const char* begin) {
    const char* end = begin;
    while (!is_space(*end)) ++end;
    return Bytes(begin, end - begin);
}

inline void start_fault(unsigned long long line) {
    std::fprintf(stderr, "%sline %llu: ", INVALID == TROUBLE ? "FAIL " : "", line);
}

// Shows the start of some input, with nothing that a terminal would act on.
inline void show(Bytes text) {
    for (std::size_t at = 0; at < text.size && at < 40; ++at) {
        const unsigned char byte = text.begin[at];
        std::fprintf(stderr, ' ' <= byte && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    if (text.size > 40) std::fputs("...", stderr);
}

// Refuses the file for what stands at `at`.
[[noreturn]] inline void refuse(const char* at, const char* expected, const char* detail = "") {
    start_fault(input.line);
    if (at == input.end) {
        std::fputs("the file ends", stderr);
    } else if (is_space(*at)) {
        const char* found = *at == '\n' ? "a line end" : *at == '\r' ? "a CR" : "white space";
        std::fprintf(stderr, "found %s", *at == ' ' ? "a space" : found);
    } else {
        std::fputs("found \"", stderr);
        show(token_at(at));
        std::fputs("\"", stderr);
    }
    std::fprintf(stderr, "; expected %s%s\n", expected, detail);
    std::exit(INVALID);
}

[[noreturn]] inline void break_limit(const char* limit) {
    start_fault(input.token_line);
    if (input.token_name) {
        std::fprintf(stderr, "%s = ", input.token_name);
        show(input.token);
    }
    std::fprintf(stderr, "%s is not allowed (limit: %s)\n", input.token_name ? "" : "this", limit);
    std::exit(INVALID);
}

inline void require(bool holds, const char* limit) {
    if (!holds) break_limit(limit);
}

// Reads one space if it is due, and then a token or its part before `joint`. The first `own` bytes
// are no joint, since they may be a minus sign or a word's own punctuation.
inline Bytes read_token(const char* name, char joint = 0, std::size_t own = 1) {
    if (input.is_inside_line && !input.is_inside_token) {
        if (*input.at != ' ') refuse(input.at, "one space and ", name);
        ++input.at;
    }
    Bytes token = token_at(input.at);
    if (token.size == 0) refuse(input.at, name);
    if (joint) {
        char detail[] = " and then ?";
        detail[sizeof detail - 2] = joint;
        while (own < token.size && token.begin[own] != joint) ++own;
        if (own >= token.size) refuse(input.at, name, detail);
        token.size = own;
    }
    input.at += token.size + (joint != 0);
    input.is_inside_line = true;
    input.is_inside_token = joint != 0;
    input.token_name = name;
    input.token_line = input.line;
    return input.token = token;
}

inline void read_line_end() {
    if (*input.at != '\n' || input.at == input.end) {
        refuse(input.at, input.is_inside_line ? "a line end (LF)" : "an empty line");
    }
    ++input.line;
    input.is_inside_line = false;
    input.token_name = nullptr;
    if (++input.at == input.lines_end) input.read_more();
}

inline bool is_file_over() { return input.at == input.end; }

inline void read_file_end() {
    if (!is_file_over()) refuse(input.at, "the end of the file");
}
