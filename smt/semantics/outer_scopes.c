#include "smt/semantics/outer_scopes.h"

bool scope_is_outer(const OuterScopes *outer, const Metadata *scope)
{
    return scope_domain(scope) && !idmap_get(&outer->inner_domains, scope_domain(scope)->id);
}

static bool lists(const Metadata *list, uint32_t id)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        if (metadata_node(list, i) && metadata_node(list, i)->id == id)
            return true;
    return false;
}

static uint32_t partner_of(const OuterScopes *outer, const Metadata *node)
{
    return node ? idmap_get(outer->partners, node->id) : 0;
}

static bool lists_partner(const OuterScopes *outer, const Metadata *list, const Metadata *scope)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        if (partner_of(outer, metadata_node(list, i)) == scope->id)
            return true;
    return false;
}

/* The source is in some scopes of the domain, and in none that the target is not in. */
static bool is_within(const OuterScopes *outer, const Metadata *source, const Metadata *target,
                      const Metadata *domain)
{
    bool has_some = false;
    for (uint32_t i = 0; source && i < source->count; i++) {
        const Metadata *scope = metadata_node(source, i);
        if (partner_of(outer, scope_domain(scope)) != domain->id)
            continue;
        if (!lists(target, partner_of(outer, scope)))
            return false;
        has_some = true;
    }
    return has_some;
}

bool outer_scopes_cover(const OuterScopes *outer, AliasMetadata source, AliasMetadata target)
{
    for (uint32_t i = 0; target.noalias && i < target.noalias->count; i++) {
        const Metadata *scope = metadata_node(target.noalias, i);
        if (scope_is_outer(outer, scope) && !lists_partner(outer, source.noalias, scope))
            return false;
    }
    for (uint32_t i = 0; target.scopes && i < target.scopes->count; i++) {
        const Metadata *scope = metadata_node(target.scopes, i);
        if (scope_is_outer(outer, scope) &&
            !is_within(outer, source.scopes, target.scopes, scope_domain(scope)))
            return false;
    }
    return true;
}
