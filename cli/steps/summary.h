/* What the verdicts of a run add up to: by pass, by the cause of doubt, and for whole functions. */
#ifndef ASSAY_CLI_STEPS_SUMMARY_H
#define ASSAY_CLI_STEPS_SUMMARY_H

#include "cli/proof_queue.h"

typedef struct VerdictCounts {
    const char *name;
    uint32_t order; /* of its first appearance */
    uint32_t total;
    uint32_t counts[PROOF_VERDICT_COUNT];
    double seconds;
} VerdictCounts;

typedef struct CountTable {
    VEC(VerdictCounts) rows;
    IdMap index;
} CountTable;

/* A zeroed one is empty. */
typedef struct Summary {
    Arena arena;
    CountTable passes;
    CountTable causes;
    VerdictCounts steps;
    VerdictCounts functions; /* that were changed */
    VerdictCounts files;     /* that could not be followed to the end */
    uint32_t unchanged;
} Summary;

/* Returns the place of its pass among `passes`, if it has one. */
uint32_t summary_add(Summary *summary, const json_t *record);
void summary_print_tables(Text *out, const Summary *summary);
void summary_print_totals(Text *out, const Summary *summary);
void summary_free(Summary *summary);

#endif
