/* Reads what LLVM prints under -print-changed, -print-after-all and their kin, piece by piece, and
 * holds one dump at a time. Whatever else the log has is passed over. */
#ifndef ASSAY_CLI_STEPS_DUMPS_H
#define ASSAY_CLI_STEPS_DUMPS_H

#include "optimizer/support/text.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Dump {
    Text text;
    /* What made it from the dump before. If that one was followed by passes that printed nothing
     * usable, these come first, joined by "+". Empty where a pipeline starts. */
    Text pass;
    bool is_module;          /* else it has only the functions that the pass ran on */
    bool is_interprocedural; /* the pass ran on the module, or on a part of the call graph */
    bool is_output; /* of the pipeline that the dump before was of, whatever it calls the module */
} Dump;

typedef enum DumpState { DUMP_NONE, DUMP_AT_TOP_LEVEL, DUMP_IN_FUNCTION } DumpState;

/* Stands for a pass, in the step to what the compiler finally wrote. */
#define OUTPUT_STEP "(output)"

/* Set the first three fields and zero the rest. Either function may be NULL. */
typedef struct DumpReader {
    void (*take)(void *user, const Dump *dump);
    void (*announce)(void *user, const char *line); /* for each line about a pass */
    void *user;
    Dump dump;
    DumpState state;
    Text line;       /* that the last piece left unfinished */
    Text unprinted;  /* the passes since the last dump whose changes it lacks, each with a "+" */
    Text messages;   /* the first lines that belong to no dump */
    uint64_t passes; /* that have been announced, whether or not they changed anything */
} DumpReader;

void dumps_feed(DumpReader *reader, const char *bytes, size_t length);
/* Hands over the last dump. */
void dumps_end(DumpReader *reader);
void dumps_free(DumpReader *reader);

/* Whether the pass only runs others. */
bool dumps_is_pass_manager(const char *name);

/* Whether a file that starts with `text` is such a log. */
bool dumps_occur_in(const Text *text);

#endif
