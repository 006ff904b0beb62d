/* tracevm's platform on a Machine, so that its traces also run in the emulators. */
#ifndef ASSAY_TESTS_UNIT_TRACE_SCRIPTS_PLATFORM_H
#define ASSAY_TESTS_UNIT_TRACE_SCRIPTS_PLATFORM_H

#include "examples/tracevm/tracevm.h"
#include "fuzz/engines/machine.h"

enum { MOST_STATEMENTS = 256 };

/* What Vm.platform points to. */
typedef struct Platform {
    Engine engine;
    Machine *machine;
    char *heap; /* in the machine's memory */
    size_t heap_used;
    Object *traces[MOST_STATEMENTS];
    const Object *loaded;
    uint64_t compiled;
    uint64_t entered;
    Diagnostic problem; /* why a trace could not be compiled or did not return */
} Platform;

void platform_open(Platform *platform, Engine engine);

#endif
