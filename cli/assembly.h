/* An object as the source of an assembler, for `cc -S` and for file-scope asm. */
#ifndef ASSAY_CLI_ASSEMBLY_H
#define ASSAY_CLI_ASSEMBLY_H

#include "optimizer/backend/object.h"

/* Moves the text of each `module asm` from the module to `out`. */
void assembly_take_from_module(Text *out, Module *m);
/* Appends directives from which GNU as or clang makes the same object. Instructions are numbers. */
void assembly_write(Text *out, const Object *object);

#endif
