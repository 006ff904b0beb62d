/* Checks that IR is well formed: its links, its types, and that definitions dominate uses. */
#ifndef ASSAY_IR_VERIFY_H
#define ASSAY_IR_VERIFY_H

#include "optimizer/ir/func.h"

bool verify_func(const Func *f, Diagnostic *error);
bool verify_module(const Module *m, Diagnostic *error);

#endif
