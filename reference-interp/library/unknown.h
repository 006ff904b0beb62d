/* One possible behaviour for every function that nobody defines, which the interpreter and the
 * machine engines both use. */
#ifndef ASSAY_INTERP_UNKNOWN_H
#define ASSAY_INTERP_UNKNOWN_H

#include "reference-interp/library/library.h"

/* A call of a function that is declared to write nothing, or to be speculatable, is no event. The
 * call's own attributes have no say, since an optimizer may drop them. */
static inline bool unknown_is_event(const Module *m, const Symbol *function)
{
    const Attrs *own = &attrs_get(m, function->attrs)->function;
    return (own->memory_denied & MEMORY_WRITES) != MEMORY_WRITES &&
           !(own->bits & ATTR_SPECULATABLE);
}

/* Notes how much has been printed. The result is valid until the next event. */
Event *library_add_event(Library *library, Event event);

/* Overwrites the scalars of `result`, whose types are set. An event's result follows from its
 * number, and any other from the arguments. A pointer is null, or to zeros on the heap.
 * False if the run is over. */
bool unknown_result(Library *library, const Module *m, const Symbol *function, Datum arguments,
                    Datum result);

/* A hash of the attributes that shape those results. */
uint64_t unknown_contract(const Module *m, const Symbol *function);

/* A write to a stream that came from outside the run. Each byte is an event of its own, so it does
 * not matter which functions wrote them. */
void unknown_stream_write(LibraryCall *call, uint64_t stream, const Text *text);

uint64_t unknown_side_exit_answer(const Library *library, uint32_t exit);

#endif
