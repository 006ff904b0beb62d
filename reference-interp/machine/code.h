/* A function decoded for running: a flat array of steps over a frame of cells.
 *
 * A quick step handles only the common case of its instruction (or of one lane): operands that are
 * defined and a result that is not poison. Anything else falls back on evaluate.c, which works
 * from the IR and alone states the whole meaning. */
#ifndef ASSAY_INTERP_CODE_H
#define ASSAY_INTERP_CODE_H

#include "optimizer/ir/func.h"
#include "reference-interp/machine/cell.h"

typedef enum Action {
    DO_EVALUATE,  /* the whole instruction, in general */
    DO_MOVE,      /* to = a */
    DO_MOVE_MANY, /* `b` cells */
    DO_SET,       /* every bit of `to` is poison if `b`; else those of `constant` are undef */

    /* to = a op b. `constant` is the mask of the width, and `spare` is 64 less the width. */
    DO_ADD,
    DO_ADD_CHECKED,
    DO_SUB,
    DO_SUB_CHECKED,
    DO_MUL,
    DO_MUL_CHECKED,
    DO_UDIV,
    DO_UREM,
    DO_SDIV,
    DO_SREM,
    DO_SHL,
    DO_LSHR,
    DO_ASHR,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_UMIN,
    DO_UMAX,
    DO_SMIN,
    DO_SMAX,
    DO_EQ,
    DO_NE,
    DO_ULT,
    DO_ULE,
    DO_SLT,
    DO_SLE,
    DO_COMPARE_POINTERS, /* `constant` is the set of orders that make it true, as for DO_FCMP */
    DO_SELECT,           /* to = a ? b : the cell numbered `constant` */
    DO_FREEZE,
    DO_TRUNC, /* in these two `spare` is of the operand, and `constant` of the result */
    DO_SEXT,

    /* `spare` is nonzero for float and zero for double. */
    DO_FADD,
    DO_FSUB,
    DO_FMUL,
    DO_FDIV,
    DO_FNEG,
    DO_SQRT,
    DO_FCMP, /* `constant` is the predicate */
    DO_FLOAT_RESIZE,
    DO_SITOFP, /* `constant` is the integer's width in both */
    DO_FPTOSI,

    /* One index of a getelementptr; `flags` has the number of steps that follow for it. */
    DO_OFFSET,        /* to = a + constant */
    DO_INDEX,         /* to = a + b * constant */
    DO_INDEX_FORWARD, /* the same, for nuw */

    /* The address is `a`, a stored value `b`, and `constant` the alignment less one. */
    DO_LOAD_8,
    DO_LOAD_16,
    DO_LOAD_32,
    DO_LOAD_64,
    DO_LOAD_POINTER,
    DO_STORE_8,
    DO_STORE_16,
    DO_STORE_32,
    DO_STORE_64,
    DO_STORE_POINTER,
    DO_ALLOCA,   /* of `constant` bytes, aligned to 1 << `spare` */
    DO_LIFETIME, /* `b` is true for the start */

    DO_JUMP,   /* to step `to` */
    DO_BRANCH, /* to step `to` if `a`, else to step `b` */
    DO_SWITCH, /* on `a`, among `b` cases from number `constant`; the default is step `to` */
    DO_CALL,   /* site number `b` */
    DO_RETURN,
    DO_GUARD, /* or deoptimize */

    DO_OBSERVE_BLOCK, /* block `b` */
    DO_OBSERVE_VALUE,
} Action;

typedef struct Step {
    uint8_t action;
    uint8_t spare;
    uint16_t flags;
    uint32_t cost; /* the fuel that a jump to this step takes */
    Value value;
    uint32_t to;
    uint32_t a;
    uint32_t b;
    uint64_t constant;
} Step;

/* Sorted by `low`. For a wide selector, `constant` has the other words. */
typedef struct SwitchCase {
    uint64_t low;
    Value constant;
    uint32_t target;
} SwitchCase;

/* An argument, parameter or result. */
typedef struct Port {
    Type type;
    uint32_t cell;
    const Form *form;
    const Attrs *attrs;
    bool plain; /* one scalar cell, and no attribute matters as long as it is defined */
} Port;

typedef struct Signature {
    Port *ports;
    uint32_t count;
    Port result;
    const AttrList *attrs;
    Type type;
    AttrBits parameter_bits; /* of all of them together */
    bool concerns_pointees;  /* one of them has an attribute that pointees.h knows */
    uint32_t unwind_step;    /* of an invoke */
    const char *unmodelled;
} Signature;

typedef struct SymbolCell {
    uint32_t cell;
    SymbolId symbol;
} SymbolCell;

typedef struct Code {
    const Func *f;
    const char *refusal; /* what it has that cannot be run, or NULL */
    /* By Value: a float recurrence that a loop's hint lets the vectorizer reorder. NULL without a
     * hint. */
    const bool *reordered;
    bool must_progress; /* one of its loops must */
    bool variadic;
    bool uses_inline_copy; /* of an available_externally symbol */
    bool has_alias_metadata;
    Signature signature;
    uint32_t *cell_of; /* by value */
    uint32_t cell_count;
    uint32_t phi_buffer; /* room for the phis of any one block */
    VEC(Step) steps;
    VEC(Cell) constants;       /* a frame's first cells */
    VEC(SymbolCell) addresses; /* the constants that depend on the layout */
    uint32_t layout;           /* that they were last set for, plus one */
    VEC(SwitchCase) cases;
    VEC(Signature) sites;
    uint32_t active; /* frames that run it now */
} Code;

#endif
