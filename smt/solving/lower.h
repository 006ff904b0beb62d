/* Terms as Z3 expressions, in one of the encodings. Unknown functions, and the operations that an
 * encoding does not spell out, become plain constants; the solver adds what they have in common. */
#ifndef ASSAY_SMT_SOLVING_LOWER_H
#define ASSAY_SMT_SOLVING_LOWER_H

#include "smt/solving/solver.h"

#include <z3.h>

/* A truth value is a Bool. Anything else is a bit-vector, or else an integer that is congruent to
 * the term and known to fit `bits` bits. */
typedef struct Lowered {
    Z3_ast ast;
    Z3_ast unpacked; /* the float whose bits these are, if it is at hand */
    uint32_t bits;
    bool is_signed;
} Lowered;

typedef struct Lowering {
    Terms *terms;
    Z3_context z3;
    Encoding encoding;
    Z3_solver ranges;    /* is told the bounds of each new integer constant, if not NULL */
    const IdMap *hidden; /* see Query */
    IdMap index;
    VEC(Lowered) items;
} Lowering;

Z3_solver z3_solver_from_tactic(Z3_context z3, const char *name);

Lowered lower(Lowering *l, Term x);
/* That `x` holds for all values of the query's universal variables, if it has any. */
Z3_ast lower_quantified(Lowering *l, Term x, const Query *query);
bool lower_is_opaque(const Terms *t, Encoding encoding, Term x);
/* One term whose operands are lowered already. */
Lowered lower_to_bits(Lowering *l, Term x);
Lowered lower_to_integer(Lowering *l, Term x);
/* The term's value from 0 up to 2^width. */
Z3_ast lower_unsigned_integer(Lowering *l, Term x);

static inline bool term_op_is_float(TermOp op)
{
    return op >= T_FADD;
}

#endif
