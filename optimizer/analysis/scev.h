/* Scalar-evolution expressions (SCEVs): what a loop's start values, steps and trip count are made
 * of.
 *
 * A SCEV is a constant plus multiples of atoms, modulo its width of at most 64 bits. An atom is
 * a value of the function or an operation on SCEVs. A pointer SCEV has one pointer atom,
 * taken once. SCEVs are interned, so equal sums have equal ids, and they never touch the IR.
 *
 * A SCEV that would outgrow MAX_SCEV_SIZE is NO_SCEV, and so is anything made from
 * NO_SCEV. That bounds every recursion over one. */
#ifndef ASSAY_ANALYSIS_SCEV_H
#define ASSAY_ANALYSIS_SCEV_H

#include "optimizer/ir/constant.h"

typedef uint32_t Scev;
enum { NO_SCEV = 0, MAX_SCEV_SIZE = 64, MAX_ADDENDS = 8 };

typedef enum ScevKind { SCEV_SUM, SCEV_VALUE, SCEV_OPERATION } ScevKind;

typedef struct Addend {
    uint64_t factor;
    Scev atom;
} Addend;

typedef struct ScevNode {
    ScevKind kind;
    Type type;
    uint32_t size;  /* nodes, counted as a tree */
    uint32_t shape; /* a hash that is equal for SCEVs that differ by a constant */
    bool may_trap;  /* it divides by something that may be 0 or -1 */
    Value value;
    Op op; /* has no flags */
    Predicate predicate;
    Scev operands[3];
    uint64_t constant;
    uint32_t addend_count;
    const Addend *addends; /* by ascending atom */
} ScevNode;

typedef struct Scevs {
    const Func *f;
    Arena *arena;
    VEC(const ScevNode *) nodes;
    IdMap index;
} Scevs;

void scevs_init(Scevs *pool, const Func *f, Arena *arena);

static inline const ScevNode *scev_node(const Scevs *pool, Scev x)
{
    return pool->nodes.items[x];
}

static inline Type scev_type(const Scevs *pool, Scev x)
{
    return scev_node(pool, x)->type;
}

static inline bool type_has_scevs(Type t)
{
    return type_is_word(t) || t == TYPE_PTR;
}

/* The type of a difference between two values of type `t`. */
static inline Type type_of_offsets(Type t)
{
    return t == TYPE_PTR ? TYPE_I64 : t;
}

Scev scev_constant(Scevs *pool, Type t, uint64_t bits);
/* A constant, or `v` as an atom. */
Scev scev_value(Scevs *pool, Value v);
Scev scev_add(Scevs *pool, Scev x, Scev y);
Scev scev_add_constant(Scevs *pool, Scev x, uint64_t bits);
/* The difference of two pointers is an i64. */
Scev scev_subtract(Scevs *pool, Scev x, Scev y);
Scev scev_scale(Scevs *pool, Scev x, uint64_t factor);
/* Arithmetic, bitwise, shift, minimum and maximum operations; NO_SCEV for any other. */
Scev scev_binary(Scevs *pool, Op op, Scev x, Scev y);
/* Truncates or extends. A pointer becomes its address first. */
Scev scev_resize(Scevs *pool, Type to, Scev x, bool is_signed);
Scev scev_compare(Scevs *pool, Predicate predicate, Scev x, Scev y);
Scev scev_select(Scevs *pool, Scev condition, Scev if_true, Scev if_false);

/* `bits` is sign-extended. */
bool scev_is_constant(const Scevs *pool, Scev x, int64_t *bits);
bool scev_is_zero(const Scevs *pool, Scev x);
/* The constant part of `x`, sign-extended. */
int64_t scev_offset(const Scevs *pool, Scev x);
/* True if `to` is `from` plus a constant, which is then stored, sign-extended. */
bool scev_distance(const Scevs *pool, Scev from, Scev to, int64_t *distance);
bool scev_mentions(const Scevs *pool, Scev x, Scev atom);
/* It takes a division that no shift can do. */
bool scev_is_costly(const Scevs *pool, Scev x);
/* It is a multiple of `power`, a power of two, whatever its atoms are. */
bool scev_is_multiple(const Scevs *pool, Scev x, uint64_t power);
/* The pointer atom of a pointer SCEV. */
Scev scev_base(const Scevs *pool, Scev x);

/* Gives an atom's value; false if it has none. */
typedef bool ScevLookup(void *context, Value v, uint64_t *bits);
/* False if an atom has no value, or an operation would trap or give poison. */
bool scev_evaluate(const Scevs *pool, Scev x, ScevLookup *lookup, void *context, uint64_t *bits);

#endif
