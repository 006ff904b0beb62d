/* An input as IR, so that any tool can run a counterexample. */
#ifndef ASSAY_INTERP_INPUTS_REPRODUCER_H
#define ASSAY_INTERP_INPUTS_REPRODUCER_H

#include "reference-interp/values/input.h"

/* Makes each object a global of `m` with those contents; gives their symbols, by index. */
const SymbolId *input_define_objects(Module *m, const RunInput *input);
/* The value of type `t`, a constant unless it holds pointers with offsets. */
Value input_build_datum(Builder *b, Type t, Datum datum, const SymbolId *objects);
/* A copy of the module of `f` with a @main that sets the input up, calls `f` and prints its result
 * and the input's memory. Unknown functions stay declarations. The caller frees it. */
Module *input_runnable_module(const RunInput *input, const Func *f);

#endif
