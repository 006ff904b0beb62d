/* Makes a function of each side of a segment. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_OUTLINE_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_OUTLINE_H

#include "smt/validation/lockstep/prelude.h"

/* Declares what outlined functions call. False if the module has one of the names already. */
bool outlining_start(Module *m);
/* One of those: see World. */
SymbolId outlined_sameness_check(const Module *m);
/* The result belongs to that side's module, and lasts until the next call. */
const Func *outline_segment(const Segment *s, const Prelude *prelude, Side side);

/* signature.c */

/* Gives `id` an empty body, for the side of the segment that lies in `f`. */
Func *define_outlined(const Segment *s, const Prelude *prelude, const Func *f, SymbolId id);

#endif
