/* Symbolic integers and addresses: what a loop's start values, steps and trip count are made of.
 *
 * A formula is a constant plus multiples of atoms, modulo its width of at most 64 bits. An atom is
 * a value of the function or an operation on formulas. A pointer formula has one pointer atom,
 * taken once. Formulas are interned, so equal sums have equal ids, and they never touch the IR.
 *
 * A formula that would outgrow MAX_FORMULA_SIZE is NO_FORMULA, and so is anything made from
 * NO_FORMULA. That bounds every recursion over one. */
#ifndef ASSAY_ANALYSIS_FORMULA_H
#define ASSAY_ANALYSIS_FORMULA_H

#include "optimizer/ir/constant.h"

typedef uint32_t Formula;
enum { NO_FORMULA = 0, MAX_FORMULA_SIZE = 64, MAX_ADDENDS = 8 };

typedef enum FormulaKind { FORMULA_SUM, FORMULA_VALUE, FORMULA_OPERATION } FormulaKind;

typedef struct Addend {
    uint64_t factor;
    Formula atom;
} Addend;

typedef struct FormulaNode {
    FormulaKind kind;
    Type type;
    uint32_t size;  /* nodes, counted as a tree */
    uint32_t shape; /* a hash that is equal for formulas that differ by a constant */
    bool may_trap;  /* it divides by something that may be 0 or -1 */
    Value value;
    Op op; /* has no flags */
    Predicate predicate;
    Formula operands[3];
    uint64_t constant;
    uint32_t addend_count;
    const Addend *addends; /* by ascending atom */
} FormulaNode;

typedef struct Formulas {
    const Func *f;
    Arena *arena;
    VEC(const FormulaNode *) nodes;
    IdMap index;
} Formulas;

void formulas_init(Formulas *pool, const Func *f, Arena *arena);

static inline const FormulaNode *formula_node(const Formulas *pool, Formula x)
{
    return pool->nodes.items[x];
}

static inline Type formula_type(const Formulas *pool, Formula x)
{
    return formula_node(pool, x)->type;
}

static inline bool type_has_formulas(Type t)
{
    return type_is_word(t) || t == TYPE_PTR;
}

/* The type of a difference between two values of type `t`. */
static inline Type type_of_offsets(Type t)
{
    return t == TYPE_PTR ? TYPE_I64 : t;
}

Formula formula_constant(Formulas *pool, Type t, uint64_t bits);
/* A constant, or `v` as an atom. */
Formula formula_value(Formulas *pool, Value v);
Formula formula_add(Formulas *pool, Formula x, Formula y);
Formula formula_add_constant(Formulas *pool, Formula x, uint64_t bits);
/* The difference of two pointers is an i64. */
Formula formula_subtract(Formulas *pool, Formula x, Formula y);
Formula formula_scale(Formulas *pool, Formula x, uint64_t factor);
/* Arithmetic, bitwise, shift, minimum and maximum operations; NO_FORMULA for any other. */
Formula formula_binary(Formulas *pool, Op op, Formula x, Formula y);
/* Truncates or extends. A pointer becomes its address first. */
Formula formula_resize(Formulas *pool, Type to, Formula x, bool is_signed);
Formula formula_compare(Formulas *pool, Predicate predicate, Formula x, Formula y);
Formula formula_select(Formulas *pool, Formula condition, Formula if_true, Formula if_false);

/* `bits` is sign-extended. */
bool formula_is_constant(const Formulas *pool, Formula x, int64_t *bits);
bool formula_is_zero(const Formulas *pool, Formula x);
/* The constant part of `x`, sign-extended. */
int64_t formula_offset(const Formulas *pool, Formula x);
/* True if `to` is `from` plus a constant, which is then stored, sign-extended. */
bool formula_distance(const Formulas *pool, Formula from, Formula to, int64_t *distance);
bool formula_mentions(const Formulas *pool, Formula x, Formula atom);
/* It is a multiple of `power`, a power of two, whatever its atoms are. */
bool formula_is_multiple(const Formulas *pool, Formula x, uint64_t power);
/* The pointer atom of a pointer formula. */
Formula formula_base(const Formulas *pool, Formula x);

/* Gives an atom's value; false if it has none. */
typedef bool FormulaLookup(void *context, Value v, uint64_t *bits);
/* False if an atom has no value, or an operation would trap or give poison. */
bool formula_evaluate(const Formulas *pool, Formula x, FormulaLookup *lookup, void *context,
                      uint64_t *bits);

#endif
