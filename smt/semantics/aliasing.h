/* Type tags, alias scopes and invariant loads, as assumptions and obligations. */
#ifndef ASSAY_SMT_SEMANTICS_ALIASING_H
#define ASSAY_SMT_SEMANTICS_ALIASING_H

#include "optimizer/ir/alias_metadata.h"
#include "smt/semantics/scopes.h"
#include "smt/semantics/simulation.h"

/* An access, or a call that is not seen through. The address of a call is a term that names it. */
typedef struct AnnotatedAccess {
    const Path *path;
    Lane pointer; /* without an object, for a call */
    Term size;
    bool writes;
    bool is_invariant;
    const TypeTag *tag; /* or NULL */
    Membership membership;
    Scope scope;
    uint32_t line;
    uint64_t align;
    AliasMetadata outermost; /* of the instruction, or of the call around it, in the root frame */
    Term epoch;
} AnnotatedAccess;

Retyping program_retyping(World *w, const Program *program);
/* It is a store, a copy or a call that may erase a type. */
bool writes_untagged(const Func *f, Value v);
/* That of a load or store of this object, if other accesses may be told apart by it; or NULL. */
const TypeTag *run_access_tag(SymbolicRun *run, const Frame *frame, Value v, Term object);
/* The run's instruction accesses these bytes. */
void run_note_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes);
/* Or it begins a lifetime of the object, which then has no type. */
void run_note_birth(SymbolicRun *run, Term object);
/* Or it is a call that is not seen through, with these arguments. */
void run_note_call(SymbolicRun *run, Lanes arguments, bool writes);
/* Or it has copied to `to`, but need not have copied the padding. */
void run_skip_padding(SymbolicRun *run, Lane to, Term size, const Memory *before);
/* Both accesses have a byte in common. */
Term accesses_overlap(Terms *t, const AnnotatedAccess *a, const AnnotatedAccess *b);

/* aliasing_obligations.c: once both sides have run. */
void simulation_require_aliasing(Simulation *simulation);

#endif
