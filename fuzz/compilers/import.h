/* Copies symbols from one module to another, which joins modules and takes them apart again. */
#ifndef ASSAY_COMPILERS_IMPORT_H
#define ASSAY_COMPILERS_IMPORT_H

#include "optimizer/ir/func.h"

/* An empty module with the same triple and layout. */
Module *module_new_like(const Module *m);

/* Copies each symbol of `from` that `names` has too, and all that those refer to. A name that `to`
 * has already keeps its meaning there. `to` and `from` must have the same layout. */
void module_import(Module *to, const Module *from, const Module *names);

#endif
