/* Flat memory, for a target that was lifted from machine code and so has no provenance.
 *
 * Every pointer of both sides then has the null object, which spans all addresses, and no input is
 * poison. A source that is defined does the same there, since its live objects do not overlap. Only
 * a local that one side alone has, and whose address never escapes, stays an object of its own.
 *
 * In place of bounds, the target may read and write only bytes that the source reads or writes
 * between the same two calls, and may read any that cannot fault. */
#ifndef ASSAY_SMT_SEMANTICS_FLAT_H
#define ASSAY_SMT_SEMANTICS_FLAT_H

#include "smt/semantics/simulation.h"

/* What a pointer to `object` has, in a flat world. */
Term flat_object(World *w, Term object);
/* The object whose address `address` is plainly computed from, or NO_TERM. */
Term flat_origin(World *w, Term address);
/* Whether the two plainly lie in different objects. */
bool flat_are_apart(World *w, Term a, Term b);

void flat_check_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes);
/* Leaves the bytes of the shared locals out of the comparison. */
void flat_except_locals(Simulation *simulation, MemoryPair *pair);

#endif
