/* A compiler under test: an optimizer, a back end, or one after the other. Each of the two stages
 * is libassay's or a user's shell command, and the harness reaches either through a table of
 * functions. To add an implementation, write such a table and choose it in compiler_open. */
#ifndef ASSAY_COMPILERS_COMPILER_H
#define ASSAY_COMPILERS_COMPILER_H

#include "fuzz/compilers/tool.h"
#include "fuzz/engines/execute.h"
#include "optimizer/passes/pipeline.h"
#include "reference-interp/machine/interp.h"

#include <jansson.h>

typedef struct Build Build;
typedef struct Compiler Compiler;

typedef enum Stage { STAGE_OPTIMIZER, STAGE_BACKEND, COMPILER_STAGES } Stage;

/* For the tables that higher layers keep by implementation, such as the reducer's. */
typedef enum Implementation {
    OWN_OPTIMIZER,
    OWN_BACKEND,
    OUTSIDE_OPTIMIZER,
    OUTSIDE_BACKEND,
    IMPLEMENTATION_COUNT
} Implementation;

typedef struct Optimizer {
    Implementation implementation;
    bool (*open)(Compiler *compiler, Diagnostic *error); /* or NULL */
    /* Sets the build's `optimized`, `failure` or `refusal`; none if it is to do nothing. */
    void (*optimize)(Build *build);
} Optimizer;

typedef struct Backend {
    Implementation implementation;
    bool (*open)(Compiler *compiler, Diagnostic *error); /* lists the compiler's engines */
    /* Called any number of times. With NULL it sets the build's `failure` or `refusal`, or the
     * engine's obstacle, unless the code is for another engine's target. What it makes goes in
     * `backend_state`. */
    const Object *(*compile)(Build *build, Engine engine);
    /* Sets `module`, `entry` and `callable`. Returns NULL, or why the function cannot be run. */
    const char *(*find_entry)(Build *build, const char *name, Execution *execution);
    /* Gives `part` the code of the batch that it was compiled in; `batch` is freed first. NULL if
     * the back end takes no batches. */
    void (*share)(Build *batch, Build *part);
    void (*release)(Build *build);
} Backend;

extern const Optimizer own_optimizer, outside_optimizer;
extern const Backend own_backend, outside_backend;

/* Gives an open optimizer another command, unless that refuses a plain module. */
bool outside_optimizer_try(Tool *tool, const char *command);

/* What the harness may count on. */
typedef struct CompilerTraits {
    bool configurable;   /* a Configuration chooses its level and stress */
    bool starts_process; /* for each build, so a module is worth more inputs, and batches pay */
    /* It uses nothing that the interpreter does not model, and limits.h bounds its code's runs. */
    bool predictable;
    bool uses_induction; /* our induction analysis, which is then under test too */
} CompilerTraits;

/* The user's shell commands, or NULL. With neither, it is our own compiler. */
typedef struct CompilerCommands {
    const char *stages[COMPILER_STAGES];
} CompilerCommands;

struct Compiler {
    const Optimizer *optimizer;  /* or NULL */
    const Backend *backend;      /* or NULL */
    Tool tools[COMPILER_STAGES]; /* without a command, unless the stage is an outside one */
    CompilerTraits traits;
    /* The oldest version of LLVM among the tools, and so the meaning to judge by; 0 without any. */
    Dialect dialect;
    Engine engines[ENGINE_COUNT]; /* that run the back end's code, emulators first */
    uint32_t engine_count;
    Architecture architecture;  /* that an outside back end compiles for */
    bool follows_triple;        /* unless a module names the other */
    double seconds;             /* past which our own stages hang; see compiler_limit_time */
    PipelineCounters *counters; /* for our optimizer to add to, or NULL */
};

/* Probes the commands. After a failure there is nothing to close. */
bool compiler_open(Compiler *compiler, CompilerCommands commands, Diagnostic *error);
/* libassay. It holds nothing, so it need not be closed. */
Compiler compiler_own(void);
/* One whose commands and limits can change apart from the original's. Close it too. */
Compiler compiler_copy(const Compiler *compiler);
void compiler_close(Compiler *compiler);

static inline bool compiler_has_outside_backend(const Compiler *compiler)
{
    return compiler->backend == &outside_backend;
}

/* Our optimizer makes little use of alias metadata: see excuse_broken_tags. */
static inline InterpOptions compiler_interp_options(const Compiler *compiler, const Module *source)
{
    return (InterpOptions){.checks_aliasing =
                               source->has_alias_metadata && !compiler->traits.predictable,
                           .llvm_version = compiler->dialect};
}

bool compiler_has_engine(const Compiler *compiler, Engine engine);
/* As they are run. They last until a command changes. */
CompilerCommands compiler_commands(const Compiler *compiler);
/* One line: what its last stage says to --version, or else which IR it reads. */
void compiler_version(const Compiler *compiler, Text *out);
/* Lowers the time after which a stage is said to hang. */
void compiler_limit_time(Compiler *compiler, double own_seconds, double tool_seconds);
/* The target that an outside back end will compile `m` for; ARCH_UNSTATED without one. */
Architecture compiler_target(const Compiler *compiler, const Module *m);
/* The text that the compiler is given for `m`. llc overrides a module's data layout without a word,
 * so under an outside back end the text states the target's. */
void compiler_print(const Compiler *compiler, Text *out, const Module *m);

/* A recent instcombine aborts where one round is not enough, which is only a missed optimization.
 * This edits a command of opt so that it does not. */
void command_forgive_missed_fixpoints(Text *command, Dialect dialect);

/* "optimizer" or "backend": the stage's option, and its key in JSON. */
const char *stage_name(Stage stage);
bool commands_are_given(CompilerCommands commands);
bool commands_are_equal(CompilerCommands a, CompilerCommands b);
/* Appends " --optimizer CMD" and so on, quoted for a shell. */
void commands_print_options(Text *out, CompilerCommands commands);
/* Each command's key is `prefix` and the stage's name. The strings that are read are `object`'s. */
void commands_to_json(json_t *object, const char *prefix, CompilerCommands commands);
CompilerCommands commands_from_json(const json_t *object, const char *prefix);

#endif
