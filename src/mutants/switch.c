/* Turns one mutant on, or records which ones a run reaches. This is both C and C++.
 *
 * The program's last argument is as switch.rs says.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_MUTANTS = 4096 };

char stonemill_on[MOST_MUTANTS];
char stonemill_chosen;
static int count;

int stonemill_reach(int mutant) { return stonemill_on[mutant] = 0; }

/* This runs before the program's own constructors. */
__attribute__((constructor(101))) static void start(int length, char **words) {
#ifdef _WIN32
    length = __argc;
    words = __argv;
#endif
    int chosen = 0;
    if (sscanf(words[length - 1], "%d,%d", &count, &chosen) != 2) abort();
    stonemill_chosen = chosen >= 0;
    if (stonemill_chosen) {
        stonemill_on[chosen] = 1;
    } else {
        memset(stonemill_on, 1, sizeof stonemill_on);
    }
}

__attribute__((destructor(101))) static void report(void) {
    static char line[32 + 5 * MOST_MUTANTS] = "\nstonemill-reached";
    if (stonemill_chosen) return;
    size_t length = strlen(line);
    for (int mutant = 0; mutant < count; mutant++) {
        if (!stonemill_on[mutant]) length += (size_t)snprintf(line + length, 6, " %d", mutant);
    }
    line[length++] = '\n';
    fwrite(line, 1, length, stderr);
    fflush(stderr);
}

#ifdef __cplusplus
}
#endif
