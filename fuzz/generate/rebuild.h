/* Copies of a function under other types, for the mutator and the reducer. A copy need not verify.
 */
#ifndef ASSAY_GENERATE_REBUILD_H
#define ASSAY_GENERATE_REBUILD_H

#include "optimizer/ir/clone.h"

/* Gives the function of `from` this signature and an empty body to be rebuilt into. It loses the
 * attributes of its parameters and result, apart from those of the parameters whose old indices
 * `kept` lists first. */
CloneMap rebuild_with_signature(const Func *from, Type result, IdList parameters, IdList kept,
                                Arena *arena);
/* Copies, then makes the copy the function's body. */
void rebuild_finish(CloneMap *rebuild);

typedef struct Retyping {
    Type from; /* an integer type, or TYPE_VOID when lanes are cut */
    Type to;
    uint32_t lanes;
    uint32_t kept_lanes;
    uint32_t first_lane;
} Retyping;

Type retyped(const Retyping *change, Module *m, Type t);
/* A number near an end of its range, or near the width, stays near it. */
WideInt retyped_bits(const Retyping *change, WideInt bits);
/* Replaces `f`, which is freed. */
void retype_function(const Func *f, Retyping change, Arena *arena);

#endif
