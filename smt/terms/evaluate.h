/* The value of a term, once its variables and unknown functions have theirs. */
#ifndef ASSAY_SMT_TERMS_EVALUATE_H
#define ASSAY_SMT_TERMS_EVALUATE_H

#include "reference-interp/values/real.h"
#include "smt/terms/term.h"

__extension__ typedef unsigned __int128 Bits;
enum { EVALUATED_WIDTH = 128 };

/* One operation of at most EVALUATED_WIDTH, other than a variable or an unknown function. */
Bits evaluate_node(const Terms *t, const TermNode *node, const Bits *operands);

/* Rounded to the format of that width. Every NaN becomes the positive quiet one. */
Bits float_to_bits(Real value, uint32_t width);

/* Set the first three fields; the others start as zero. */
typedef struct Valuation {
    const Terms *terms;
    /* Gives the value of a variable, of an unknown function, and of an operation that is too wide
     * or has such an operand. */
    Bits (*outside)(struct Valuation *valuation, Term x, const Bits *operands);
    /* If not NULL, names further operations whose value `outside` gives. */
    bool (*is_outside)(const struct Valuation *valuation, Term x);
    IdMap index;
    VEC(Bits) values;
} Valuation;

Bits valuation_get(Valuation *valuation, Term x);
/* Overrides what `x` would evaluate to, in all that is evaluated later. */
void valuation_set(Valuation *valuation, Term x, Bits value);
void valuation_clear(Valuation *valuation);
void valuation_free(Valuation *valuation);

/* Equal for two uses of one function on equal values. */
uint64_t application_hash(const Terms *t, Term x, const Bits *operands);

#endif
