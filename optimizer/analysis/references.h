/* Which symbols a definition names, and the order of callees before callers. */
#ifndef ASSAY_ANALYSIS_REFERENCES_H
#define ASSAY_ANALYSIS_REFERENCES_H

#include "optimizer/ir/func.h"

typedef void SymbolVisitor(void *user, SymbolId id);

/* Both may visit a symbol more than once. */
void constant_visit_symbols(const Func *f, Value v, SymbolVisitor *visit, void *user);
void symbol_visit_references(const Module *m, const Symbol *symbol, SymbolVisitor *visit,
                             void *user);

/* The symbols that can be reached from outside the module or, with `all`, every symbol. Each
 * comes after those that it names, except around a cycle. */
IdList symbols_bottom_up(const Module *m, bool all, Arena *arena);

#endif
