/* What the user may choose about the way that formulas are decided. */
#ifndef ASSAY_SMT_SOLVING_OPTIONS_H
#define ASSAY_SMT_SOLVING_OPTIONS_H

#include <stdbool.h>

/* A zeroed one asks for the defaults. */
typedef struct SolverOptions {
    bool z3_alone;           /* no term simplifier and no SAT solver */
    bool without_z3;         /* what the SAT solver cannot decide is unknown */
    const char *dump_folder; /* gets each query as SMT-LIB, if it is not NULL */
} SolverOptions;

/* The last of these that had a part in a proof. */
typedef enum Decider { DECIDER_TERMS, DECIDER_CADICAL, DECIDER_Z3 } Decider;

#endif
