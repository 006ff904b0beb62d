#include "smt/tester.h"

#include "smt/watchdog.h"

enum {
    GLANCE_INPUTS = 48,
    GLANCE_FUEL = 1 << 14,
    SEARCH_ROUNDS = 6,
    SEARCH_INPUTS = 512,
    SEARCH_FUEL = 1 << 20,
    REPLAY_FUEL = 1 << 25,
    STEPS_PER_FUEL = 4,
};

Tester tester_new(const Func *source, const Func *target, const ValidateOptions *options,
                  Validation *result)
{
    Tester tester = {{source, target}, options, result};
    if (func_symbol(source)->body != source) {
        tester.copy = module_clone(source->module);
        Symbol *symbol = module_symbol(tester.copy, source->symbol);
        func_free(symbol->body);
        symbol->body = func_clone(source);
        symbol->body->module = tester.copy;
        tester.functions[0] = symbol->body;
    }
    for (size_t i = 0; i < COUNT_OF(tester.subjects); i++) {
        const Func *f = tester.functions[i];
        tester.subjects[i] = (Subject){
            interp_new(f->module, &(InterpOptions){.llvm_version = options->dialect}), f->symbol};
    }
    return tester;
}

void tester_free(Tester *tester)
{
    search_free(&tester->search);
    for (size_t i = 0; i < COUNT_OF(tester->subjects); i++)
        interp_free(tester->subjects[i].interp);
    if (tester->copy)
        module_free(tester->copy);
}

static void set_fuel(Tester *tester, uint64_t fuel)
{
    for (size_t i = 0; i < COUNT_OF(tester->subjects); i++)
        interp_set_fuel(tester->subjects[i].interp, fuel);
}

/* A step of our own pipeline is a pair of bodies for one symbol. */
static RefineOptions refine_options(const Tester *tester)
{
    return (RefineOptions){.own_target = tester->copy != NULL};
}

static void refute(Tester *tester, const RunInput *input)
{
    Validation *result = tester->result;
    result->verdict = tester->options->knows_callers ? PROOF_UNKNOWN : PROOF_REFUTED;
    text_truncate(&result->detail, 0);
    if (result->verdict == PROOF_UNKNOWN)
        text_add(&result->detail, "the two differ, but perhaps not as the module calls them:\n");
    comparison_describe(&result->detail, &tester->search.comparison, input, tester->functions[0]);
    for (size_t i = 0; i < COUNT_OF(result->reproducers) && tester->options->wants_reproducers;
         i++) {
        Module *runnable = input_runnable_module(input, tester->functions[i]);
        print_module(&result->reproducers[i], runnable);
        module_free(runnable);
    }
}

static bool try_inputs(Tester *tester, uint64_t seed, uint64_t inputs, uint64_t fuel)
{
    SearchOptions options = {refine_options(tester), seed, inputs, fuel * STEPS_PER_FUEL};
    set_fuel(tester, fuel);
    if (refine_search(tester->subjects[0], tester->subjects[1], options, &tester->search) !=
        RUN_MISMATCH)
        return false;
    refute(tester, &tester->search.input);
    return true;
}

bool tester_glance(Tester *tester)
{
    return try_inputs(tester, 0, GLANCE_INPUTS, GLANCE_FUEL);
}

bool tester_search(Tester *tester, double deadline)
{
    for (uint64_t round = 0; round < SEARCH_ROUNDS && (!round || thread_seconds() < deadline);
         round++)
        if (try_inputs(tester, round + 1, SEARCH_INPUTS, (uint64_t)SEARCH_FUEL << round / 2 * 2))
            return true;
    return false;
}

bool tester_replay(Tester *tester, const RunInput *input)
{
    set_fuel(tester, REPLAY_FUEL);
    if (!input_fits(input, tester->functions[0]) ||
        refine_replay(tester->subjects[0], tester->subjects[1], input, refine_options(tester),
                      &tester->search.comparison) != RUN_MISMATCH)
        return false;
    refute(tester, input);
    return true;
}
