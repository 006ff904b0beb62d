/* Does a function's machine code refine it? The code is lifted to IR and validated like any target.
 */
#ifndef ASSAY_SMT_VALIDATION_MACHINE_CODE_H
#define ASSAY_SMT_VALIDATION_MACHINE_CODE_H

#include "optimizer/backend/object.h"
#include "smt/validation/validate.h"

typedef struct MachineCode {
    MachineRunner runner; /* first, so that it leads to the rest */
    const Object *object; /* bound to the source's module */
} MachineCode;

/* `options->machine` is the runner of a MachineCode. With `wants_reproducers`, the two are the
 * source and the lifted function as the proof saw them. */
Validation validate_machine_code(const Func *source, const ValidateOptions *options);

#endif
