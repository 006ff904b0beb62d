/* What source and target share: the objects that pointers reach, and the names of the unknowns.
 *
 * An object is a number whose high bits say what kind it is. A pointer of unknown origin has zeros
 * there as far as its origin allows, so most questions of aliasing are settled as terms are made.
 * An object's address and size are unknown functions of that number. */
#ifndef ASSAY_SMT_SEMANTICS_OBJECTS_H
#define ASSAY_SMT_SEMANTICS_OBJECTS_H

#include "optimizer/ir/func.h"
#include "reference-interp/refinement/symbols.h"
#include "smt/semantics/lane.h"

typedef enum Side { SOURCE, TARGET, SIDE_COUNT } Side;

/* Numbers the loops that are proved by induction. Code outside them all has scope 0. */
typedef uint32_t Scope;

enum {
    OBJECT_BITS = 24,
    OBJECT_CONTAINED = 1 << 23, /* its address is never stored, exposed or captured */
    OBJECT_UNSHARED = 1 << 22,  /* a local that only one side has */
    OBJECT_STACK = 1 << 21,
    OBJECT_FRESH = 1 << 20, /* reached through a noalias parameter, or with OBJECT_HEAP allocated */
    OBJECT_HEAP = 1 << 19,
    OBJECT_LENT = OBJECT_HEAP, /* with OBJECT_STACK: contained, but some calls get its address */
    OBJECT_INDEX = OBJECT_HEAP - 1,
    NULL_OBJECT = 0,
    NO_PROVENANCE = (1 << OBJECT_BITS) - 1, /* of a byte that was stored as a number */

    /* How many low bits an unknown object may use. */
    EXISTING_OBJECT_BITS = 20,
    VISIBLE_OBJECT_BITS = 22,
    UNCONTAINED_OBJECT_BITS = 23,
};

/* The first part of the name of an unknown function or variable. */
typedef enum Unknown {
    UNKNOWN_BASE = 1,
    UNKNOWN_SIZE,
    UNKNOWN_READ_ONLY,
    UNKNOWN_ALIVE,
    UNKNOWN_OBJECT_AT,
    UNKNOWN_ENTRY_BYTE,
    UNKNOWN_CONSTANT_BYTE,
    UNKNOWN_CALL_BYTE,
    UNKNOWN_LOOP_BYTE,
    UNKNOWN_ARGUMENT,
    UNKNOWN_RESULT,
    UNKNOWN_RETURNS,
    UNKNOWN_THROWS,
    UNKNOWN_CATCHES,
    UNKNOWN_CALL_NAME,
    UNKNOWN_MISBEHAVES,
    UNKNOWN_CHOICE,
    UNKNOWN_SPOT,
    UNKNOWN_SLOT,
    UNKNOWN_VERSION,
    UNKNOWN_READ,
    UNKNOWN_ACCESSIBLE,
    UNKNOWN_SCAN,
    UNKNOWN_PRINTED,
    UNKNOWN_SEPARATE,
} Unknown;

enum { UNKNOWN_KIND_SHIFT = 56 };

static inline uint64_t unknown_name(Unknown kind, uint64_t detail)
{
    return (uint64_t)kind << UNKNOWN_KIND_SHIFT |
           (detail << (64 - UNKNOWN_KIND_SHIFT)) >> (64 - UNKNOWN_KIND_SHIFT);
}

/* 0 unless `x` applies one of the functions above. */
static inline Unknown unknown_kind(const Terms *t, Term x)
{
    return term_op(t, x) == T_APPLY ? (Unknown)(term_node(t, x).aux >> UNKNOWN_KIND_SHIFT) : 0;
}

typedef struct Object {
    uint32_t kind; /* the high bits */
    bool has_size;
    bool read_only;
    bool is_fixed;    /* a global that always holds its initializer */
    bool may_be_null; /* and then has no bytes */
    uint32_t address_space;
    uint64_t size; /* without `has_size`, the least that it may be */
    uint64_t align;
    const Symbol *symbol; /* of a global */
    Side side;            /* whose symbol that is */
} Object;

typedef struct World {
    Terms *t;
    const Func *functions[SIDE_COUNT];
    const Module *modules[SIDE_COUNT];
    VEC(Object) objects;
    IdMap globals;   /* by side and symbol */
    IdMap variables; /* by name */
    IdMap scopes;    /* of the variables that have one */
    SymbolComparer symbols;
    /* The target may write only bytes that the source writes, even if it restores them. */
    bool forbids_new_writes;
    bool is_flat;                           /* see flat.h */
    IdMap described;                        /* the object terms that `facts` cover */
    IdList facts;                           /* true in every run */
    uint32_t stored_object_bits;            /* of a pointer that memory or an integer may hold */
    bool models_library;                    /* see models.h */
    bool is_null_valid;                     /* in address space 0 too */
    bool may_use_address_zero;              /* some object may lie there */
    const char *trouble;                    /* why nothing can be proved, or NULL */
    const bool *is_never_undef;             /* by parameter, whatever its attributes say; or NULL */
    const struct OuterScopes *outer_scopes; /* or NULL */
    /* Or NO_SYMBOL. A call of it by the target must pass one scalar twice, even if that is poison.
     */
    SymbolId sameness_check;
    Arena arena;
} World;

void world_start(World *w, Terms *t, const Func *source, const Func *target);
void world_free(World *w);

/* A step of our own pipeline: two bodies for one symbol, with the same lines and mostly ids. */
static inline bool world_is_step(const World *w)
{
    return w->modules[SOURCE] == w->modules[TARGET] &&
           w->functions[SOURCE]->symbol == w->functions[TARGET]->symbol;
}

/* Keeps the first reason. */
void world_give_up(World *w, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same variable for the same name and width, so that formulas repeat between attempts. */
Term world_variable(World *w, uint64_t name, uint32_t width);
Term world_scoped_variable(World *w, Scope scope, uint64_t name, uint32_t width);

Term object_add(World *w, Object object);
Term object_of_symbol(World *w, Side side, SymbolId symbol);
/* NULL unless `object` is a constant that object_add gave. */
const Object *object_known(const World *w, Term object);
Term object_is(World *w, Term object, uint32_t kind_bit);
/* The object that an integer points into, as a pointer of that type. */
Term object_at(World *w, Type type, Term address);

/* It is that of a null pointer, which reaches nothing. */
Term object_is_null(World *w, Term object);
Term object_base(World *w, Term object);
Term object_size(World *w, Term object);
Term object_is_read_only(World *w, Term object);

Lane pointer_to(World *w, Term object);
Lane pointer_plus(Terms *t, Lane pointer, uint64_t offset);
Term offset_in_object(World *w, Lane pointer);
Term pointer_is_null(World *w, Lane pointer);
Term pointer_is_aligned(World *w, Lane pointer, uint64_t align);
/* The `size` bytes from it lie within its object. */
Term pointer_spans(World *w, Lane pointer, Term size);
/* `target` may stand for `source`. */
Term lane_refines(World *w, Lane source, Lane target);

/* A set of objects, as prefixes of their numbers. A zeroed one is empty. */
enum { MAX_PREFIXES = 64 };

typedef struct Prefix {
    uint32_t bits;
    uint32_t length;
} Prefix;

typedef struct Region {
    uint32_t count;
    Prefix prefixes[MAX_PREFIXES];
} Region;

extern const Region region_visible; /* to a call */
extern const Region region_lent;    /* visible only to a call that is handed it */
extern const Region region_lasting; /* past the function's return */
extern const Region region_shared;  /* by both sides */

/* These return whether the region grew. It may gain more than was asked. */
bool region_add(const Terms *t, Region *region, Term object);
bool region_add_all(Region *region, const Region *added);
bool region_covers(const Region *region, const Region *other);
Region region_common(const Region *a, const Region *b);
Term region_holds(Terms *t, const Region *region, Term object);

#endif
