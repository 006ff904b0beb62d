/* What a campaign has compared, wasted and reached. */
#ifndef ASSAY_CAMPAIGN_TALLY_H
#define ASSAY_CAMPAIGN_TALLY_H

#include "fuzz/oracle/oracle.h"

/* Nothing but counts, so that it can lie in memory shared between processes. */
typedef struct Tally {
    uint64_t programs;
    uint64_t compared; /* programs that ended in agreement or in a failure */
    uint64_t failures; /* before duplicates are grouped */
    uint64_t instructions;
    uint64_t proofs_tried;
    uint64_t proofs;
    uint64_t wasted[WASTE_COUNT];  /* programs */
    uint64_t runs[ENGINE_COUNT];   /* that agreed */
    uint64_t operations[OP_COUNT]; /* in the programs that were compared */
    PipelineCounters pipeline;
} Tally;

void tally_program(Tally *tally, const Module *m, const CheckReport *report);
void tally_add(Tally *sum, const Tally *other);

typedef enum Reach { REACH_PASSES, REACH_RULES, REACH_OPERATIONS, REACH_COUNT } Reach;

const char *reach_name(Reach reach);
uint32_t tally_reached(const Tally *tally, Reach reach);

/* Counts are stored by name, so they outlive changes to the passes and rules. */
json_t *tally_to_json(const Tally *tally);
void tally_from_json(Tally *tally, const json_t *object);
/* The names of what was never reached. Passes and rules are listed for our own compiler alone. */
json_t *tally_unreached_json(const Tally *tally, bool own_compiler);
/* For people, on several lines. */
void tally_describe(Text *out, const Tally *tally);
void tally_describe_unreached(Text *out, const Tally *tally, bool own_compiler);

#endif
