/* The register allocator's own state. allocate.c describes the method. */
#ifndef ASSAY_BACKEND_ALLOCATE_ALLOCATOR_H
#define ASSAY_BACKEND_ALLOCATE_ALLOCATOR_H

#include "optimizer/backend/allocate/liveness.h"
#include "optimizer/backend/allocate/parallel_move.h"
#include "optimizer/support/random.h"

/* Values that phis join and that are never live together. They share a spill slot, and do best
 * in one register. Most webs have one member; a web is named by one of its members. */
typedef struct VregState {
    Vreg web;
    Vreg leader;         /* the web whose register this value would like */
    uint32_t range;      /* the first of its ranges that has not ended */
    uint32_t next_use;   /* an index in Liveness.uses; may lag behind */
    uint32_t held_until; /* the end of the last loop that expects it in a register throughout */
    uint32_t web_range;  /* of a web with several members: its first WebRange that has not ended */
    float calls_crossed; /* their total frequency */
    float spill_cost;    /* the total frequency of the stores that it has needed */
    Register reg;        /* now, or NO_REGISTER */
    Register last_reg;
    Register web_reg;   /* of a web: where its members should go */
    Register web_fixed; /* of a web: where some instruction needs one of them */
    bool web_crosses_calls;
    bool web_in_loop; /* `web_reg` is a loop phi's */
    bool spilled_at_def;
} VregState;

typedef struct WebRange {
    Span points;
    uint32_t next; /* 0 at the end */
} WebRange;

/* What is in the registers at one end of a block. */
typedef struct Snapshot {
    RegisterSet occupied;
    RegisterSet dirty;
    Vreg *held; /* one for each occupied register */
} Snapshot;

/* An instruction that names particular registers. */
typedef struct FixedSite {
    uint32_t inst;
    RegisterSet registers;
} FixedSite;

enum { INTEGER_CLASS, VECTOR_CLASS, CLASS_COUNT };

/* What a loop's frequent paths need for values that it defines itself. */
typedef struct LoopDemand {
    int32_t registers[CLASS_COUNT];
    int32_t across_calls[CLASS_COUNT];
    float calls;       /* their total frequency */
    RegisterSet fixed; /* named by its instructions other than calls */
} LoopDemand;

typedef struct Allocator {
    MirFunc *mir;
    const Target *target;
    Arena *arena;
    Liveness live;
    VregState *vregs;
    VEC(WebRange) web_ranges;
    VEC(FixedSite) fixed_sites;
    LoopDemand *demands;
    RegisterSet allocatable;
    RegisterSet favoured; /* all of those, but under stress */
    bool stress;
    Random random;

    /* The walk. A live value that is in no register is in its slot, or is a constant. */
    uint32_t block;
    uint32_t inst;
    uint32_t next_fixed_site;
    RegisterSet occupied;
    RegisterSet dirty;   /* their values are not in their slots */
    RegisterSet touched; /* ever */
    Vreg held[REGISTER_COUNT];
    Vreg claimant[REGISTER_COUNT]; /* a web that will want the register again */
    float *loop_weights;           /* by Vreg; zero between loop headers */

    bool spills;       /* some value has needed a store */
    Snapshot *entries; /* but for plain blocks */
    Snapshot *exits;
    ParallelMove parallel;
    MoveList moves; /* until slots are assigned, slot n is that of web n */
} Allocator;

/* survey.c: fixed sites, calls crossed, hints and loop demands. */
void survey_function(Allocator *a);
/* webs.c */
void build_webs(Allocator *a);

/* choose.c */
/* The best of `free`, which is not empty, for `v`; `near` is a further hint or NO_REGISTER. */
Register choose_register(Allocator *a, Vreg v, RegisterSet free, Register near);
/* How little it would cost to be without `v` in a register from here on. */
float eviction_merit(Allocator *a, Vreg v);
/* The register of `candidates`, all occupied, whose value is needed least. */
Register choose_victim(Allocator *a, RegisterSet candidates);
/* The callee-saved registers that would keep `v`, less any not worth saving for its sake. */
RegisterSet worthwhile_shelter(const Allocator *a, Vreg v);

/* block_entry.c: decides what is in the registers as the current block starts. */
void enter_block(Allocator *a);
/* resolve.c: edge moves, the placing of stores, and slots. */
Allocation *finish_allocation(Allocator *a);
/* slots.c: replaces webs by slots in every move, and fills `slots` and `slot_count`. */
void assign_slots(Allocator *a, Allocation *allocation);

static inline RegisterSet class_registers(const Allocator *a, Vreg v)
{
    return vreg_kind(a->mir, v) == VREG_INTEGER ? INTEGER_REGISTERS : ~INTEGER_REGISTERS;
}

static inline uint32_t vreg_class(const Allocator *a, Vreg v)
{
    return vreg_kind(a->mir, v) == VREG_INTEGER ? INTEGER_CLASS : VECTOR_CLASS;
}

/* The registers in which `v` outlives a call. */
static inline RegisterSet shelter(const Allocator *a, Vreg v)
{
    const Convention *convention = &a->target->convention;
    RegisterSet lost = vreg_kind(a->mir, v) == VREG_VECTOR ? convention->half_saved : 0;
    return convention->callee_saved & ~lost & class_registers(a, v);
}

/* Those that can be written without the prologue having to save one more. */
static inline RegisterSet costless_registers(const Allocator *a)
{
    return a->allocatable & (a->touched | ~a->target->convention.callee_saved);
}

/* A block with one predecessor and no phi starts exactly as that one ended. */
static inline bool is_plain_block(const MirFunc *mir, uint32_t block)
{
    Span preds = mir->blocks.items[block].preds;
    return preds.end - preds.start == 1 && !phi_count(mir, block);
}

static inline bool set_has(RegisterSet set, Register r)
{
    return r < REGISTER_COUNT && (set >> r & 1);
}

static inline float current_frequency(const Allocator *a)
{
    return a->mir->blocks.items[a->block].frequency;
}

/* Where `v` is when it is in no register. */
static inline Location home_location(const Allocator *a, Vreg v)
{
    return vreg_is_constant(a->mir, v) ? CONSTANT_LOCATION : FIRST_SLOT + a->vregs[v].web;
}

static inline Location current_location(const Allocator *a, Vreg v)
{
    return a->vregs[v].reg != NO_REGISTER ? a->vregs[v].reg : home_location(a, v);
}

static inline Move move_of(const Allocator *a, Vreg v, Location to, Location from)
{
    return (Move){to, from, v, a->inst, NO_VREG, vreg_size(a->mir, v)};
}

/* The index in Liveness.uses of the first use at or after `inst`, which never goes back. */
static inline uint32_t advance_uses(Allocator *a, Vreg v, uint32_t inst)
{
    uint32_t u = a->vregs[v].next_use, end = a->live.of[v].uses.end;
    while (u < end && a->live.uses[u] < inst)
        u++;
    return a->vregs[v].next_use = u;
}

/* `point` never goes back. A constant is worth keeping while its loop or its block has a use. */
static inline bool is_live_at(Allocator *a, Vreg v, uint32_t point)
{
    VregState *state = &a->vregs[v];
    if (vreg_is_constant(a->mir, v)) {
        uint32_t u = advance_uses(a, v, (point + 1) / 2);
        return point / 2 < state->held_until ||
               (u < a->live.of[v].uses.end &&
                a->live.uses[u] < a->mir->blocks.items[a->block].insts.end);
    }
    for (; state->range < a->live.of[v].ranges.end; state->range++)
        if (point < a->live.ranges.items[state->range].end)
            return point >= a->live.ranges.items[state->range].start;
    return false;
}

static inline void occupy(Allocator *a, Register r, Vreg v, bool dirty)
{
    a->held[r] = v;
    a->vregs[v].reg = a->vregs[v].last_reg = r;
    a->occupied |= REGISTER_BIT(r);
    a->touched |= REGISTER_BIT(r);
    a->dirty |= dirty ? REGISTER_BIT(r) : 0;
}

static inline void release(Allocator *a, uint64_t r)
{
    a->vregs[a->held[r]].reg = NO_REGISTER;
    a->occupied &= ~REGISTER_BIT(r);
    a->dirty &= ~REGISTER_BIT(r);
}

/* Gives a new value its register. The first member of a web to get one sets it for the rest. */
static inline void define(Allocator *a, Register r, Vreg v)
{
    occupy(a, r, v, true);
    Vreg web = a->vregs[v].web;
    if (a->vregs[web].web_range && a->vregs[web].web_reg == NO_REGISTER) {
        a->vregs[web].web_reg = r;
        a->claimant[r] = web;
    }
}

#endif
