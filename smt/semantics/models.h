/* Formulas for the C library's functions on strings and streams, which optimizers fold and
 * exchange. A call that has none here is one of an unknown function. */
#ifndef ASSAY_SMT_SEMANTICS_MODELS_H
#define ASSAY_SMT_SEMANTICS_MODELS_H

#include "optimizer/ir/libfunc.h"
#include "smt/semantics/simulation.h"

typedef struct ModelledCall {
    SymbolicRun *run;
    const Func *f;
    Value value;
    LibFunc function; /* for a fortified call, the plain function */
    Lane *arguments;
    Term room;     /* that a fortified call may write; or NO_TERM */
    Lanes written; /* describes what went to a stream, for the caller to record as an event */
} ModelledCall;

/* What a function does with its pointer parameters. */
typedef enum PointerUse {
    USE_READS_ALL,
    USE_FILLS_FIRST,
    USE_UPDATES_FIRST,
    USE_FILLS_SECOND,
    USE_PRINTS,
} PointerUse;

typedef struct LibraryModel {
    LibFunc function;
    Lane (*run)(ModelledCall *call);
    PointerUse use;
    bool returns_first;
    /* The index plus one of each such parameter, or 0. */
    uint8_t format;
    uint8_t stream;
} LibraryModel;

/* NULL unless there is a model, and the call's attributes claim nothing beyond it. */
const LibraryModel *library_model_for(const Func *f, Value call);
/* Equal for two functions that seem to make the same calls of modelled functions. */
uint64_t library_calls_fingerprint(const Func *f);
/* Sets `*written` as in ModelledCall. */
Lane run_modelled_call(SymbolicRun *run, Frame *frame, Value v, const Lanes *arguments,
                       Lanes *written);

/* For the models. Each table ends with NO_LIBFUNC. */
extern const LibraryModel string_models[], output_models[];
/* The call's format, if that is a constant whose conversions are all modelled; or NULL. */
const char *modelled_format(const Func *f, Value call, uint32_t index);
/* A number, which must be defined. */
Term modelled_number(const ModelledCall *call, uint32_t index);
Term modelled_string_length(const ModelledCall *call, Lane string, Term limit);
void modelled_forbid_overlap(const ModelledCall *call, Lane to, Term written, Lane from, Term read);
void modelled_fill(const ModelledCall *call, Lane to, Term byte, Term count);

static inline Lane number_lane(Terms *t, Term bits)
{
    return lane_defined(t, bits, NO_TERM);
}

static inline Lane pointer_after(Terms *t, Lane pointer, Term offset)
{
    pointer.bits = term_add(t, pointer.bits, offset);
    return pointer;
}
/* For a pointer that a `tail` call of the library accesses. */
void forbid_locals_in_tail_call(SymbolicRun *run, const Frame *frame, Lane argument);

#endif
