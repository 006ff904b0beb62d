/* Shrinks a module that makes a compiler fail, and finds the part of the compiler that is at fault.
 *
 * The result depends on nothing but the input and the compiler, whatever the number of jobs. */
#ifndef ASSAY_REDUCE_REDUCE_H
#define ASSAY_REDUCE_REDUCE_H

#include "fuzz/oracle/oracle.h"

#include <signal.h>

typedef struct Blame {
    Text text;       /* for people: "pass simplify, rule add_add" */
    Text cause;      /* the same as a word that is safe in a file's name */
    bool is_precise; /* failures with this cause can be taken for one fault, whatever their shape */
    bool is_general; /* it treats similar operations alike, unlike a peephole pass or a selector */
    bool is_whole_tool; /* no part of it could be singled out */
    uint64_t step;      /* of our own optimizer, from 1; or 0 */
    /* Of an outside back end's wrong code: its disassembly, and a C program that shows it. */
    Text code;
    Text driver;
} Blame;

void blame_free(Blame *blame);

typedef struct Reduction {
    Module *module;
    Failure failure;   /* as `module` shows it; FAILURE_NONE under a script */
    Compiler compiler; /* the oracle's, with as few passes as will do; zero under a script */
    Blame blame;
    /* One line, and the same as a file's name. Failures with one cause are likely to have the same,
     * whatever the seed, the path or the version of the tool: see cause.c. */
    Text cause;
    Text signature;
    Dialect dialect;        /* the newest that a script accepts */
    Text refusal;           /* how a script turned the input down */
    uint32_t original_size; /* in instructions */
    uint32_t size;
    uint64_t tests;
    bool interrupted;
    bool flaky; /* the result did not fail when it was tried once more */
} Reduction;

typedef struct ReduceOptions {
    /* One of these two decides whether a candidate still fails. */
    Oracle *oracle;
    const char *script; /* a shell command that is given the path of a file */
    uint32_t jobs;
    /* If set, called whenever the result has become smaller. */
    void (*progress)(void *user, const Reduction *reduction, const char *step);
    /* If set, called once the result is small, with its blame and cause. True ends the work. */
    bool (*is_enough)(void *user, const Reduction *reduction);
    void *user;
    const volatile sig_atomic_t *stop; /* if set, ends the work early once it is not zero */
    /* If not 0, a hang is shrunk no longer than this: each step of it takes a whole timeout. */
    double hang_seconds;
    /* The result must also fail under the oracle's whole command, whose other passes may hide the
     * fault in a smaller module. */
    bool keeps_command;
} ReduceOptions;

typedef enum ReduceEnd { REDUCED, REDUCE_NO_FAILURE, REDUCE_FLAKY } ReduceEnd;

/* Looks for a way in which the unit fails: by `recorded`, at each level, under stress and by proof;
 * and if @main cannot be compared, in each other function. With `entry` it looks at that function
 * alone. Either may be NULL. If it returns false, `obstacle` says what could not be compared. */
bool reduce_find_failure(Oracle *oracle, Unit unit, const Failure *recorded, const char *entry,
                         Failure *found, Text *obstacle);

/* Does the oracle's compiler show a failure that was seen under the commands `earlier`? It is tried
 * with their passes, and then as it is. If so, `seen` and `narrowed` are set, unless they are NULL,
 * and the latter must be closed. */
bool reduce_replay(Oracle *oracle, const Module *m, const Failure *failure,
                   CompilerCommands earlier, Failure *seen, Compiler *narrowed);

/* `failure` is NULL under a script. `reduction` must be freed whatever the result. */
ReduceEnd reduce(const Module *m, const Failure *failure, const ReduceOptions *options,
                 Reduction *reduction);
void reduction_free(Reduction *reduction);

/* One file that stands alone: the module under comments that say how to see the failure, and a
 * line from which `assay diff` replays it. `script` is NULL unless the reduction had one. */
void reduction_print(Text *out, const Reduction *reduction, const char *script);

/* What the comments of such a file say. Each string is "" if they do not. */
typedef struct ReductionComments {
    const char *failure;
    const char *blame;
    const char *cause;
    CompilerCommands commands;
} ReductionComments;

ReductionComments reduction_read_comments(Arena *arena, const char *source);

#endif
