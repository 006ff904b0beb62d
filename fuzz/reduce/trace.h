/* What the interpreter saw of one run: which edges were taken, and what each value was. */
#ifndef ASSAY_REDUCE_TRACE_H
#define ASSAY_REDUCE_TRACE_H

#include "reference-interp/machine/interp.h"

typedef struct ValueTrace {
    uint64_t order; /* when it was first computed, from 1; 0 if it never was */
    bool varies;
    Datum first;
    Datum last;
} ValueTrace;

typedef struct FuncTrace {
    uint64_t calls;
    ValueTrace *values;
    Block *only_successor; /* by block: the one that it went on to, NO_BLOCK, or MANY_SUCCESSORS */
} FuncTrace;

#define MANY_SUCCESSORS UINT32_MAX

/* What makes a run a poor witness. */
typedef enum Blemish {
    BLEMISH_CHOICE = 1 << 0,
    BLEMISH_UNDEF = 1 << 1,
    BLEMISH_POISON = 1 << 2,
    BLEMISH_ENDLESS = 1 << 3,
} Blemish;

/* A zeroed one has seen nothing. */
typedef struct RunTrace {
    Arena arena;
    FuncTrace *functions; /* by SymbolId */
    IdMap symbol_at;      /* by address */
    uint64_t *input_addresses;
    uint64_t steps;
    uint32_t blemishes;
} RunTrace;

/* False, leaving nothing seen, unless the run ends in a way that can be compared. */
bool run_trace_record(RunTrace *trace, const Module *m, SymbolId entry, const RunInput *input,
                      InterpOptions options);
void run_trace_forget(RunTrace *trace);

/* NULL if it never ran. `v` is an argument or instruction that the traced module had. */
const FuncTrace *traced_function(const RunTrace *trace, const Func *f);
const ValueTrace *traced_value(const RunTrace *trace, const Func *f, Value v);

bool data_are_equal(Datum a, Datum b);

#endif
