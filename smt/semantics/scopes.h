/* The alias scopes that an access is in, and those that it stays out of.
 *
 * A scope holds for one call of its function; if it is declared in a loop, for one iteration. The
 * `noalias` parameters of a source's function that is seen through are scopes as well, as they
 * become when it is inlined. */
#ifndef ASSAY_SMT_SEMANTICS_SCOPES_H
#define ASSAY_SMT_SEMANTICS_SCOPES_H

#include "smt/semantics/run.h"

typedef struct ScopeInstance {
    uint64_t scope;
    uint64_t domain;
    uint32_t iteration; /* a visit of its loop; 0 if it has none, or the access is outside that */
    bool is_vague;      /* the access is outside the loop, and belongs to no one iteration */
    Scope span;         /* the loop under induction that it starts afresh in */
} ScopeInstance;

typedef struct Membership {
    VEC(ScopeInstance) inside;
    VEC(ScopeInstance) outside;
    uint64_t digest; /* 0 if both are empty */
} Membership;

/* Of instruction `v`, and of the calls that `frame` is seen through. */
Membership membership_of(SymbolicRun *run, const Frame *frame, Value v);

typedef struct Exclusion {
    bool holds;
    bool is_certain; /* for the very iterations that the two accesses are in */
    Scope span;      /* it holds across the iterations of any loop within this one */
} Exclusion;

/* Whether the two accesses must not overlap if one writes. */
Exclusion memberships_exclude(const Membership *a, const Membership *b);

#endif
