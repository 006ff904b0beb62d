/* The meaning of one pure operation on scalars, as terms. The rule prover and the validator both
 * build on it, and tests hold it against the interpreter. */
#ifndef ASSAY_SMT_SEMANTICS_OPERATION_H
#define ASSAY_SMT_SEMANTICS_OPERATION_H

#include "optimizer/ir/denormals.h"
#include "smt/terms/term.h"

/* An integer, a float or an address. `bits` mean nothing where `poison` is true. */
typedef struct TermScalar {
    Term bits;
    Term poison;
} TermScalar;

enum { FLAG_BITS = 16 }; /* FLAG_NSW to FLAG_REASSOC */
enum { NAN_CHOICE_BITS = 4 };

typedef struct Operation {
    Op op;
    Predicate predicate;
    uint32_t class_mask; /* of llvm.is.fpclass */
    Type operand_type;   /* of the first operand; for a select, of its arms */
    Type result_type;    /* of the first field, if the result has two */
    /* A flag is set if it is in `flags`, or where entry floor_log2(flag) of `flag_terms` is true.
     * NO_TERM counts as false. */
    Flags flags;
    Term flag_terms[FLAG_BITS];
    Denormals denormals; /* the input mode of the operands' type, the output mode of the result's */
    TermScalar operands[3]; /* zero beyond those that it takes */
} Operation;

typedef struct Meaning {
    TermScalar result;
    TermScalar
        second;     /* the second field: an overflow bit, frexp's exponent, modf's integral part */
    Term undefined; /* true where the behaviour is undefined */
    /* The result is an unknown function of the operands (sin, or anything under reassoc, arcp,
     * contract or afn). A proof still holds, but a model may be no counterexample. */
    bool approximate;
    bool unknown; /* no formula has been written for this operation, so the rest means nothing */
} Meaning;

/* Makes what the IR leaves open: a frozen value, a NaN's sign and payload, a zero's sign under
 * nsz. By default each is a new variable, listed in `variables` (to be freed with VEC_FREE).
 * A source's are a Query's `universal`. */
typedef struct Chooser {
    Terms *terms;
    IdList variables;
    /* If set, it is asked instead. Equal operations on equal operands have the same `subject`. */
    Term (*choose)(struct Chooser *chooser, Term subject, uint32_t width);
} Chooser;

Term chooser_choose(Chooser *chooser, Term subject, uint32_t width);

/* Covers arithmetic, casts, select, freeze, llvm.expect and a phi (which has one operand, and only
 * its flags do anything). Pointers are plain addresses here. */
Meaning encode_operation(Chooser *chooser, const Operation *operation);

/* icmp or fcmp on bits, without flags. */
Term encode_predicate(Terms *t, Predicate predicate, Term x, Term y);
/* True if `x`, of the float type `type`, is in one of the FloatClass bits of `mask`. */
Term encode_float_class(Terms *t, Type type, Term x, uint32_t mask);
/* True if `target` may stand for `source`. */
Term encode_refines(Terms *t, TermScalar source, TermScalar target);

#endif
