/* Values that may differ at each use.
 *
 * A value that depends on undef stands for a set, and its terms for any one member: they contain
 * variables, here called reads, one for each time that the expression behind the value uses
 * something undef. Every value numbers its reads from 0, so what a pass left alone has equal terms
 * on both sides. Results are compared one by one, which is why they can share those names.
 *
 * The target's reads are all independent. The source may see any of them at any use: see
 * Rereading. */
#ifndef ASSAY_SMT_SEMANTICS_UNDEF_H
#define ASSAY_SMT_SEMANTICS_UNDEF_H

#include "smt/semantics/simulation.h"

typedef enum UndefKind {
    UNDEF_ARGUMENT, /* any value at each read, if its flag is set */
    UNDEF_BITS,     /* the same, but the terms around it already mask it out otherwise */
    UNDEF_CARRIED,  /* some member of an unknown set that a loop carries, if its flag is set */
} UndefKind;

/* `variable`, which nothing has used yet, is from now on the first read of such a value. */
void undef_declare(SymbolicRun *run, Term variable, Term flag, UndefKind kind);
/* Under CHOOSE_ANY: gives the source reads of its own in place of the target's. */
Lane undef_reread(SymbolicRun *run, Lane lane);

/* For the operands of one operation: renames reads until no two lanes have one in common. */
void undef_separate(SymbolicRun *run, Lane *lanes, uint32_t count);
/* The target has such an operation. */
bool undef_is_read_twice(const Simulation *simulation);
/* One member, the same from now on. */
Lane undef_freeze(SymbolicRun *run, Lane lane);

/* Two uses may see different bits. */
Term undef_varies(SymbolicRun *run, Lane lane);
/* Behaviour is undefined here if `when` holds and that is so. */
void undef_forbid(SymbolicRun *run, Lane lane, Term when, const char *failure);
/* The flag of one that the lane reads is set. */
Term undef_is_read(SymbolicRun *run, Lane lane);
/* Whether `x` has a read of the kind UNDEF_CARRIED. */
bool undef_is_carried(SymbolicRun *run, Term x);

/* After a run: its result, its stores or its calls may have reads. */
bool undef_is_observable(SymbolicRun *run);

/* Bytes that one load takes from two stores would share their reads. These two rule that out.
 * `size` is 1 unless the access is aligned to its size, and `bits` is NO_TERM for a copy. */
void undef_note_store(SymbolicRun *run, Term bits, uint32_t size);
void undef_check_load(SymbolicRun *run, Lane loaded, uint32_t size, bool is_aligned);

#endif
