/* Unwinding, and the part of the C++ run-time library that throws and catches. */
#ifndef ASSAY_INTERP_EXCEPTIONS_H
#define ASSAY_INTERP_EXCEPTIONS_H

#include "reference-interp/machine/code.h"
#include "reference-interp/machine/interp.h"

/* An object that the program has thrown. */
typedef struct Thrown {
    Cell object;
    SymbolId type;
    Cell destructor;
    Cell caught_as; /* what its handler gets: a base of it, or the pointer that it is */
    uint32_t handlers;
    bool is_rethrown;
} Thrown;

typedef struct Exceptions {
    /* Whoever sets this returns false without ending the run, and execute_frame unwinds. */
    bool in_flight;
    Cell pointer; /* names the latest exception */
    uint32_t selector;
    VEC(Thrown) thrown;
    VEC(Cell) caught; /* by the handlers that are running, the innermost last */
} Exceptions;

/* exceptions.c */
/* An unknown function throws. Always false. */
bool exception_raise_foreign(Interp *interp, uint32_t number);
/* Drops frames down to a landing pad, and gives the step there; or ends the run. */
const Step *exception_unwind(Interp *interp, uint32_t floor);
/* Some call that is under way would catch the exception. */
bool exception_has_handler(Interp *interp);
/* landingpad, resume and llvm.eh.typeid.for. */
bool evaluate_exception(Interp *interp, Value v);

/* cxx_runtime.c */
typedef bool RuntimeFunction(Interp *interp);
/* NULL unless the function is modelled, with such a type. It finds its arguments in `passing`, and
 * leaves its result there. */
RuntimeFunction *cxx_runtime_find(const char *name, const Signature *signature);
/* NULL for an exception of an unknown function. */
Thrown *cxx_thrown(const Interp *interp, Cell pointer);
/* Sets `caught_as` if a handler of `type` takes it. */
bool cxx_catches(Interp *interp, Thrown *thrown, SymbolId type);

#endif
