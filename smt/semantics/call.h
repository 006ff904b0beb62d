/* A call while it is being executed, which is what the files about calls share. */
#ifndef ASSAY_SMT_SEMANTICS_CALL_H
#define ASSAY_SMT_SEMANTICS_CALL_H

#include "smt/semantics/calls.h"

typedef struct Call {
    Frame *frame;
    Value value;
    const AttrList *lists[2]; /* of the call and of the callee */
    Lanes *arguments;
    uint32_t argument_count;
    AttrBits bits;
    uint8_t denied;
    SymbolicEvent event;
} Call;

static inline Lane scalar_argument(const Call *call, uint32_t index)
{
    return call->arguments[index].items[0];
}

/* The high bits of the number of an object that a call has made. One that stays private is, like a
 * contained local, beyond the reach of other calls. */
static inline uint32_t new_object_kind(const Call *call)
{
    return call->frame->stays_private[call->value] ? OBJECT_CONTAINED | OBJECT_STACK | OBJECT_FRESH
                                                   : OBJECT_FRESH | OBJECT_HEAP;
}

/* Those of the call and of the callee, and what follows from them. */
AttrBits parameter_bits(const Call *call, uint32_t index);
/* Some argument may point to `object`. */
bool may_be_handed(const SymbolicRun *run, const Call *call, Term object);
/* Sets the signature, the arguments and the attributes of the call's event. */
void describe_call(SymbolicRun *run, Call *call);
/* The last of those alone. */
void describe_attributes(SymbolicRun *run, Call *call, Flags flags);
Term returns_from_event(SymbolicRun *run);

/* `op` is as call_builtin gave it. */
Lane call_library(SymbolicRun *run, Call *call, Builtin builtin, Op op);

#endif
