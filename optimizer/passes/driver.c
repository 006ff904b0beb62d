/* Runs passes. Everything that is not a transformation happens here: caching analyses, counting
 * steps, timing, verifying and reporting changes. */
#include "optimizer/passes/inline/inline.h"
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/references.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/strip.h"
#include "optimizer/ir/verify.h"
#include "optimizer/passes/schedule.h"
#include "optimizer/support/random.h"

#include <string.h>
#include <time.h>

enum { FLIP_PERCENT = 25, LEAST_COMPACTED = 256 };
/* In instructions. A small module may grow fivefold, and a very large one by about a quarter. */
enum { COPY_ALLOWANCE = 20000, COPY_FACTOR = 4, LARGE_COPY_ALLOWANCE = 200000 };

typedef enum Scope { SCOPE_FUNCTION, SCOPE_MODULE } Scope;

typedef struct Pass {
    const char *name;
    bool (*run)(PassContext *context);
    Scope scope;
} Pass;

static const Pass pass_table[] = {
#define PASS(id, name, function, scope, summary) {name, function, SCOPE_##scope},
#include "optimizer/passes/passes.def"
#undef PASS
};

/* When each pass last ran on one function, and last changed it. A time is a place in the schedule
 * from 1, and 0 is never. Only a level's schedule asks, and those are short. */
typedef struct History {
    uint8_t ran[PASS_COUNT];
    uint8_t changed[PASS_REQUEST + 1];
    bool visited;
    bool is_rigid; /* known once it is visited */
    IdList simplified;
} History;

typedef struct Driver {
    PassContext context;
    PipelineResult result;
    PassId pass; /* the one that is running */
    Schedule schedule;
    uint32_t place;           /* in it, of the pass that is running */
    VEC(History *) histories; /* by symbol, made on demand */
    bool stopped;
    uint32_t surveyed_at; /* the time of the last survey of the module, or 0 */
    GlobalUsage usage;
    uint64_t copies_left;
    Random flips;
    Arena lasting;
    Arena scratch;
    Arena analyses;
    const Dominators *dom; /* these two are of context.f at `analyzed_version`, or NULL */
    const Loops *loops;
    uint32_t analyzed_version;
} Driver;

const char *pass_name(PassId pass)
{
    return pass_table[pass].name;
}

PassId pass_find(const char *name, size_t length)
{
    PassId pass = 0;
    while (pass < PASS_COUNT &&
           (strlen(pass_name(pass)) != length || memcmp(pass_name(pass), name, length) != 0))
        pass++;
    return pass;
}

const Dominators *pass_dominators(PassContext *context)
{
    Driver *driver = context->driver;
    if (!driver->dom || driver->analyzed_version != context->f->cfg_version) {
        arena_reset(&driver->analyses);
        driver->dom = dom_compute(context->f, &driver->analyses);
        driver->loops = NULL;
        driver->analyzed_version = context->f->cfg_version;
    }
    return driver->dom;
}

const Loops *pass_loops(PassContext *context)
{
    Driver *driver = context->driver;
    const Dominators *dom = pass_dominators(context);
    if (!driver->loops)
        driver->loops = loops_compute(context->f, dom, &driver->analyses);
    return driver->loops;
}

GlobalUsage *pass_global_usage(PassContext *context)
{
    return context->driver->surveyed_at ? &context->driver->usage : NULL;
}

GlobalUsage *pass_survey_module(PassContext *context)
{
    Driver *driver = context->driver;
    global_usage_survey(&driver->usage, context->module);
    driver->surveyed_at = driver->place + 1;
    return &driver->usage;
}

Alias *pass_alias(PassContext *context)
{
    return alias_new(context->f, pass_global_usage(context), context->scratch);
}

bool pass_heuristic(PassContext *context, bool choice)
{
    if (LIKELY(!context->options->stress_seed))
        return choice;
    return choice != random_percent(&context->driver->flips, FLIP_PERCENT);
}

static bool take_step(Driver *driver, const char *rule)
{
    const PipelineOptions *options = driver->context.options;
    if (driver->stopped || (options->has_step_limit && driver->result.steps == options->step_limit))
        return false;
    const Func *f = driver->context.f;
    driver->result.steps++;
    driver->result.last = (PipelineStep){driver->pass, rule, f ? func_symbol(f)->name : NULL};
    return true;
}

bool pass_rule_may_fire(PassContext *context, uint32_t rule, const char *name)
{
    if (!take_step(context->driver, name))
        return false;
    if (context->options->counters)
        context->options->counters->rules[rule]++;
    return true;
}

void pass_remark(PassContext *context, uint32_t line, const char *format, ...)
{
    Text *remarks = context->options->remarks;
    if (!remarks)
        return;
    text_format(remarks, "%s:%u: %s: ", context->f ? func_symbol(context->f)->name : "module", line,
                pass_name(context->driver->pass));
    va_list arguments;
    va_start(arguments, format);
    text_vformat(remarks, format, arguments);
    va_end(arguments);
    text_add_char(remarks, '\n');
}

void pass_count_change(PassContext *context)
{
    if (context->options->counters)
        context->options->counters->passes[context->driver->pass]++;
}

bool pass_may_copy(PassContext *context, uint32_t count)
{
    return count <= context->driver->copies_left;
}

void pass_note_copy(PassContext *context, uint32_t count)
{
    context->driver->copies_left -= count;
}

static void select_func(Driver *driver, Func *f)
{
    driver->context.f = f;
    driver->dom = NULL;
}

static History *history_of(Driver *driver, SymbolId id)
{
    if (id >= driver->histories.count) {
        uint32_t count = 2 * driver->context.module->symbols.count;
        History **grown = ARENA_ARRAY(&driver->lasting, History *, count);
        for (uint32_t i = 0; i < driver->histories.count; i++)
            grown[i] = driver->histories.items[i];
        driver->histories.items = grown;
        driver->histories.count = count;
    }
    if (!driver->histories.items[id])
        driver->histories.items[id] = ARENA_NEW(&driver->lasting, History);
    return driver->histories.items[id];
}

static uint8_t now(const Driver *driver)
{
    return (uint8_t)(driver->place + 1);
}

IdList *pass_simplified(PassContext *context)
{
    return &history_of(context->driver, context->f->symbol)->simplified;
}

void pass_ask_for_clean_up(PassContext *context)
{
    history_of(context->driver, context->f->symbol)->changed[PASS_REQUEST] = now(context->driver);
}

static void reject(Driver *driver)
{
    driver->result.invalid = true;
    driver->stopped = true;
}

static void report_change(Driver *driver, const Func *before)
{
    const PipelineOptions *options = driver->context.options;
    const Func *f = driver->context.f;
    PassChange change = {driver->pass, before, f, driver->usage.relied_on};
    if (options->verify && !verify_func(f, &driver->result.error))
        reject(driver);
    else if (before && !options->on_change(options->user, &change))
        driver->stopped = true;
}

/* The next pass will most likely want dominators, and they tell what is reachable. They
 * say nothing of other blocks, so they stay true when those go. */
static void remove_unreachable(Driver *driver)
{
    Func *f = driver->context.f;
    cfg_remove_other_blocks(f, pass_dominators(&driver->context)->order, &driver->scratch);
    driver->analyzed_version = f->cfg_version;
}

static bool edit_func(Driver *driver, bool (*edit)(PassContext *, void *), void *user)
{
    Func *f = driver->context.f;
    Func *before = driver->context.options->on_change ? func_clone(f) : NULL;
    uint32_t version = f->cfg_version;
    driver->usage.relied_on = false;
    bool changed = edit(&driver->context, user);
    if (f->cfg_version != version) {
        remove_unreachable(driver);
        changed = true;
    }
    if (changed) {
        history_of(driver, f->symbol)->changed[driver->pass] = now(driver);
        report_change(driver, before);
    }
    if (before)
        func_free(before);
    return changed;
}

bool pass_edit(PassContext *context, Func *f, bool (*edit)(PassContext *, void *), void *user)
{
    Driver *driver = context->driver;
    if (driver->stopped || func_rigid_control(f))
        return false;
    select_func(driver, f);
    bool changed = edit_func(driver, edit, user);
    select_func(driver, NULL);
    return changed;
}

static bool call_pass(PassContext *context, void *pass)
{
    return pass_table[*(PassId *)pass].run(context);
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Passes size their arrays by the highest id, so gaps cost time. */
static void compact_if_sparse(Driver *driver)
{
    Func *f = driver->context.f;
    if (f->deleted_count < LEAST_COMPACTED || f->deleted_count < f->insts.count / 3 * 2)
        return;
    func_compact(f);
    pass_simplified(&driver->context)->count = 0;
    driver->dom = NULL;
}

static bool run_pass(Driver *driver)
{
    PassContext *context = &driver->context;
    PassId pass = driver->pass = driver->schedule.items[driver->place].pass;
    if (!take_step(driver, NULL))
        return false;
    double *seconds = context->options->pass_seconds;
    double start = seconds ? thread_seconds() : 0;
    bool changed = context->f ? edit_func(driver, call_pass, &pass) : call_pass(context, &pass);
    arena_reset(&driver->scratch);
    if (changed)
        pass_count_change(context);
    if (changed && context->f && !driver->stopped)
        compact_if_sparse(driver);
    if (seconds)
        seconds[pass] += thread_seconds() - start;
    return changed;
}

static bool is_function_pass(const Driver *driver, uint32_t place)
{
    return pass_table[driver->schedule.items[place].pass].scope == SCOPE_FUNCTION;
}

/* A new survey of the globals concerns every function. */
static bool is_due(const Driver *driver, const History *history, Scheduled next)
{
    uint8_t ran = history->ran[next.pass];
    if (!next.after || !ran || ((next.after >> PASS_GLOBALS & 1) && driver->surveyed_at > ran))
        return true;
    for (PassSet rest = next.after & low_mask(PASS_REQUEST + 1); rest; rest &= rest - 1)
        if (history->changed[__builtin_ctzll(rest)] > ran)
            return true;
    return false;
}

static void run_on_func(Driver *driver, Func *f, uint32_t start, uint32_t end, bool may_defer)
{
    History *history = history_of(driver, f->symbol);
    bool is_new = !history->visited;
    history->visited = true;
    history->is_rigid |= is_new && func_rigid_control(f);
    if (history->is_rigid)
        return;
    select_func(driver, f);
    if (is_new)
        remove_unreachable(driver);
    for (driver->place = start; driver->place < end; driver->place++) {
        Scheduled next = driver->schedule.items[driver->place];
        if (!is_function_pass(driver, driver->place) || !is_due(driver, history, next) ||
            (may_defer && next.deferrable && inline_is_expected(&driver->context)))
            continue;
        history->ran[next.pass] = now(driver);
        run_pass(driver);
    }
    select_func(driver, NULL);
}

static void run_bottom_up(Driver *driver, uint32_t start, uint32_t end)
{
    Module *m = driver->context.module;
    IdList order = symbols_bottom_up(m, true, &driver->lasting);
    for (uint32_t i = 0; i < order.count && !driver->stopped; i++) {
        Func *f = module_symbol(m, order.items[i])->body;
        if (f)
            run_on_func(driver, f, start, end, true);
    }
}

static void run_on_module(Driver *driver)
{
    PassContext *context = &driver->context;
    for (uint32_t start = 0, end = 0; start < driver->schedule.count; start = end) {
        while (end < driver->schedule.count && is_function_pass(driver, end))
            end++;
        if (end > start) {
            run_bottom_up(driver, start, end);
            continue;
        }
        driver->place = end++;
        if (context->module->layout.has_other_spaces)
            continue;
        if (run_pass(driver) && context->options->verify && !driver->stopped &&
            !verify_module(context->module, &driver->result.error))
            reject(driver);
    }
}

static uint64_t copy_budget(const Module *m, const Func *only)
{
    uint64_t size = only ? only->insts.count : 0;
    for (SymbolId id = 1; !only && id < m->symbols.count; id++)
        size += module_symbol(m, id)->body ? module_symbol(m, id)->body->insts.count : 0;
    return COPY_ALLOWANCE + MIN(COPY_FACTOR * size, LARGE_COPY_ALLOWANCE + size / 4);
}

static bool run_pipeline(Module *m, Func *only, const PipelineOptions *options,
                         PipelineResult *result)
{
    Driver driver = {.copies_left = copy_budget(m, only), .flips = {~options->stress_seed}};
    driver.context = (PassContext){m, NULL, &driver.scratch, options, &driver};
    if (!module_is_narrow(m))
        driver.schedule = schedule_passes(options, &driver.lasting);
    if (driver.schedule.count)
        module_strip(m);
    if (!only)
        run_on_module(&driver);
    else if (driver.schedule.count)
        run_on_func(&driver, only, 0, driver.schedule.count, false);
    if (result)
        *result = driver.result;
    for (SymbolId id = 0; id < driver.histories.count; id++)
        if (driver.histories.items[id])
            VEC_FREE(&driver.histories.items[id]->simplified);
    global_usage_free(&driver.usage);
    arena_free(&driver.lasting);
    arena_free(&driver.scratch);
    arena_free(&driver.analyses);
    return !driver.stopped;
}

bool pipeline_run(Module *m, const PipelineOptions *options, PipelineResult *result)
{
    return run_pipeline(m, NULL, options, result);
}

bool pipeline_run_func(Func *f, const PipelineOptions *options, PipelineResult *result)
{
    return run_pipeline(f->module, f, options, result);
}
