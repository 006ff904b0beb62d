/* Turns SCEVs into instructions, none of which has a flag. */
#ifndef ASSAY_PASSES_LOOP_EXPAND_H
#define ASSAY_PASSES_LOOP_EXPAND_H

#include "optimizer/analysis/scev.h"
#include "optimizer/ir/builder.h"

/* A SCEV can use an atom where the loop would not have, as start + 0 * step does, or more
 * often. Freezing the atoms keeps that from adding poison or splitting an undef. */
typedef enum Freezing {
    FREEZE_NOTHING, /* the program uses each atom in the same way */
    FREEZE_UNDEF,   /* a poison atom already makes the program undefined */
    FREEZE_POISON,  /* and undef too */
} Freezing;

typedef struct Expander {
    const Scevs *pool;
    Builder at;
    IdMap made;
} Expander;

Expander expander_new(const Scevs *pool, Builder at);
/* It exists, and computing it cannot trap. */
bool scev_can_expand(const Scevs *pool, Scev x);
Value expand(Expander *expander, Scev x, Freezing freezing);

/* `x`, an integer or a pointer, plus `offset`. */
Value build_offset(Builder *at, Value x, Value offset);
Value build_constant_offset(Builder *at, Value x, uint64_t offset);
/* Either may be NO_VALUE, which stands for true. */
Value build_both(Builder *at, Value x, Value y);

#endif
