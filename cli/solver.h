/* The options that choose the solver, which every command that proves has. */
#ifndef ASSAY_CLI_SOLVER_H
#define ASSAY_CLI_SOLVER_H

#include "smt/solving/options.h"

typedef struct SolverSettings {
    int choice; /* 1 for Z3 alone */
    const char *dump_folder;
} SolverSettings;

/* clang-format off */
#define SOLVER_OPTIONS(base) \
    {"solver", OPTION_CHOICE, (base) + offsetof(SolverSettings, choice), "default|z3", \
     "z3 decides with Z3 alone, and with our simplifier off"}, \
    {"dump-smt", OPTION_STRING, (base) + offsetof(SolverSettings, dump_folder), "DIR", \
     "write each query there as SMT-LIB, with its answer"}
/* clang-format on */

/* Creates the folder for queries. False if it cannot, which it reports. */
bool solver_settings_start(const SolverSettings *settings);

static inline SolverOptions solver_options(const SolverSettings *settings)
{
    return (SolverOptions){.z3_alone = settings->choice == 1, .dump_folder = settings->dump_folder};
}

#endif
