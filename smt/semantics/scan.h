/* The search through memory that underlies the C library's string functions. */
#ifndef ASSAY_SMT_SEMANTICS_SCAN_H
#define ASSAY_SMT_SEMANTICS_SCAN_H

#include "smt/semantics/simulation.h"

/* A scan stops at the first position that any of its fields rules out. */
typedef struct Scan {
    Lane pointer;
    Lane other;  /* if it has an object: where the two differ */
    Term wanted; /* at this byte; or NO_TERM */
    Term limit;  /* after so many bytes; or NO_TERM */
    bool ends_at_nul;
    bool is_backward; /* from the last byte below the limit */
} Scan;

typedef struct ScanStop {
    Term passed; /* how many bytes came before it */
    Term at_limit;
    /* The rest means nothing at the limit. */
    Term is_outside;
    Term is_unspecified; /* a byte there is poison or undef */
    Term bytes[2];
} ScanStop;

/* Leaving the object is undefined behaviour. Unspecified bytes are the caller's to judge. */
ScanStop run_scan_leniently(SymbolicRun *run, Scan scan);
/* Those are undefined behaviour too. */
ScanStop run_scan(SymbolicRun *run, Scan scan);

/* Call before using a variable that depends on the state so far. Such a variable lies outside the
 * quantifier over the source's choices, so there must not have been any. */
void run_require_no_quantified_choice(SymbolicRun *run);

#endif
