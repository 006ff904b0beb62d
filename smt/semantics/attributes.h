/* The attributes that constrain a value, as formulas. */
#ifndef ASSAY_SMT_SEMANTICS_ATTRIBUTES_H
#define ASSAY_SMT_SEMANTICS_ATTRIBUTES_H

#include "smt/semantics/simulation.h"

/* Makes each lane poison, or the behaviour undefined, where it violates `attrs`. */
Lanes run_apply_attrs(SymbolicRun *run, Lanes value, const Attrs *attrs);
/* It violates one of those that give poison. */
Term lane_violates(SymbolicRun *run, Lane lane, const Attrs *attrs);

#endif
