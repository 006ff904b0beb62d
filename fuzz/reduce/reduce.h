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
    /* Of an outside back end's wrong code: its disassembly, and a C program that shows it. */
    Text code;
    Text driver;
} Blame;

typedef struct Reduction {
    Module *module;
    Failure failure;   /* as `module` shows it; FAILURE_NONE under a script */
    Compiler compiler; /* the oracle's, with as few passes as will do; zero under a script */
    Blame blame;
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
    void *user;
    const volatile sig_atomic_t *stop; /* if set, ends the work early once it is not zero */
} ReduceOptions;

typedef enum ReduceEnd { REDUCED, REDUCE_NO_FAILURE, REDUCE_FLAKY } ReduceEnd;

/* Looks for a way in which the unit fails: by `recorded` (which may be NULL), at each level, under
 * stress and by proof. Otherwise returns false, and `obstacle` says what kept it from being
 * compared. */
bool reduce_find_failure(Oracle *oracle, Unit unit, const Failure *recorded, Failure *found,
                         Text *obstacle);

/* `failure` is NULL under a script. `reduction` must be freed whatever the result. */
ReduceEnd reduce(const Module *m, const Failure *failure, const ReduceOptions *options,
                 Reduction *reduction);
void reduction_free(Reduction *reduction);

/* One file that stands alone: the module under comments that say how to see the failure, and a
 * line from which `assay diff` replays it. `script` is NULL unless the reduction had one. */
void reduction_print(Text *out, const Reduction *reduction, const char *script);
/* Equal for failures that are likely to have one cause, and safe as a file's name. */
void reduction_signature(Text *out, const Reduction *reduction);

#endif
