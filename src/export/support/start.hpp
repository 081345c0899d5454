#pragma once

#include <new>

#include "input.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

// Reads the arguments and the first line. Gives the group, which is empty if none is named.
inline Bytes start(int argc, char** argv) {
    std::set_new_handler([] { give_up("out of memory"); });
    const char *group = nullptr, *unknown = nullptr;
    bool wants_overview = false;
    for (int at = 1; at < argc; ++at) {
        const char *word = argv[at], *equals = std::strchr(word, '=');
        const Bytes flag(word, equals ? equals - word : std::strlen(word));
        const bool is_overview = flag == "--testOverviewLogFileName";
        wants_overview |= is_overview;
        // Polygon and rbx pass these to every validator.
        const bool is_ignored = is_overview || flag == "--testset" || flag == "--testCase" ||
                                flag == "--testCaseFileName" || flag == "--testMarkupFileName";
        if (is_ignored || flag == "--group") {
            if (!equals && ++at == argc) give_up("a value is needed after ", word);
            if (!is_ignored && group) give_up("--group is given twice");
            if (!is_ignored) group = equals ? equals + 1 : argv[at];
        } else if (equals && std::strncmp(word, "--", 2) == 0) {
            unknown = word;
        } else {
            give_up("unknown argument ", word);
        }
    }
    // With its request for an overview, rbx passes its variables as --NAME=VALUE.
    if (unknown && !wants_overview) give_up("unknown argument ", unknown);
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    input.read_more();
    return group ? Bytes(group, std::strlen(group)) : "";
}
