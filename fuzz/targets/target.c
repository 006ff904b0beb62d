/* Connects a target to the campaign that started it, if one did. */
#include "fuzz/targets/target.h"

#include <stdio.h>

static SharedState *shared;
static WorkerState *state;

Tally *target_begin(void)
{
    static WorkerState unattached;
    if (!state && !(shared = shared_attach(&state)))
        state = &unattached;
    if (shared)
        shared->next_run++;
    return &state->tally;
}

void target_count(Tally *tally, bool compared)
{
    tally->programs++;
    tally->compared += compared;
    tally->wasted[WASTE_UNSUPPORTED] += !compared;
}

void target_fail(const Module *m, const Failure *failure)
{
    Text text = {0};
    if (!shared) {
        failure_describe(&text, failure, m);
        fprintf(stderr, "assay: %s", text.bytes);
        abort();
    }
    Compiler compiler = compiler_own();
    FindingStore store = shared_store(shared, (CompilerCommands){0}, oracle_new(&compiler, NULL));
    Diagnostic error;
    if (!findings_add(&store, m, failure, shared->next_run, &text, &error))
        shared_fail(shared, &error);
    oracle_free(store.oracle);
    text_free(&text);
}
