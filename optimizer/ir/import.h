/* Copies symbols from one module to another, which joins modules and takes them apart again. */
#ifndef ASSAY_IR_IMPORT_H
#define ASSAY_IR_IMPORT_H

#include "optimizer/ir/clone.h"

/* An empty module with the same triple and layout. */
Module *module_new_like(const Module *m);

/* Copies each symbol of `from` that `names` has too, and all that those refer to. A name that `to`
 * has already keeps its meaning there. `to` and `from` must have the same layout. */
void module_import(Module *to, const Module *from, const Module *names);

/* The steps of that, for one symbol of `from`. The last two need `to` to have every name that it
 * refers to, and keep the lines of its instructions. */
SymbolId module_import_declaration(Module *to, const Module *from, SymbolId id);
void module_import_definition(Module *to, const Module *from, const Symbol *symbol);
Data *module_import_data(Module *to, const Module *from, const Symbol *symbol);

/* Copies instructions of `from` into a function of another module, which gains a declaration for
 * each symbol that it lacks. */
CloneMap clone_map_across(const Func *from, Func *to, Arena *arena);

#endif
