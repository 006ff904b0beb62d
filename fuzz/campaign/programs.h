/* What a campaign tests in each run. It depends on the seed, the run's number and its theme, and on
 * nothing that happened in other runs, so jobs and shards can take runs in any order. */
#ifndef ASSAY_CAMPAIGN_PROGRAMS_H
#define ASSAY_CAMPAIGN_PROGRAMS_H

#include "fuzz/campaign/seeds.h"
#include "fuzz/oracle/oracle.h"

/* What a run of consecutive programs share, so that a tool can take them as one batch. */
typedef struct Theme {
    Seeds seeds;       /* empty if the programs are generated */
    Compiler compiler; /* the campaign's, perhaps with other passes */
} Theme;

/* Whether themes choose the passes: if the command is opt and names none, or if it names only a
 * level and there are seeds. */
bool theme_draws_passes(const Compiler *compiler, bool has_seeds);
/* How many runs in a row share a theme. */
uint32_t theme_size(const Compiler *compiler);
/* `folder` may be empty. Depends on `key` alone. */
Theme theme_draw(uint64_t key, const SeedFolder *folder, bool seeds_only, const Compiler *compiler);
void theme_free(Theme *theme);

typedef struct Program {
    Module *module; /* the caller frees it */
    uint64_t seed;  /* of its configuration and its inputs */
    bool is_for_backend;
} Program;

/* `seeds` may be NULL. A compiler that takes batches gets more of the small idioms, and names that
 * no other run has, so that its programs can be joined into one module. */
Program program_make(uint64_t seed, uint64_t run, const Seeds *seeds, const Compiler *compiler);
/* For the guided drivers. `donor` may be NULL. */
Module *program_mutate(const Module *parent, const Module *donor, Random *random);
/* How hard to try it. */
CheckOptions program_check_options(const Program *program, const Compiler *compiler);

/* These two set the limits that suit generated programs. */
void program_limit_time(Compiler *compiler);
Oracle *program_oracle(const Compiler *compiler);
/* The level and the stress that `seed` selects. */
Configuration program_configuration(uint64_t seed);

#endif
