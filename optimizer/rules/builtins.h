/* The rewrites that rules cannot state, because they need memory, any number of operands, the
 * lanes of a vector or the shape of the graph. They are written in C, so they are tested and
 * validated but not proved. */
#ifndef ASSAY_RULES_BUILTINS_H
#define ASSAY_RULES_BUILTINS_H

#include "optimizer/rules/match.h"

#define BUILTINS(X) \
    X(FOLD_CONSTANTS, "fold_constants") \
    X(POISON_OPERAND, "poison_operand") \
    X(KNOWN_VALUE, "known_value") \
    X(UNDEMANDED_BITS, "undemanded_bits") \
    X(EXACT_RECIPROCAL, "exact_reciprocal") \
    X(TRANSPARENT, "transparent") \
    X(FREEZE_DEFINED, "freeze_defined") \
    X(CHECK_PASSES, "check_passes") \
    X(BRANCH_NEGATED, "branch_negated") \
    X(CHECKED_ARITHMETIC, "checked_arithmetic") \
    X(FIELD_INSERTED, "field_inserted") \
    X(LANE_INSERTED, "lane_inserted") \
    X(LANES_ALIKE, "lanes_alike") \
    X(LOAD_CONSTANT, "load_constant") \
    X(ADDRESS_STEPS, "address_steps") \
    X(ADDRESSES_DIFFER, "addresses_differ") \
    X(PHI_DEAD_EDGE, "phi_dead_edge") \
    X(PHI_CYCLE, "phi_cycle")

typedef enum Builtin {
#define BUILTIN_ID(id, name) BUILTIN_##id,
    BUILTINS(BUILTIN_ID)
#undef BUILTIN_ID
        BUILTIN_COUNT
} Builtin;

const char *builtin_name(Builtin builtin);

static inline bool builtin_allowed(const Match *m, Builtin builtin)
{
    return match_allowed(m, compiled_rule_count + builtin);
}

/* Each returns what replaces `v`, or `v` if it was edited in place, or NO_VALUE. */
Value rewrite_builtin(Match *m, Value v);
Value rewrite_address(Match *m, Value v);
Value rewrite_address_compare(Match *m, Value v);
Value rewrite_constant_load(Match *m, Value v);
Value rewrite_undemanded(Match *m, Value v);
Value rewrite_phi_graph(Match *m, Value v);

/* No edge that may be taken enters the reachable block `b`, other than from below it. */
bool block_is_cut_off(const Match *m, Block b);

#endif
