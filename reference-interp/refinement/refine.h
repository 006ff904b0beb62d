/* Refinement on concrete inputs: does the source allow what the target did?
 *
 * A target is convicted only when no choice of the source (freeze, undef, a NaN's bits, fast-math,
 * addresses) allows its outcome. Where that cannot be settled, the verdict is inconclusive. */
#ifndef ASSAY_INTERP_REFINEMENT_REFINE_H
#define ASSAY_INTERP_REFINEMENT_REFINE_H

#include "reference-interp/machine/interp.h"

typedef enum RunVerdict {
    RUN_AGREE,
    RUN_MISMATCH,
    RUN_SOURCE_UNDEFINED, /* anything is allowed, so nothing was compared */
    RUN_INCONCLUSIVE,
    RUN_UNSUPPORTED,
} RunVerdict;

typedef enum Difference {
    DIFFERENCE_NONE,
    DIFFERENCE_VALUE,     /* in the result, the exit code or memory */
    DIFFERENCE_POISON,    /* poison or undef where the source has neither */
    DIFFERENCE_UNDEFINED, /* undefined behaviour, or a crash */
    DIFFERENCE_EFFECTS,   /* output, calls or side exits */
    DIFFERENCE_END,       /* one returns where the other exits, aborts or never stops */
} Difference;

typedef struct RefineOptions {
    /* The target is known to use neither what the run did not check nor another maths library,
     * as with our own compiler. Otherwise a difference that they could explain is inconclusive. */
    bool own_target;
    /* The target may leave through any guard that the source passes, with that guard's snapshot. */
    bool early_exits;
    /* The source only computes on integers and uses each result once, so refine_replay can try all
     * values of its undef instead of estimating them. */
    bool enumerates_undef;
    bool takes_first_choices; /* an interpreted target runs once, whatever it leaves open */
} RefineOptions;

/* A zeroed Comparison is ready, and one can serve any number of calls. Its outcomes are valid
 * while the Interps and the input are. */
typedef struct Comparison {
    RunVerdict verdict;
    Difference difference;
    Text detail; /* one line: what differs, or why there is no verdict */
    Outcome source;
    Outcome target;
    Outcome scratch;
    uint32_t target_attempt; /* which choices the target made: see refine_rerun_target */
} Comparison;

void comparison_free(Comparison *comparison);
/* "agree", "mismatch", "inconclusive" or "unsupported" */
const char *run_verdict_text(RunVerdict verdict);
/* For people: the input, both outcomes and the difference, on several lines. */
void comparison_describe(Text *out, const Comparison *comparison, const RunInput *input,
                         const Func *source);

/* No layout has a machine's own addresses, whose every bit a program may read from memory. The
 * result borrows from `input`. */
RunInput input_at_addresses_of(const RunInput *input, const Outcome *machine, Arena *arena);

typedef struct Subject {
    Interp *interp;
    SymbolId entry;
} Subject;

/* Runs both on one input, such as a solver's model, and tries several of the target's choices.
 * The two may share an Interp. */
RunVerdict refine_replay(Subject source, Subject target, const RunInput *input,
                         RefineOptions options, Comparison *comparison);

/* Runs `target`, which may be another Interp of the same module, as it ran in `comparison`. */
void refine_rerun_target(Subject target, const RunInput *input, const Comparison *comparison,
                         Outcome *outcome);

/* For many targets on one input: interp_run the source into `comparison->source` once, then call
 * either of these for each. The first runs an interpreted target; the second judges an outcome
 * that a machine engine filled in. Both run the source again only if the outcomes differ. */
RunVerdict refine_target(Subject source, Subject target, const RunInput *input,
                         RefineOptions options, Comparison *comparison);
RunVerdict refine_outcome(Subject source, const Outcome *target, const RunInput *input,
                          RefineOptions options, Comparison *comparison);

/* Zero gives each limit its default. */
typedef struct SearchOptions {
    RefineOptions refine;
    uint64_t seed;
    uint64_t inputs; /* at most this many */
    uint64_t steps;  /* instructions over all runs, beyond the first input's */
    bool undef_arguments;
} SearchOptions;

/* A zeroed Search is ready, and one can serve any number of calls. */
typedef struct Search {
    uint64_t counts[RUN_UNSUPPORTED + 1]; /* of inputs, by verdict */
    /* The counterexample; failing that, an input that explains the lack of a verdict. */
    RunInput input;
    Comparison comparison;
} Search;

/* Looks for a counterexample among generated inputs. Otherwise gives RUN_AGREE if any input was
 * compared, and else the reason that none was. */
RunVerdict refine_search(Subject source, Subject target, SearchOptions options, Search *search);
void search_free(Search *search);

#endif
