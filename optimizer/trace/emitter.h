/* The state shared by the files that turn a trace into IR, through the public builder. */
#ifndef ASSAY_TRACE_EMITTER_H
#define ASSAY_TRACE_EMITTER_H

#include "optimizer/trace/steps.h"

/* A dynamic value in registers. */
typedef struct Unboxed {
    AssayTypes types; /* those still possible; with only one, `type` is a constant */
    AssayValue type;
    AssayValue payload; /* as payload_type(types) */
    /* Of a packed array, once checked. */
    AssayTypes shape;
    AssayValue length;
    AssayValue elements;
} Unboxed;

typedef struct Emitter {
    const AssayTrace *trace;
    AssayBuilder *b;
    Arena arena;
    AssayValue frame;
    AssayValue host;
    AssayValue operands; /* the slow call's */
    Unboxed *values;     /* by step */
    AssayTraced *held;   /* by slot: its value, where the frame may have an older one */
    uint32_t position;
    IdList snapshot;
} Emitter;

AssayValue emit_word(Emitter *e, uint64_t bits);
AssayType payload_type(AssayTypes types);
Unboxed unboxed_as(Emitter *e, AssayTypes type, AssayValue payload);
AssayValue unboxed_payload(Emitter *e, const Unboxed *x, AssayType as);
/* A condition, which is a constant if the types that are still possible decide it. */
AssayValue unboxed_is(Emitter *e, const Unboxed *x, AssayTypes types);
/* Of the AssayDynamic at base + offset, which has one of `types`. */
Unboxed unboxed_load(Emitter *e, AssayValue base, int32_t offset, AssayTypes types);
void unboxed_store(Emitter *e, AssayValue base, int32_t offset, const Unboxed *x);

/* These leave through the current position's snapshot. */
void emit_guard(Emitter *e, AssayValue condition);
void emit_exit(Emitter *e);
void emit_type_check(Emitter *e, Unboxed *x, AssayTypes types);
/* An operand, with its assumed type checked. */
Unboxed *emit_operand(Emitter *e, const Step *step, uint32_t index);

Unboxed emit_slow_call(Emitter *e, const Step *step);
Unboxed emit_arithmetic(Emitter *e, const Step *step);
/* Ends the path: onto sides[true] wherever the compare holds, and otherwise onto sides[false]. */
void emit_compare_paths(Emitter *e, const Step *step, AssayPaths sides[2]);
Unboxed emit_compare(Emitter *e, const Step *step);

#endif
