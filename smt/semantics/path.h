/* The condition under which control gets somewhere, kept as the list of decisions on the way. Where
 * paths meet, only the decisions since they parted tell them apart, so a value depends on the
 * branches around it and not on all that came before. NULL is the path that is never taken. */
#ifndef ASSAY_SMT_SEMANTICS_PATH_H
#define ASSAY_SMT_SEMANTICS_PATH_H

#include "smt/terms/term.h"

typedef struct Path {
    const struct Path *parent;
    Term decision;
    Term taken; /* all the decisions together */
    uint32_t depth;
} Path;

extern const Path path_always;

/* Paths are interned by their condition, so the two sides share those that they have in common. */
typedef struct Paths {
    Terms *t;
    Arena *arena;
    IdMap index;
    VEC(const Path *) items;
} Paths;

const Path *path_if(Paths *all, const Path *path, Term decision);
/* The paths exclude each other. Sets `which[i]` to what tells path i from the others. */
const Path *path_join(Paths *all, const Path *const *paths, uint32_t count, Term *which);

/* `outer` is `path` or a part of it. Otherwise it may still be implied. */
static inline bool path_implies(const Path *path, const Path *outer)
{
    while (path && path->depth > outer->depth)
        path = path->parent;
    return path && path->taken == outer->taken;
}

static inline Term path_taken(const Path *path)
{
    return path ? path->taken : TERM_FALSE;
}

#endif
