/* Where each poison value arose, for the report of the undefined behaviour that it leads to.
 *
 * A poison cell has no room for that, so origins lie beside the cells and beside memory. Of the
 * quick steps only moves pass poison on, so a run that has none pays next to nothing. */
#ifndef ASSAY_INTERP_POISON_ORIGINS_H
#define ASSAY_INTERP_POISON_ORIGINS_H

#include "reference-interp/machine/code.h"

/* The value that was poison first, named by one of its cells. */
typedef struct PoisonOrigin {
    const Code *code; /* NULL for none */
    uint32_t cell;
    bool is_constant; /* the value took it from a constant operand */
} PoisonOrigin;

typedef struct PoisonOrigins {
    VEC(PoisonOrigin) of_cell; /* as Interp.cell_stack; meaningful only where that is poison */
    IdMap of_byte;             /* by address: an index in `stored`, plus one */
    VEC(PoisonOrigin) stored;
    PoisonOrigin returning; /* of a result on its way */
} PoisonOrigins;

void poison_origins_reset(PoisonOrigins *origins);
void poison_origins_free(PoisonOrigins *origins);

/* Call each after the top frame has done that. */
void poison_note_set(Interp *interp, uint32_t cell);
void poison_note_move(Interp *interp, uint32_t to, uint32_t from, uint32_t count);
/* `count` cells from `first` are the result of `v`, or part of it. */
void poison_note_result(Interp *interp, Value v, uint32_t first, uint32_t count);
void poison_note_instruction(Interp *interp, Value v);
void poison_note_arguments(Interp *interp);
/* Call before the top frame returns. Its caller's poison_note_instruction takes the origin over. */
void poison_note_return(Interp *interp, Value ret);

/* Completes an outcome that is undefined because of poison. */
void poison_explain(Interp *interp);

#endif
