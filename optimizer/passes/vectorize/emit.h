/* What emit.c and emit_memory.c share. */
#ifndef ASSAY_PASSES_VECTORIZE_EMIT_H
#define ASSAY_PASSES_VECTORIZE_EMIT_H

#include "optimizer/passes/loop/expand.h"
#include "optimizer/passes/vectorize/plan.h"

/* What stands for one node in the main loop. Each form is made when it is first needed. */
typedef struct Made {
    Value vector;
    Value *lanes;
    Value phi;     /* of a reduction or recurrence */
    Value records; /* of the lowest member of a group of loads */
} Made;

typedef struct Emitter {
    const VectorPlan *plan;
    Func *f;
    uint32_t width;
    MainLoop main_loop;
    Expander setup; /* at the end of the main loop's preheader */
    Builder at;
    Made *made;   /* by position */
    IdMap splats; /* by an outside value and a lane type */
    IdMap masks;  /* by Block; none for a block that always runs */
    Value spare_slot;
    Value last_store; /* values with higher ids were made after every store */
} Emitter;

Type emitter_vector_type(const Emitter *e, Type lane);
Value emitter_vector(Emitter *e, Value v, Type lane);
Value emitter_lane(Emitter *e, Value v, uint32_t lane);
/* The progression `x` in the round's first iteration. */
Value emitter_first(Emitter *e, const Induction *x);

static inline Value emitter_mask(const Emitter *e, Value v)
{
    return idmap_get(&e->masks, value_block(e->f, v));
}

void emit_access(Emitter *e, const MemoryAccess *access);

#endif
