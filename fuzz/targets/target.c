/* Connects a target to the campaign that started it, if one did. */
#include "fuzz/targets/target.h"

#include "fuzz/campaign/signature.h"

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
    if (!shared_is_severe(shared, failure) ||
        !shared_sample(shared, failure_likeness(&compiler, m, failure)))
        return;
    FindingStore store = shared_store(shared, (CompilerCommands){0});
    print_module(&text, m);
    Finding finding = finding_new(&store, m, &text, failure, shared->next_run);
    Arena arena = {0};
    Diagnostic error;
    if (!finding_save_unreduced(&arena, &store, &finding, &error))
        shared_fail(shared, &error);
    arena_free(&arena);
    finding_free(&finding);
    text_free(&text);
}
