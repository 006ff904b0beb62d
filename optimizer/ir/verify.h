/* Checks that IR is well formed: its links, its types, and that definitions dominate uses. */
#ifndef ASSAY_IR_VERIFY_H
#define ASSAY_IR_VERIFY_H

#include "optimizer/ir/func.h"

bool verify_func(const Func *f, Diagnostic *error);
bool verify_module(const Module *m, Diagnostic *error);

/* verify_func without the checks of links, for a caller that cannot have broken them. */
bool verify_func_meaning(const Func *f, Diagnostic *error);
/* Only the reader asks this: nothing else puts an attribute on a value of another type. */
bool verify_attribute_types(const Module *m, Diagnostic *error);
/* The types, flags and attributes of one instruction. */
bool verify_inst(const Func *f, Value v, Diagnostic *error);

#endif
