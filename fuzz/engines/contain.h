/* Runs code that may crash or never return, in this process, and carries on afterwards.
 *
 * Calls may nest. Only one thread of a process may use this. What the interrupted code had
 * allocated is lost, so a process that meets many crashes should be replaced now and then. */
#ifndef ASSAY_ENGINES_CONTAIN_H
#define ASSAY_ENGINES_CONTAIN_H

#include <stdbool.h>
#include <stdint.h>

/* With which the process ends if memory runs out outside any call. It is no fault of the program.
 */
enum { EXIT_OUT_OF_MEMORY = 2 };

typedef struct Crash {
    bool timed_out;
    bool out_of_memory;
    int signal;        /* 0 after a timeout or an internal_error */
    uintptr_t pc;      /* where a signal arrived */
    uintptr_t address; /* of a bad access */
    char message[256]; /* internal_error's, or the signal's name */
} Crash;

typedef struct Containment {
    double seconds; /* of CPU time; 0 for no limit */
    /* Generated code. A timeout waits until the PC is here or in this program's own code, because
     * the C library cannot be left halfway. */
    uintptr_t code;
    uintptr_t code_size;
} Containment;

/* Takes the signals over from whoever has them now. contain() does so at its first call; call this
 * again where someone else may have set handlers since, as test frameworks and fuzzers do. */
void contain_claim_signals(void);

/* True if `body` returned. Costs no system call. */
bool contain(Containment limits, void (*body)(void *), void *argument, Crash *crash);

/* How many calls have ended in a crash or a timeout in this process, and before it was forked. */
uint64_t contain_crash_count(void);

#endif
