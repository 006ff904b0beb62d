/* Guesses which instructions and blocks of the two sides are the same. Nothing rests on it. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_ALIGNMENT_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_ALIGNMENT_H

#include "smt/validation/lockstep/body.h"

/* A value as it comes out when loads and calls give hashes of their operands. Rewrites of
 * arithmetic and moves of code leave it alone. */
typedef struct Fingerprint {
    uint64_t coarse; /* all phis of a kind are alike */
    uint64_t fine;   /* each has a hash of its operands' coarse ones */
} Fingerprint;

typedef struct Alignment {
    Fingerprint *prints[SIDE_COUNT]; /* by Value */
    Value *values[SIDE_COUNT];       /* by anchor: its match on the other side, or NO_VALUE */
    Block *blocks[SIDE_COUNT];       /* by Block: likewise */
} Alignment;

/* An instruction that has a place of its own in the order of things. */
static inline bool is_anchor(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return value_is_inst(f, v) && !is_repeatable(f, v) && op != OP_PHI && op != OP_JUMP;
}

/* fingerprints.c */

/* Equal for anchors that could be the same. */
uint64_t anchor_kind(const Func *f, Value v);
Fingerprint *fingerprints(const Body *body, Arena *arena);
/* The coarse print of `v` if that of `input` were a little greater. */
uint64_t nudged_print(const Func *f, const Fingerprint *prints, Value v, Value input);

/* block_order.c */

/* A reverse postorder. */
IdList blocks_in_test_order(const Body *body, const Fingerprint *prints);

/* alignment.c */

/* `by_layout`: the lines of each side give the order of its blocks. */
Alignment align_bodies(const Body *bodies, bool by_layout, Arena *arena);

#endif
