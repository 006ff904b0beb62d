/* Prints LLVM's text IR. Every function here appends to `out`. */
#ifndef ASSAY_IR_TEXT_PRINT_H
#define ASSAY_IR_TEXT_PRINT_H

#include "optimizer/ir/func.h"

/* The major version of LLVM that must be able to read the text. Flags and attributes that it
 * lacks are left out, so judge its output against the text read back, not the module printed. */
typedef uint32_t Dialect;
enum { OLDEST_DIALECT = 14, NEWEST_DIALECT = 22 };

void print_module(Text *out, const Module *m);
void print_module_for(Text *out, const Module *m, Dialect dialect);
/* For LLVM 14 without -opaque-pointers. Values lose their names. */
bool can_print_typed(const Module *m);
void print_module_typed(Text *out, const Module *m);
void print_func(Text *out, const Func *f);
bool funcs_print_alike(const Func *first, const Func *second);
void print_type(Text *out, const Module *m, Type t);
/* A scalar as it stands in the text: -1, true, 1.500000e+00, null. */
void print_scalar(Text *out, Type t, WideInt bits);

/* For messages. The names are those that print_func gives, so each call takes linear time. */
void print_value(Text *out, const Func *f, Value v);
void print_block_label(Text *out, const Func *f, Block b);
void print_inst(Text *out, const Func *f, Value v);

#endif
