/* Alias scopes that reach beyond a segment. The proof of a segment sees only pairs of accesses
 * within it. For the other pairs, each access of the target must be made by the source too, with
 * lists of scopes that exclude at least as much. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_SCOPES_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_SCOPES_H

#include "smt/semantics/outer_scopes.h"
#include "smt/validation/lockstep/segment.h"

/* Pairs the scopes of the two sides one to one. Any such pairing is sound. */
void pair_scopes(Lockstep *lockstep, Arena *arena);

/* NULL if the target has no scope. */
const OuterScopes *outer_scopes_of(const Segment *s);

/* `v` renews a scope each time round a loop, so the other side must do so too. The result names the
 * scope, and is 0 for any other instruction. */
uint32_t renewed_scope(const Segment *s, Side side, Value v);
/* The segment renews one that is in use when it starts, which its proof would not notice. */
bool renews_open_scope(const Segment *s);

#endif
