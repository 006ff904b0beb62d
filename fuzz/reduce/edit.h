/* How a candidate is made. A cut visits the places where it could make the module simpler, in a
 * fixed order, and changes those that the edit picks. It need not keep the module valid or its
 * meaning: candidates are verified, run and tested afterwards. */
#ifndef ASSAY_REDUCE_EDIT_H
#define ASSAY_REDUCE_EDIT_H

#include "fuzz/compilers/failure.h"
#include "fuzz/reduce/trace.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/clone.h"

typedef struct Edit {
    Module *module; /* a copy of the best so far, with the same ids */
    Failure *failure;
    const RunTrace *trace; /* of the best so far */
    SymbolId entry;        /* or NO_SYMBOL, for a failure that has none */
    uint32_t variant;
    uint32_t first; /* the places that are picked */
    uint32_t count;
    uint32_t places; /* visited so far */
    Arena arena;
} Edit;

static inline bool edit_picks(Edit *e)
{
    return e->places++ - e->first < e->count;
}

static inline Func *edit_entry(const Edit *e)
{
    return e->entry ? module_symbol(e->module, e->entry)->body : NULL;
}

/* Every instruction that the module had when the walk began, unless it has since been deleted. */
typedef void InstructionCut(Edit *e, Func *f, Value v);
void edit_each_instruction(Edit *e, InstructionCut *cut);

uint32_t module_size(const Module *m);
/* Whether any function or variable names it. */
bool symbol_is_named(const Module *m, SymbolId id);
void edit_rename(Edit *e, SymbolId id, const char *stem);
/* Renames `f` if it is @main, whose signature is fixed. */
void edit_free_signature(Edit *e, const Func *f);
/* The constant that equals `datum`, or NO_VALUE if it holds a pointer that has no name. */
Value edit_constant(const Edit *e, Func *f, Type t, Datum datum);

/* sweep.c: fits the witness to the module. If `thorough`, first removes all that is unreachable or
 * unused. */
void edit_sweep(Edit *e, bool thorough);
/* Pointers to the object become null. */
void witness_remove_object(RunInput *witness, uint32_t index);

/* cut_control.c */
void cut_untaken_edges(Edit *e);
void cut_branches(Edit *e); /* variant: the successor that stays */
void cut_detours(Edit *e);  /* variant: the successor that the skipped block goes on to */
void cut_switch_cases(Edit *e);
void cut_exception_handling(Edit *e);
void cut_jumps(Edit *e);
void cut_unreachable_blocks(Edit *e);
void cut_calls_by_inlining(Edit *e);

/* cut_values.c */
typedef enum Observed { OBSERVED_ALWAYS, OBSERVED_LAST, OBSERVED_FIRST, OBSERVED_NEVER } Observed;
void cut_effects(Edit *e);
void cut_values_to_constants(Edit *e); /* variant: Observed */
void cut_values_to_twins(Edit *e);
void cut_values_to_operands(Edit *e); /* variant: which operand */
void cut_operands_to_constants(Edit *e);
void cut_constants(Edit *e); /* variant: to 0, to 1, to -1, or to fewer bits */
void cut_flags(Edit *e);

/* cut_entry.c */
void cut_to_callee(Edit *e);           /* variant: Observed */
void cut_at_value(Edit *e);            /* variant: whether to leave at once */
void cut_values_to_arguments(Edit *e); /* variant: Observed */
void cut_parameters(Edit *e);          /* variant: whether used ones go too */
void cut_results(Edit *e);

/* cut_module.c */
void cut_symbols(Edit *e);
void cut_definitions(Edit *e);
void cut_attributes(Edit *e);
void cut_properties(Edit *e);
void cut_names(Edit *e);

/* cut_types.c */
void cut_widths(Edit *e);
void cut_lanes(Edit *e);

/* cut_witness.c */
void cut_configuration(Edit *e);
void cut_witness_objects(Edit *e);   /* variant: whether to shrink them or remove them */
void cut_witness_arguments(Edit *e); /* variant: as for cut_constants */

/* What cut_constants makes of an integer or a float's bits; false if it is no simpler. */
bool simpler_bits(Type t, uint32_t variant, WideInt *bits);

#endif
