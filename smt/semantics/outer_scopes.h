/* For a pair of functions that is part of a larger pair: the alias scopes that the rest of it uses
 * too. */
#ifndef ASSAY_SMT_SEMANTICS_OUTER_SCOPES_H
#define ASSAY_SMT_SEMANTICS_OUTER_SCOPES_H

#include "optimizer/ir/alias_metadata.h"

typedef struct OuterScopes {
    const IdMap *partners; /* by the id of a scope or domain of the source: that of the target's */
    IdMap inner_domains;   /* the ids of the target's that nothing else uses */
} OuterScopes;

bool scope_is_outer(const OuterScopes *outer, const Metadata *target_scope);
/* As far as those scopes go, an access with the source's lists is excluded by all that exclude one
 * with the target's. It is true of any source if the target lists none of them. */
bool outer_scopes_cover(const OuterScopes *outer, AliasMetadata source, AliasMetadata target);

#endif
