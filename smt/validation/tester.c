#include "smt/validation/tester.h"

#include "host/clock.h"
#include "reference-interp/inputs/reproducer.h"
#include "reference-interp/refinement/trace.h"
#include "smt/semantics/lane.h"

enum {
    QUICK_INPUTS = 48,
    QUICK_FUEL = 1 << 14,
    SEARCH_ROUNDS = 6,
    SEARCH_INPUTS = 512,
    SEARCH_FUEL = 1 << 20,
    REPLAY_FUEL = 1 << 25,
    STEPS_PER_FUEL = 4,
    FUEL_PER_SECOND = 1 << 22,
    MEMORY_LIMIT = 1 << 26,
};

Tester tester_new(const Func *source, const Func *target, const ValidateOptions *options,
                  Validation *result)
{
    Tester tester = {{source, target}, options, result};
    if (options->machine)
        return tester;
    if (func_symbol(source)->body != source) {
        tester.copy = module_clone(source->module);
        Symbol *symbol = module_symbol(tester.copy, source->symbol);
        func_free(symbol->body);
        symbol->body = func_clone(source);
        symbol->body->module = tester.copy;
        tester.functions[0] = symbol->body;
    }
    bool checks_aliasing = source->module->has_alias_metadata || target->module->has_alias_metadata;
    tester.interp_options = (InterpOptions){.memory_limit = MEMORY_LIMIT,
                                            .checks_aliasing = checks_aliasing,
                                            .has_devices = true,
                                            .llvm_version = options->dialect};
    for (size_t i = 0; i < COUNT_OF(tester.subjects); i++) {
        const Func *f = tester.functions[i];
        tester.subjects[i] = (Subject){interp_new(f->module, &tester.interp_options), f->symbol};
    }
    return tester;
}

void tester_free(Tester *tester)
{
    search_free(&tester->search);
    for (size_t i = 0; i < COUNT_OF(tester->subjects) && !tester->options->machine; i++)
        interp_free(tester->subjects[i].interp);
    if (tester->copy)
        module_free(tester->copy);
}

/* A run does not watch the clock, so a short time limit must lower its fuel. */
static uint64_t affordable(const Tester *tester, uint64_t fuel)
{
    double most = validate_seconds(tester->options) * FUEL_PER_SECOND;
    return most < (double)fuel ? MAX((uint64_t)most, QUICK_FUEL) : fuel;
}

static void set_fuel(Tester *tester, uint64_t fuel)
{
    fuel = affordable(tester, fuel);
    tester->interp_options.fuel = fuel;
    for (size_t i = 0; i < COUNT_OF(tester->subjects); i++)
        interp_set_fuel(tester->subjects[i].interp, fuel);
}

/* A step of our own pipeline is a pair of bodies for one symbol. */
static RefineOptions refine_options(const Tester *tester)
{
    return (RefineOptions){.own_target = tester->copy != NULL, .early_exits = true};
}

static bool stores_padding(const Func *f)
{
    Arena arena = {0};
    bool is_padded = false;
    for (Value v = 1; v < f->insts.count && !is_padded; v++) {
        Type type = value_op(f, v) == OP_STORE ? value_type(f, operand(f, v, 1)) : TYPE_VOID;
        if (!type_is_aggregate(f->module, type))
            continue;
        uint64_t size = 0;
        Pieces pieces = pieces_of(&arena, f->module, type);
        for (uint32_t i = 0; i < pieces.count; i++)
            size += piece_size(pieces.items[i]);
        is_padded = size < type_store_size(f->module, type);
    }
    arena_free(&arena);
    return is_padded;
}

/* The interpreter gives each side's outside variables only the alignment that it states. */
static bool declares_less_alignment(const Module *source, const Module *target)
{
    EACH_SYMBOL (id, target) {
        const Symbol *symbol = module_symbol(target, id);
        SymbolId twin =
            symbol->kind == SYMBOL_VARIABLE && !symbol->data && type_is_sized(target, symbol->type)
                ? module_find(source, symbol->name)
                : NO_SYMBOL;
        if (twin && type_is_sized(source, module_symbol(source, twin)->type) &&
            symbol_align(target, symbol) < symbol_align(source, module_symbol(source, twin)))
            return true;
    }
    return false;
}

/* Why the difference that was found may be no fault, or NULL. */
static const char *excuse(const Tester *tester)
{
    if (tester->options->knows_callers)
        return "the two differ, but perhaps not as the module calls them";
    if (declares_less_alignment(tester->functions[0]->module, tester->functions[1]->module))
        return "the two differ if an outside variable has only the alignment that the target "
               "states";
    if (tester->search.comparison.difference == DIFFERENCE_POISON &&
        stores_padding(tester->functions[0]))
        return "the two differ if a store leaves padding undef, but some tools take it for poison";
    return NULL;
}

static void refute(Tester *tester, const RunInput *input)
{
    Validation *result = tester->result;
    const char *doubt = excuse(tester);
    result->verdict = doubt ? PROOF_UNKNOWN : PROOF_REFUTED;
    text_truncate(&result->detail, 0);
    if (doubt)
        text_format(&result->detail, "%s:\n", doubt);
    text_truncate(&result->witness, 0);
    input_print(&result->witness, input);
    trace_describe(&result->detail, tester->functions, tester->interp_options, input,
                   &tester->search.comparison);
    if (!input_can_be_defined(input))
        return;
    for (size_t i = 0; i < COUNT_OF(result->reproducers) && tester->options->wants_reproducers;
         i++) {
        Module *runnable = input_runnable_module(input, tester->functions[i]);
        print_module(&result->reproducers[i], runnable);
        module_free(runnable);
    }
}

static bool machine_differs(Tester *tester, const RunInput *input)
{
    const MachineRunner *runner = tester->options->machine;
    if (!runner->differs(runner, func_symbol(tester->functions[0])->name, input,
                         &tester->result->detail))
        return false;
    tester->result->verdict = PROOF_REFUTED;
    return true;
}

static bool try_inputs(Tester *tester, uint64_t seed, uint64_t inputs, uint64_t fuel)
{
    SearchOptions options = {refine_options(tester), seed, inputs,
                             affordable(tester, fuel) * STEPS_PER_FUEL, tester->tries_undef};
    set_fuel(tester, fuel);
    if (refine_search(tester->subjects[0], tester->subjects[1], options, &tester->search) !=
        RUN_MISMATCH)
        return false;
    refute(tester, &tester->search.input);
    return true;
}

bool tester_quick_search(Tester *tester)
{
    return try_inputs(tester, 0, QUICK_INPUTS, QUICK_FUEL);
}

bool tester_search(Tester *tester, double deadline)
{
    if (tester->options->machine)
        return machine_differs(tester, NULL);
    for (uint64_t round = 0; round < SEARCH_ROUNDS && (!round || thread_seconds() < deadline);
         round++)
        if (try_inputs(tester, round + 1, SEARCH_INPUTS, (uint64_t)SEARCH_FUEL << round / 2 * 2))
            return true;
    return false;
}

/* See RefineOptions.enumerates_undef. A shuffle may use one lane twice. */
static bool is_integer_expression(const Func *f)
{
    const Attrs *result = &func_attrs(f)->result;
    if (result->bits || result->range_count || result->nofpclass)
        return false;
    bool *is_used = heap_alloc(f->insts.count), holds = true;
    for (Value v = block_at(f, ENTRY_BLOCK)->first; holds && value_op(f, v) != OP_RET;
         v = inst_at(f, v)->next) {
        Op op = value_op(f, v);
        holds = !op_has(op, TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED | TRAIT_TERMINATES) &&
                op != OP_SHUFFLE && op != OP_FREEZE && op != OP_CALL &&
                !type_is_pointer(value_type(f, v)) && !inst_at(f, v)->attrs;
        for (uint32_t i = 0; holds && i < operand_count(f, v); i++) {
            Value x = operand(f, v, i);
            holds = type_is_int(type_scalar(f->module, value_type(f, x))) &&
                    !(is_used[x] && value_is_inst(f, x));
            is_used[x] = true;
        }
    }
    free(is_used);
    return holds;
}

bool tester_replay(Tester *tester, const RunInput *input)
{
    if (tester->options->machine)
        return machine_differs(tester, input);
    RefineOptions options = refine_options(tester);
    options.enumerates_undef = is_integer_expression(tester->functions[0]);
    set_fuel(tester, REPLAY_FUEL);
    if (!input_fits(input, tester->functions[0]) ||
        refine_replay(tester->subjects[0], tester->subjects[1], input, options,
                      &tester->search.comparison) != RUN_MISMATCH)
        return false;
    refute(tester, input);
    return true;
}
