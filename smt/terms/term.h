/* Formulas, as a shared graph of bit-vector terms. A truth value is a term of width 1, and a
 * float is its bits.
 *
 * Terms are simplified as they are made, and equal terms have equal ids. Code that a pass left
 * alone therefore cancels out before Z3 is started, and one formula can be handed to Z3 in several
 * encodings (solver.h). A term's operands have smaller ids than it has. */
#ifndef ASSAY_SMT_TERMS_TERM_H
#define ASSAY_SMT_TERMS_TERM_H

#include "optimizer/ir/attrs.h"
#include "optimizer/support/hash.h"

typedef uint32_t Term;
enum { NO_TERM = 0, TERM_FALSE = 1, TERM_TRUE = 2 };

/* Division and shifts are total, as in SMT-LIB. Float operations round to nearest even unless
 * they say otherwise, and their only NaN is the positive quiet one. */
typedef enum TermOp {
    T_CONST, /* of at most 64 bits; a wider one is a concatenation */
    T_VARIABLE,
    T_APPLY, /* an uninterpreted function */
    T_NOT,
    T_AND,
    T_OR,
    T_XOR,
    T_ADD,
    T_MUL,
    T_UDIV,
    T_SDIV,
    T_UREM,
    T_SREM,
    T_SHL,
    T_LSHR,
    T_ASHR,
    T_CONCAT, /* the first operand is the high part */
    T_EXTRACT,
    T_SEXT,
    T_ITE,
    T_EQ, /* from here to T_SMUL_OVERFLOWS the result is a truth value */
    T_ULT,
    T_SLT,
    T_SADD_OVERFLOWS,
    T_SSUB_OVERFLOWS,
    T_UMUL_OVERFLOWS,
    T_SMUL_OVERFLOWS,
    T_WITH_NAN, /* the first operand, unless it is a NaN: then the second, which is one too */
    T_FADD,
    T_FMUL,
    T_FDIV,
    T_FREM, /* as C's fmod */
    T_FMA,
    T_FSQRT,
    T_FROUND,      /* to an integral value; `aux` is the Rounding */
    T_FCONVERT,    /* to another float format */
    T_FROM_SIGNED, /* integer to float */
    T_FROM_UNSIGNED,
} TermOp;

typedef enum Rounding { ROUND_EVEN, ROUND_AWAY, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO } Rounding;

enum { MAX_TERM_OPERANDS = 3 };

typedef struct TermNode {
    uint8_t op;
    uint8_t count;
    uint32_t width;
    Term operands[MAX_TERM_OPERANDS];
    uint64_t aux; /* a constant's bits, an extract's lowest bit, a function's name */
} TermNode;

typedef struct Terms {
    VEC(TermNode) nodes;
    IdMap index;
    IdMap rewritten; /* what the simplifier made of an operation */
    uint32_t depth;  /* of the simplifier's recursion */
    /* The simplifier is off. Equal terms are still shared, and constants folded. */
    bool is_unsimplified;
} Terms;

Terms *terms_new(void);
void terms_free(Terms *t);

/* By value, because making any term may move the nodes. */
static inline TermNode term_node(const Terms *t, Term x)
{
    return t->nodes.items[x];
}

static inline TermOp term_op(const Terms *t, Term x)
{
    return (TermOp)t->nodes.items[x].op;
}

static inline uint32_t term_width(const Terms *t, Term x)
{
    return t->nodes.items[x].width;
}

static inline bool term_is_const(const Terms *t, Term x)
{
    return term_op(t, x) == T_CONST;
}

static inline Term term_truth(bool truth)
{
    return truth ? TERM_TRUE : TERM_FALSE;
}

Term term_const(Terms *t, uint32_t width, uint64_t bits); /* zero-extended or truncated */
Term term_int(Terms *t, uint32_t width, int64_t value);   /* sign-extended or truncated */
Term term_wide(Terms *t, uint32_t width, WideInt bits);
Term term_signed_min(Terms *t, uint32_t width);
/* A new one at every call. */
Term term_variable(Terms *t, uint32_t width);
/* A function of which nothing is known. Its name and all its widths identify it. */
Term term_apply(Terms *t, uint64_t name, uint32_t width, const Term *arguments, uint32_t count);

/* Any operation of two operands whose result's width follows from theirs. */
Term term_binary(Terms *t, TermOp op, Term x, Term y);
/* Any operation but a variable. Operands that it does not take are NO_TERM. */
Term term_make(Terms *t, TermOp op, uint32_t width, uint64_t aux, Term x, Term y, Term z);

Term term_not(Terms *t, Term x);
Term term_and(Terms *t, Term x, Term y);
Term term_or(Terms *t, Term x, Term y);
Term term_xor(Terms *t, Term x, Term y);
Term term_implies(Terms *t, Term x, Term y);
Term term_ite(Terms *t, Term condition, Term if_true, Term if_false);

Term term_add(Terms *t, Term x, Term y);
Term term_sub(Terms *t, Term x, Term y);
Term term_neg(Terms *t, Term x);
Term term_mul(Terms *t, Term x, Term y);

Term term_eq(Terms *t, Term x, Term y);
Term term_ne(Terms *t, Term x, Term y);
Term term_ult(Terms *t, Term x, Term y);
Term term_ule(Terms *t, Term x, Term y);
Term term_slt(Terms *t, Term x, Term y);
Term term_sle(Terms *t, Term x, Term y);
Term term_is(Terms *t, Term x, int64_t value);

Term term_concat(Terms *t, Term high, Term low);
Term term_extract(Terms *t, Term x, uint32_t lowest, uint32_t width);
Term term_sign(Terms *t, Term x); /* the highest bit */
/* These two truncate if `width` is the smaller. */
Term term_zext(Terms *t, Term x, uint32_t width);
Term term_sext(Terms *t, Term x, uint32_t width);

/* Calls `visit` on `root` and all below it, operands first, leaving out whatever `is_done`. A visit
 * must make its term done, and may make new terms. */
void terms_visit(const Terms *t, Term root, bool (*is_done)(void *user, Term x),
                 void (*visit)(void *user, Term x), void *user);
/* Every term that `roots` depend on, themselves included, operands first. */
IdList terms_below(const Terms *t, const Term *roots, uint32_t count, Arena *arena);
/* `x` with each key of `replacements` replaced by its value. The map also keeps what was worked
 * out on the way, so further calls with it are cheap. */
Term term_substitute(Terms *t, Term x, IdMap *replacements);

#endif
