/* What a campaign tests in each run. It depends on the seed, the run's number and the corpus, and
 * on nothing that happened in other runs, so jobs and shards can take runs in any order. */
#ifndef ASSAY_CAMPAIGN_PROGRAMS_H
#define ASSAY_CAMPAIGN_PROGRAMS_H

#include "fuzz/oracle/oracle.h"

typedef VEC(Module *) Corpus;

/* Every .ll file in the folder that reads, prints and is small enough to run often. Fails if none
 * is. */
bool corpus_load(Corpus *corpus, const char *folder, Diagnostic *error);
void corpus_free(Corpus *corpus);

typedef struct Program {
    Module *module; /* the caller frees it */
    uint64_t seed;  /* of its configuration and its inputs */
} Program;

/* `corpus` may be NULL. A compiler that takes batches gets more of the small idioms, and names that
 * no other run has, so that its programs can be joined into one module. */
Program program_make(uint64_t seed, uint64_t run, const Corpus *corpus, const Compiler *compiler);

/* These two set the limits that suit generated programs. */
void program_limit_time(Compiler *compiler);
Oracle *program_oracle(const Compiler *compiler);
/* The level and the stress that `seed` selects. */
Configuration program_configuration(uint64_t seed);

#endif
