/* What a cutpoint may say besides its bindings. All of it is guessed here, assumed by the segment
 * that starts there, and shown by each that leads there. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_INVARIANTS_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_INVARIANTS_H

#include "smt/validation/lockstep/alignment.h"

/* The target's value refines the source's. If it is a wider integer, it refines the source's
 * extended. Machine code's value is first converted to the source's type. */
typedef struct Binding {
    Value values[SIDE_COUNT];
} Binding;

/* For a binding to a wider integer: OP_SEXT or OP_ZEXT. Otherwise OP_DELETED. */
Op binding_extension(const Body *bodies, Binding binding);

/* Such a target is an extension even where the source's value is poison, which spares the solver
 * much arithmetic. */
bool binding_is_exact(const Body *bodies, Binding binding);

/* Machine code keeps only as many low bits of the source's value, and the rest may be anything.
 * Otherwise 0, and any bits that it lacks are zero. */
uint32_t binding_partial_bits(const Body *bodies, Binding binding);

/* A phi of the target stands in this relation to `bound`, unless whatever is bound to it is poison.
 */
typedef struct Limit {
    Predicate predicate;
    Value bound; /* a constant, or a value from before the phi's block */
} Limit;

enum { MAX_LIMITS = 4 };

typedef struct Limits {
    Limit items[MAX_LIMITS]; /* the likeliest first */
    uint32_t count;
    bool were_guessed;
} Limits;

Limits guess_limits(Body *bodies, const Alignment *alignment, Binding binding);

/* A value of the target is the very one that a load from `base` plus `offset` would give. */
typedef struct HeldValue {
    Value value;
    Value base;
    int64_t offset;
    uint64_t align;
} HeldValue;

/* The base is computed first, so the value may be defined by it. */
bool held_value_is_ordered(const Body *target, HeldValue held);
/* From where it was loaded or stored. The result is zeroed if there is no such place. */
HeldValue guess_held_value(const Body *target, Value v);

#endif
