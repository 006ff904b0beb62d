/* Running with the implementation's choices under control, which is how refinement is decided. */
#ifndef ASSAY_INTERP_PLAN_H
#define ASSAY_INTERP_PLAN_H

#include "reference-interp/machine/interp.h"

/* Which way a run errs where undef makes its set of behaviours too large to hold. */
typedef enum Stance {
    /* Its undef bits and poison cover all that could happen, and perhaps more. */
    STANCE_SOURCE,
    /* All that it shows can really happen: undef is chosen wherever a mask would be inexact. */
    STANCE_TARGET,
    /* As a source, but choices are left open as undef bits, so one run covers them all. If control
     * or an address depends on one, the run ends as undefined and says nothing. */
    STANCE_OPEN,
} Stance;

/* How the choices after the script are made. */
typedef enum Fill {
    FILL_PLAIN,
    FILL_VALUE,
    FILL_RANDOM,
    FILL_HINTS, /* at random among RunInput.hints and a few edge values */
} Fill;

enum { LAYOUT_NATURAL, LAYOUT_TIGHT, LAYOUT_PAGES };

typedef struct RunPlan {
    Stance stance;
    uint32_t input_layout;
    uint32_t global_layout;
    uint32_t local_layout;
    /* To ptrtoint, a stack or heap object seems to lie where a dead one did. */
    bool reuses_addresses;
    const uint64_t *script; /* the first choices */
    uint32_t script_length;
    Fill fill;
    uint64_t fill_value;    /* or the seed */
    bool exact_library;     /* sin and its like give just what the host's do */
    uint64_t failing_guard; /* the guard (from 1, as they pass) that fails anyway, or 0 */
    /* Unknown functions do again what they did in this run, whatever attributes they have here. */
    const Outcome *leader;
} RunPlan;

enum { MAX_RECORDED_CHOICES = 16 };

/* What the latest run chose. */
typedef struct ChoiceLog {
    uint64_t count;
    uint64_t masks[MAX_RECORDED_CHOICES]; /* a choice is any subset of its mask */
    uint64_t values[MAX_RECORDED_CHOICES];
    bool incomplete;      /* there were possibilities that no script reaches */
    bool beyond_nans;     /* something was chosen other than the bits of a NaN */
    bool approximated;    /* undef bits went through an operation that blurs them */
    bool mixed;           /* undef bits from two values met in one operation */
    bool exposed;         /* an address became an integer */
    bool strayed;         /* and it lay in an object other than its pointer's */
    bool ordered_objects; /* it asked which of two objects lies first */
    uint64_t guards_passed;
} ChoiceLog;

RunPlan plan_for(const RunInput *input, Stance stance);
void interp_run_plan(Interp *interp, SymbolId entry, const RunInput *input, const RunPlan *plan,
                     Outcome *outcome);
const ChoiceLog *interp_choices(const Interp *interp);

/* The address may be that of a stack or heap object, which differs from run to run. */
bool address_is_local(const Module *m, uint64_t address);
/* It may be that of any object that a layout placed. */
bool address_is_placed(const Module *m, uint64_t address);

#endif
