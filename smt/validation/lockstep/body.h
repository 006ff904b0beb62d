/* One side of a pair in normal form, and what can be read off it. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_BODY_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_BODY_H

#include "optimizer/analysis/loops.h"
#include "optimizer/ir/inst.h"
#include "smt/semantics/objects.h"

typedef struct Body {
    Func *f; /* in a copy of its module, to which segments are added */
    const Dominators *dom;
    const Loops *loops;
    Arena *arena;
    uint32_t value_count; /* in normal form; constants may be added later */
    bool has_undef_arguments;
    bool is_flat; /* the target is machine code, all of whose values are integers */
    /* The source erases types there, so the target's tags tell nothing apart: see note_retyping. */
    bool retypes_locals;
    bool retypes_anything;

    /* Worked out on demand. */
    struct FactCache *facts;       /* for guesses alone */
    struct PointerUses **pointers; /* by Value */
    const bool **clobbered;        /* by Value, then by Block */
    const bool *after_free;        /* by Block */
    const bool *may_be_undef;      /* by Value */
} Body;

/* normalize.c */

/* The target keeps its meaning exactly. The source may become more defined. */
void bodies_normalize(const Func *const *functions, bool is_step, bool is_flat, Body *bodies,
                      Arena *arena);
void body_free(Body *body);

/* Deletes the phis, locals and pure values that cannot trap and that nothing needs. */
void remove_unused(Func *f, Arena *arena);

/* It has no effect, and its result follows from its operands but for a float's open choices. */
bool is_pure(const Func *f, Value v);
/* It is pure and makes no such choice, so computing it again gives the same. */
bool is_repeatable(const Func *f, Value v);

/* It stands for an object of the whole function, and is in no segment. */
static inline bool is_local(const Func *f, Value v)
{
    return value_op(f, v) == OP_ALLOCA && alloca_is_static(f, v);
}

/* `v` is computed on every path to `b`, in another block. */
static inline bool precedes_block(const Body *body, Value v, Block b)
{
    return !value_is_inst(body->f, v) ||
           (value_block(body->f, v) != b && dom_dominates(body->dom, value_block(body->f, v), b));
}

/* `v` has a value when `b` starts. Its phis count as before that. */
static inline bool is_available(const Body *body, Value v, Block b)
{
    const Func *f = body->f;
    if (!value_is_inst(f, v) || is_local(f, v))
        return true;
    Block home = value_block(f, v);
    return home == b ? value_op(f, v) == OP_PHI : dom_dominates(body->dom, home, b);
}

/* What an argument or a loaded pointer points to is taken not to hold undef. */
bool may_be_undef(Body *body, Value v);

/* inlining.c */

/* `is_step`: the target was made from the source in place, so they number their values alike. */
void inline_like_target(Func *source, const Func *target, bool is_step, Arena *arena);

/* aliasing.c */

/* Of the function with that name, or with "" through a pointer. */
uint32_t count_calls(const Func *f, const char *name);

/* What becomes of a local or a parameter. */
typedef struct PointerUses {
    bool is_confined; /* only accessed, through getelementptr alone, or lent to calls */
    bool starts_dead;
    /* By Block, when it starts. */
    const bool *may_be_used;
    const bool *may_be_alive;
    const bool *may_be_dead;
} PointerUses;

/* The target may have dropped a write that let the source use one address under two tags. */
void note_retyping(Body *bodies);
/* What the tag of a load or store says of its bytes holds for as long as they are unchanged. */
bool tag_still_holds(const Body *body, Value access);
const PointerUses *pointer_uses(Body *body, Value pointer);
/* `access` is a load or store that dominates `b`. When `b` starts, its bytes are still as it left
 * them. */
bool access_is_intact(Body *body, Value access, Block b);
/* `v` comes after `access`, or before it in the same iteration of every loop. */
bool may_write_to(Body *body, Value v, Value access);
/* Some object may have been freed since the function began. */
bool may_follow_free(Body *body, Block b);

#endif
