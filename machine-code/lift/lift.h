/* Turns a function's machine code back into IR, so that the validator can hold it against its
 * source.
 *
 * The lifted function has the source's type. It is undefined wherever the code would fault, break
 * the calling convention or write outside its frame, and what the convention leaves open is
 * `freeze poison`. So all that the code can do, the lifted function can do. Its addresses are plain
 * numbers, and the validator must read it with flat memory (smt/semantics/flat.h). */
#ifndef ASSAY_MACHINE_CODE_LIFT_H
#define ASSAY_MACHINE_CODE_LIFT_H

#include "optimizer/backend/object.h"
#include "optimizer/ir/func.h"

/* What a line of the lifted function stands for. */
typedef struct LiftedLine {
    uint64_t offset; /* of an instruction, from the function's start */
    const char *instruction;
    const char *failure; /* what it means if the line is undefined, or NULL */
} LiftedLine;

/* No source has a line as high. */
enum { FIRST_LIFTED_LINE = 1 << 24 };

typedef struct Lifted {
    /* The source, alone in its module and without the promises that flat memory has no use for. */
    const Func *source;
    const Func *target; /* NULL if there is `trouble` */
    const char *trouble;
    bool is_unsupported; /* the trouble is a feature, not a failed guess */
    bool had_volatile;   /* accesses, which are now plain ones */
    VEC(LiftedLine) lines;
    Module *modules[2];
    Arena arena;
} Lifted;

/* `object` was compiled from the module of `f`, and is bound to it. */
Lifted lift_function(const Func *f, const Object *object);
void lifted_free(Lifted *lifted);
/* NULL unless it is a line of the lifted function. */
const LiftedLine *lifted_line(const Lifted *lifted, uint32_t line);

#endif
