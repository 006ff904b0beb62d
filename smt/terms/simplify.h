/* What term.c needs from the simplifier, and the sums that several parts take apart. */
#ifndef ASSAY_SMT_TERMS_SIMPLIFY_H
#define ASSAY_SMT_TERMS_SIMPLIFY_H

#include "smt/terms/term.h"

/* Exactly this node, unsimplified. */
Term term_intern(Terms *t, TermOp op, uint32_t width, uint64_t aux, Term x, Term y, Term z);
/* An equal term in canonical form, or NO_TERM if `node` is in it. */
Term simplify_node(Terms *t, TermNode node);

enum { MAX_ADDENDS = 32 };

/* constant + the sum of factor * atom, modulo 2^width, by ascending atom. At most 64 bits wide. */
typedef struct Sum {
    uint32_t width;
    uint32_t count;
    uint64_t constant;
    struct {
        Term atom;
        uint64_t factor;
    } addends[MAX_ADDENDS];
} Sum;

/* Adds factor * x. False if the sum grows too long, which spoils it. */
bool sum_add(const Terms *t, Sum *sum, Term x, uint64_t factor);
Term sum_term(Terms *t, const Sum *sum);
/* A factor whose product costs the solver at most a few additions. */
bool factor_is_cheap(uint64_t factor, uint32_t width);

Term simplify_add(Terms *t, TermNode node);
Term simplify_mul(Terms *t, TermNode node);
/* Cancels what the two sides of an equation share. */
Term simplify_sum_equation(Terms *t, Term x, Term y);

#endif
