/* A call of an unknown function, while the interpreter plays that function. */
#ifndef ASSAY_INTERP_UNKNOWN_CALL_H
#define ASSAY_INTERP_UNKNOWN_CALL_H

#include "reference-interp/machine/machine.h"

typedef struct UnknownCall {
    Interp *interp;
    const Symbol *symbol;
    const Signature *site;
    const Signature *declared;
    uint8_t denied;
    uint32_t number; /* among the run's call events */
    Datum arguments;
} UnknownCall;

/* A pointer argument, and what is promised about it. */
typedef struct PointerArgument {
    Cell cell;
    uint32_t scalar;
    AttrBits bits;
    const Attrs *attrs;
    Object *object; /* NULL unless a byte of it can be reached */
    bool may_be_kept;
} PointerArgument;

/* Zeroed unless argument `index` is a pointer. */
PointerArgument unknown_pointer_argument(const UnknownCall *call, uint32_t index);
/* Records what the call can see. Without an `answer`, it also writes and keeps some pointers. */
void unknown_act_on_memory(const UnknownCall *call, Event *event, const CallAnswer *answer);
/* Records its byval arguments alone, which is all the memory that a machine's callee reads. */
void unknown_record_copies(const UnknownCall *call, Event *event);
void unknown_apply_writes(const UnknownCall *call, Event *event, const CallAnswer *answer);

#endif
