/* Which of opt's passes and options are meant to keep a module's meaning, and so can be fuzzed. The
 * others instrument, lower, internalize or take the user's word for something. */
#ifndef ASSAY_COMPILERS_OPT_PASSES_H
#define ASSAY_COMPILERS_OPT_PASSES_H

#include "host/words.h"
#include "optimizer/support/random.h"

/* One to three passes, each in its adaptors. */
const char *opt_draw_pipeline(Arena *arena, Random *random);
bool opt_pipeline_keeps_meaning(Arena *arena, const char *pipeline);
/* It only sets a threshold, a processor or the like. */
bool opt_option_keeps_meaning(const char *word);

#endif
