/* The `; RUN:` lines of a test written for LLVM's lit. */
#ifndef ASSAY_HOST_RUN_LINES_H
#define ASSAY_HOST_RUN_LINES_H

#include "host/words.h"

typedef VEC(Words) RunLines;

/* The options of each distinct `opt` command that is run on the test itself, less those for input,
 * output and debugging. A command that needs other files, or is expected to fail, is left out.
 * Nothing else of a line is ever run. */
RunLines run_lines_for_opt(Arena *arena, const char *test);

#endif
