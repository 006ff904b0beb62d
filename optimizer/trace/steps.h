/* A recorded trace: one iteration as a straight list of steps, in SSA form. A step's index names
 * its value. record.c makes the steps, infer.c adds what is known of them, and emit.c builds IR. */
#ifndef ASSAY_TRACE_STEPS_H
#define ASSAY_TRACE_STEPS_H

#include "optimizer/support/diagnostic.h"
#include "optimizer/support/memory.h"
#include "optimizer/trace/types.h"

#define TRACE_FUNCTION "trace"
#define SLOW_CALL_SYMBOL "assay_slow_call"

typedef enum StepKind {
    STEP_POSITION, /* `number` is the position */
    STEP_READ,     /* of slot `number`, before any write: a phi, an invariant, or aliased */
    STEP_WRITE,    /* value, to slot `number` */
    STEP_CONSTANT,
    STEP_BINARY, /* x, y; `number` is the operation */
    STEP_CALL,   /* operands...; `number` is the operation */
    STEP_EXPECT, /* condition; `number` is the truth */
    STEP_LENGTH, /* array; in these three `number` is the shape */
    STEP_LOAD,   /* array, index */
    STEP_STORE,  /* array, index, value */
} StepKind;

/* What is assumed of a value in one respect: its type, or its shape as an array. */
typedef struct Assumption {
    AssayTypes expected; /* 0 for none */
    bool checked;        /* some step of the iteration needs it, and so checks it */
    CheckPlace place;    /* of a STEP_READ */
} Assumption;

typedef struct Step {
    StepKind kind;
    uint32_t number;
    AssayEffect effect;
    AssayDynamic constant;
    uint32_t operand_count;
    AssayTraced operands[ASSAY_MAX_OPERANDS];
    uint32_t use_count;
    bool copied; /* another reference to it is made */
    Assumption type;
    Assumption shape;
    AssayTypes facts; /* where it is defined */
} Step;

typedef struct TraceSlot {
    AssayTypes promised;
    bool aliased;
    bool written;
    AssayTraced first; /* its STEP_READ, unless it is aliased or written first */
    AssayTraced last;  /* what it holds so far, or 0 if only the frame knows */
} TraceSlot;

struct AssayTrace {
    AssaySlowCall slow_call;
    uint32_t slot_count;
    TraceSlot *slots;
    IdList used_slots;
    VEC(Step) steps;   /* step 0 is the position of the loop's start */
    bool after_effect; /* resuming at the last position would repeat an effect */
    bool mutates;      /* some call may change any array */
    Diagnostic error;
};

static inline Step *trace_step(const AssayTrace *trace, AssayTraced value)
{
    return &trace->steps.items[value];
}

static inline bool slot_has_phi(const TraceSlot *slot)
{
    return slot->first && slot->written;
}

void trace_infer(AssayTrace *trace);
void trace_emit(const AssayTrace *trace, AssayModule *module);

/* A snapshot is the address of the slots, then these three words for each slot to be written. */
enum { SNAPSHOT_SLOT, SNAPSHOT_TYPE, SNAPSHOT_BITS, SNAPSHOT_STRIDE };
uint64_t trace_side_exit(uint32_t position, const uint64_t *snapshot, uint32_t count);

#endif
