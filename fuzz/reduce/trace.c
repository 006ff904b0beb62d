#include "fuzz/reduce/trace.h"

#include "reference-interp/values/wide.h"

#include <string.h>

/* Larger values are not kept. */
enum { MAX_TRACED_SCALARS = 256 };

typedef struct Recorder {
    RunTrace *trace;
    IdList blocks; /* where each active call is */
    uint64_t clock;
} Recorder;

bool data_are_equal(Datum a, Datum b)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
        const Scalar *x = &a.scalars[i], *y = &b.scalars[i];
        if (x->poison != y->poison || !wideint_equal(x->bits, y->bits) ||
            !wideint_equal(x->undef, y->undef))
            return false;
    }
    return a.count == b.count;
}

static void on_value(void *context, const Func *f, Value v, Datum datum)
{
    Recorder *recorder = context;
    RunTrace *trace = recorder->trace;
    for (uint32_t i = 0; i < datum.count; i++) {
        /* Vectors and structs are built up from poison, a member at a time. */
        if (datum.scalars[i].poison && datum.count == 1)
            trace->blemishes |= BLEMISH_POISON;
        if (!wideint_is_zero(datum.scalars[i].undef))
            trace->blemishes |= BLEMISH_UNDEF;
    }
    if (!datum.count || datum.count > MAX_TRACED_SCALARS)
        return;
    ValueTrace *seen = &trace->functions[f->symbol].values[v];
    if (!seen->order) {
        *seen = (ValueTrace){++recorder->clock, false, datum_copy(&trace->arena, datum),
                             datum_copy(&trace->arena, datum)};
    } else {
        seen->varies = seen->varies || !data_are_equal(seen->last, datum);
        memcpy(seen->last.scalars, datum.scalars, datum.count * sizeof(Scalar));
    }
}

static void on_enter(void *context, const Func *f, const Datum *arguments)
{
    Recorder *recorder = context;
    FuncTrace *seen = &recorder->trace->functions[f->symbol];
    if (!seen->calls++) {
        seen->values = ARENA_ARRAY(&recorder->trace->arena, ValueTrace, f->insts.count);
        seen->only_successor = ARENA_ARRAY(&recorder->trace->arena, Block, f->blocks.count);
    }
    VEC_PUSH(&recorder->blocks, NO_BLOCK);
    for (uint32_t i = 0; i < f->parameter_count; i++)
        on_value(context, f, func_arg(i), arguments[i]);
}

static void on_leave(void *context, const Func *f)
{
    (void)f;
    ((Recorder *)context)->blocks.count--;
}

static void on_block(void *context, const Func *f, Block b)
{
    Recorder *recorder = context;
    Block *successor =
        &recorder->trace->functions[f->symbol].only_successor[VEC_LAST(&recorder->blocks)];
    *successor = *successor && *successor != b ? MANY_SUCCESSORS : b;
    VEC_LAST(&recorder->blocks) = b;
}

static void note_outcome(RunTrace *trace, const Outcome *outcome)
{
    trace->steps = outcome->steps;
    trace->blemishes |= outcome->choice_count ? BLEMISH_CHOICE : 0;
    trace->blemishes |= outcome->end == END_DIVERGED ? BLEMISH_ENDLESS : 0;
    for (uint32_t i = 0; i < outcome->result.count; i++)
        trace->blemishes |= outcome->result.scalars[i].poison ? BLEMISH_POISON : 0;
    trace->input_addresses = ARENA_ARRAY(&trace->arena, uint64_t, outcome->objects.count);
    for (uint32_t i = 0; i < outcome->objects.count; i++)
        trace->input_addresses[i] = outcome->objects.items[i].address;
    trace->symbol_at.arena = &trace->arena;
    for (SymbolId id = 1; id < outcome->symbol_count; id++)
        if (outcome->symbols[id].address)
            idmap_put(&trace->symbol_at, outcome->symbols[id].address, id);
}

bool run_trace_record(RunTrace *trace, const Module *m, SymbolId entry, const RunInput *input,
                      InterpOptions options)
{
    run_trace_forget(trace);
    trace->functions = ARENA_ARRAY(&trace->arena, FuncTrace, m->symbols.count);
    Recorder recorder = {trace};
    const Observer observer = {&recorder, on_enter, on_leave, on_block, on_value};
    options.observer = &observer;
    Interp *interp = interp_new(m, &options);
    Outcome outcome = {0};
    interp_run(interp, entry, input, &outcome);
    bool comparable = outcome_finished(&outcome) || outcome.end == END_DIVERGED;
    if (comparable)
        note_outcome(trace, &outcome);
    else
        run_trace_forget(trace);
    outcome_free(&outcome);
    interp_free(interp);
    VEC_FREE(&recorder.blocks);
    return comparable;
}

void run_trace_forget(RunTrace *trace)
{
    arena_free(&trace->arena);
    *trace = (RunTrace){0};
}

const FuncTrace *traced_function(const RunTrace *trace, const Func *f)
{
    return trace->functions && trace->functions[f->symbol].calls ? &trace->functions[f->symbol]
                                                                 : NULL;
}

const ValueTrace *traced_value(const RunTrace *trace, const Func *f, Value v)
{
    const FuncTrace *seen = traced_function(trace, f);
    return seen && seen->values[v].order ? &seen->values[v] : NULL;
}
