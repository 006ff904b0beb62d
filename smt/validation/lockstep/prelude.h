/* How an outlined segment comes by its inputs.
 *
 * It starts from the target's state. The source's is no more defined, so it loses no behaviour that
 * matters by starting there too. Values that follow from others are computed again, which keeps
 * what is known about them. The rest are parameters. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_PRELUDE_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_PRELUDE_H

#include "smt/validation/lockstep/segment.h"

typedef enum InputKind {
    INPUT_PARAMETER,
    INPUT_BOUND,        /* the source's value is the target's `other` */
    INPUT_LIMITED,      /* the same, and that is within its limits */
    INPUT_HELD,         /* see HeldValue */
    INPUT_REPEATED,     /* the instruction runs again; a load or store finds its bytes unchanged */
    INPUT_FRESH_LOCAL,  /* that holds nothing yet, and to which nothing points */
    INPUT_FILLED_LOCAL, /* that holds anything, and to which nothing points */
    INPUT_EQUAL,        /* a test on the way here has shown that the value is `other` */
    INPUT_UNEQUAL,
} InputKind;

typedef struct PreludeStep {
    InputKind kind;
    Side side;
    Value value;
    Value other;
    bool is_shared; /* the target's step is part of the source's prelude too */
} PreludeStep;

typedef struct Prelude {
    VEC(PreludeStep) steps;      /* each after those that it uses */
    IdMap positions[SIDE_COUNT]; /* by Value, plus one */
    /* The target uses a value about which the source's segment knows nothing. */
    bool is_hopeless;
} Prelude;

/* Binds what it needs at the segment's start. With `with_facts`, it also has what the code before
 * the segment shows about the inputs and about memory. */
Prelude prelude_plan(Segment *s, bool with_facts);

/* NULL if it has none. */
static inline const PreludeStep *prelude_step_of(const Prelude *prelude, Side side, Value v)
{
    uint32_t position = idmap_get(&prelude->positions[side], v);
    return position ? &prelude->steps.items[position - 1] : NULL;
}

static inline bool prelude_step_is_parameter(const Prelude *prelude, Side side, Value v)
{
    const PreludeStep *step = prelude_step_of(prelude, side, v);
    return step && step->kind == INPUT_PARAMETER;
}

#endif
