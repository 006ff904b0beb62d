/* Inlines the calls of one function whose cost is below a threshold.
 *
 * The driver visits callees first, so they are already simplified and have had their own calls
 * inlined. Calls that arrive with a callee's body are not considered again unless they have just
 * become direct, which bounds the work on recursion. Budgets bound the growth of the function, of
 * its frame and of the module. */

#include "optimizer/passes/inline/inline.h"

#include "optimizer/analysis/rarity.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/passes/inline/cost.h"
#include "optimizer/passes/inline/splice.h"

#include <inttypes.h>

enum {
    THRESHOLD_AT_O1 = 100,
    THRESHOLD_AT_O2 = 225,
    HINT_BONUS = 100,
    LOOP_BONUS = 150,
    MAX_CALLS_FOR_LOOP_BONUS = 8,
    /* Outside loops, the calls to one function share this much, down to a least threshold. */
    SHARED_THRESHOLD = 1600,
    LEAST_SHARE = 60,
    COLD_THRESHOLD = 25,
    RARE_THRESHOLD = 45,
    /* The last call to an internal function takes its body along, so nothing grows. */
    LAST_CALL_THRESHOLD = 10000,
    /* In instructions: a function may grow by the first, plus the second times its own size. */
    GROWTH_ALLOWANCE = 4000,
    GROWTH_FACTOR = 4,
    MAX_CALLEE_VALUES = 8000,
    /* Programs use alwaysinline as templates. Only this share of such a copy counts against the
     * module's budget, which is then just a bound on exponential growth. */
    FORCED_SHARE = 16,
    /* In bytes. */
    MAX_FRAME_GROWTH = 32 << 10,
    MAX_RECURSIVE_FRAME_GROWTH = 1024,
};

typedef struct Callee {
    Func *body;
    const char *obstacle; /* why no call to it can be inlined, or NULL */
    IdList order;
    CostModel *model; /* made for the first call that needs a walk */
    uint32_t size;
    uint32_t call_count;
    uint64_t frame_size;
    bool calls_indirectly;
} Callee;

typedef struct Site {
    Value call;
    bool in_loop;
    bool is_rare;
    bool arrived; /* with the body of another callee */
} Site;

typedef struct Inliner {
    PassContext *context;
    Func *f;
    Arena *arena;
    GlobalUsage *usage;
    IdMap callee_index;
    VEC(Callee) callees;
    VEC(Site) sites;
    uint64_t growth_left;
    uint64_t frame_left;
} Inliner;

static uint32_t live_values(const Func *f)
{
    return f->insts.count - f->deleted_count;
}

static const char *inst_obstacle(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_ALLOCA: return alloca_is_static(f, v) ? NULL : "its frame has no fixed size";
    case OP_STACKSAVE:
    case OP_STACKRESTORE: return "its frame has no fixed size";
    case OP_GUARD:
    case OP_DEOPTIMIZE: return "it has a side exit";
    case OP_CALL:
        if (call_callee(f, v) == f->symbol)
            return "it is recursive";
        return call_attr_bits(f, v) & ATTR_RETURNS_TWICE ? "it calls setjmp or the like" : NULL;
    default: return NULL;
    }
}

static void measure_callee(Callee *callee, Arena *arena)
{
    const Func *f = callee->body;
    callee->order = cfg_reverse_postorder(f, arena);
    for (uint32_t i = 0; i < callee->order.count && !callee->obstacle; i++) {
        EACH_INST (v, f, callee->order.items[i]) {
            uint64_t bytes;
            if (value_op(f, v) == OP_ALLOCA && alloca_size(f, v, &bytes))
                callee->frame_size += bytes;
            if (!callee->obstacle)
                callee->obstacle = inst_obstacle(f, v);
            callee->calls_indirectly |= value_op(f, v) == OP_CALL && !call_callee(f, v);
            callee->call_count += value_op(f, v) == OP_CALL;
            callee->size++;
        }
    }
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (attrs_parameter(func_attrs(f), i)->bits & ATTR_BYVAL)
            callee->frame_size += type_size(f->module, attrs_parameter(func_attrs(f), i)->pointee);
}

/* What the callee asks of code generation would be lost in a caller that does not ask it too. */
static bool loses_requests(const Attrs *caller, const Attrs *callee)
{
    for (uint32_t i = 0; i < callee->listed_count; i++) {
        const Attribute *request = &callee->listed[i];
        if (attr_table[request->kind].class != ATTR_CLASS_CODE ||
            request->kind == ATTRIBUTE_UWTABLE || request->kind == STRING_ATTRIBUTE_TARGET_CPU ||
            request->kind == STRING_ATTRIBUTE_FRAME_POINTER)
            continue;
        const char *own = attrs_value(caller, request->kind),
                   *wanted = request->value ? request->value : "";
        if (!own ||
            (strcmp(own, wanted) != 0 &&
             !(request->kind == STRING_ATTRIBUTE_TARGET_FEATURES && features_include(own, wanted))))
            return true;
    }
    return false;
}

static const char *symbol_obstacle(const Inliner *inliner, const Symbol *symbol)
{
    const Attrs *own = &func_attrs(inliner->f)->function;
    const Attrs *attrs = &func_attrs(symbol->body)->function;
    if (symbol->body->symbol == inliner->f->symbol)
        return "it is recursive";
    if (symbol_is_interposable(symbol))
        return "the linker may replace it";
    if (type_info(inliner->f->module, symbol->type)->variadic)
        return "it is variadic";
    if (func_rigid_control(symbol->body))
        return "it handles exceptions or makes a musttail call";
    if (attrs->unmodelled || own->unmodelled || (attrs->bits & ATTR_RETURNS_TWICE) ||
        ((attrs->bits ^ own->bits) & ATTR_NULL_POINTER_IS_VALID))
        return "its attributes do not suit the caller";
    if (attrs->bits & ATTR_ALWAYSINLINE)
        return NULL;
    if (loses_requests(own, attrs))
        return "it is to be compiled otherwise than the caller";
    return live_values(symbol->body) > MAX_CALLEE_VALUES ? "it is too large" : NULL;
}

static Callee *callee_of(Inliner *inliner, SymbolId id)
{
    uint32_t number = idmap_get(&inliner->callee_index, id);
    if (!number) {
        const Symbol *symbol = module_symbol(inliner->f->module, id);
        Callee callee = {.body = symbol->body, .obstacle = symbol_obstacle(inliner, symbol)};
        if (!callee.obstacle)
            measure_callee(&callee, inliner->arena);
        ARENA_PUSH(inliner->arena, &inliner->callees, callee);
        number = inliner->callees.count;
        idmap_put(&inliner->callee_index, id, number);
    }
    return &inliner->callees.items[number - 1];
}

static SymbolUsage *usage_of(const GlobalUsage *usage, SymbolId id)
{
    return usage && id < usage->symbols.count ? &usage->symbols.items[id] : NULL;
}

static bool has_one_call(const GlobalUsage *usage, SymbolId id)
{
    const SymbolUsage *own = usage_of(usage, id);
    return own && !own->usage && own->calls == 1;
}

bool inline_is_expected(PassContext *context)
{
    const Func *f = context->f;
    return has_one_call(pass_global_usage(context), f->symbol) &&
           !context->options->has_inline_threshold &&
           !(func_attrs(f)->function.bits & (ATTR_NOINLINE | ATTR_COLD | ATTR_NORETURN)) &&
           live_values(f) < LAST_CALL_THRESHOLD / INSTRUCTION_COST;
}

static int64_t threshold_for(const Inliner *inliner, Site site)
{
    const PipelineOptions *options = inliner->context->options;
    const Func *f = inliner->f;
    AttrBits bits = call_attr_bits(f, site.call);
    if (bits & ATTR_ALWAYSINLINE)
        return INT32_MAX;
    if (options->has_inline_threshold)
        return options->inline_threshold;
    if (bits & (ATTR_COLD | ATTR_NORETURN))
        return COLD_THRESHOLD;
    if (has_one_call(inliner->usage, call_callee(f, site.call)))
        return LAST_CALL_THRESHOLD;
    if (site.is_rare)
        return RARE_THRESHOLD;
    const SymbolUsage *usage = usage_of(inliner->usage, call_callee(f, site.call));
    uint32_t calls = usage ? MAX(usage->calls, 1) : 1;
    uint32_t threshold = options->level == 1 ? THRESHOLD_AT_O1 : THRESHOLD_AT_O2;
    if (!site.in_loop && !(bits & ATTR_INLINEHINT))
        return MIN(threshold, MAX(LEAST_SHARE, SHARED_THRESHOLD / calls));
    if (options->level == 1)
        return threshold;
    return threshold + (bits & ATTR_INLINEHINT ? HINT_BONUS : 0) +
           (site.in_loop && calls <= MAX_CALLS_FOR_LOOP_BONUS ? LOOP_BONUS : 0);
}

static bool byval_matches(const Func *f, Value call, const Func *callee)
{
    const AttrList *site = attrs_get(f->module, inst_at(f, call)->attrs);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        if (attrs_parameter(site, i)->bits & ~attrs_parameter(func_attrs(callee), i)->bits &
            ATTR_BYVAL)
            return false;
    return true;
}

static bool is_forced(const Func *f, Value call)
{
    return call_attr_bits(f, call) & ATTR_ALWAYSINLINE;
}

static uint32_t charged_size(const Func *f, Value call, const Callee *callee)
{
    return is_forced(f, call) ? callee->size / FORCED_SHARE + 1 : callee->size;
}

static const char *site_obstacle(const Inliner *inliner, Value call, const Callee *callee)
{
    const Func *f = inliner->f;
    if (callee->obstacle)
        return callee->obstacle;
    if (call_attr_bits(f, call) & ATTR_NOINLINE)
        return "it is marked noinline";
    if (inst_at(f, call)->aux != func_symbol(callee->body)->type ||
        !byval_matches(f, call, callee->body))
        return "the call's type differs from its own";
    if (callee->frame_size > inliner->frame_left && !is_forced(f, call))
        return "the caller's frame would grow too much";
    if (callee->size > inliner->growth_left && !is_forced(f, call))
        return "the caller has used up its budget";
    return pass_may_copy(inliner->context, charged_size(f, call, callee))
               ? NULL
               : "the module has used up its budget";
}

/* A body that loses its last call is about to go, so its own calls have only moved. */
static void count_calls(const Inliner *inliner, const Func *callee)
{
    SymbolUsage *own = usage_of(inliner->usage, callee->symbol);
    if (!own || (own->calls && --own->calls == 0 && !own->usage))
        return;
    for (Value v = 1; v < callee->insts.count; v++)
        if (value_op(callee, v) == OP_CALL && usage_of(inliner->usage, call_callee(callee, v)))
            usage_of(inliner->usage, call_callee(callee, v))->calls++;
}

/* The caller's mustprogress does not bind its callees. */
static void reconcile_attributes(Func *f, const Func *callee)
{
    if (!f->unmodelled)
        f->unmodelled = callee->unmodelled;
    AttrList list = *func_attrs(f);
    if (!(list.function.bits & ATTR_MUSTPROGRESS) ||
        (func_attrs(callee)->function.bits & (ATTR_MUSTPROGRESS | ATTR_WILLRETURN)))
        return;
    list.function.bits &= ~(AttrBits)ATTR_MUSTPROGRESS;
    func_symbol(f)->attrs = attrs_intern(f->module, &list);
}

/* A call through a parameter may have become direct. Which ones did is not known, so this takes
 * every copied call to a function whose address is in use. */
static void add_revealed_sites(Inliner *inliner, const Func *callee, Value first_new, bool in_loop)
{
    const Func *f = inliner->f;
    for (Value v = first_new; v < f->insts.count; v++) {
        SymbolId id = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
        const SymbolUsage *usage = usage_of(inliner->usage, id);
        if (id != callee->symbol && module_symbol(f->module, id)->body && (!usage || usage->usage))
            ARENA_PUSH(inliner->arena, &inliner->sites, (Site){v, in_loop, .arrived = true});
    }
}

/* Exact for a remark; otherwise only on the right side of the threshold. */
static int64_t site_cost(const Inliner *inliner, Callee *callee, Value call, int64_t threshold)
{
    bool exact = inliner->context->options->remarks != NULL;
    int64_t most = cost_at_most(callee->body, callee->size, callee->call_count);
    if (most < threshold && !exact)
        return most;
    if (!callee->model)
        callee->model = cost_model_new(callee->body, callee->order, inliner->arena);
    return cost_of_inlining(callee->model, inliner->f, call, exact ? INT64_MAX : threshold);
}

static bool try_site(Inliner *inliner, Site site)
{
    PassContext *context = inliner->context;
    Func *f = inliner->f;
    Callee *callee = callee_of(inliner, call_callee(f, site.call));
    const char *name = func_symbol(callee->body)->name;
    uint32_t line = inst_at(f, site.call)->line;
    const char *obstacle = site_obstacle(inliner, site.call, callee);
    if (obstacle) {
        pass_remark(context, line, "kept the call to @%s: %s", name, obstacle);
        return false;
    }
    int64_t threshold = threshold_for(inliner, site);
    int64_t cost = site_cost(inliner, callee, site.call, threshold);
    bool inlines = pass_heuristic(context, cost < threshold);
    pass_remark(context, line, "%s @%s: cost %" PRId64 ", threshold %" PRId64,
                inlines ? "inlined" : "kept the call to", name, cost, threshold);
    if (!inlines)
        return false;
    Value first_new = f->insts.count;
    pass_note_copy(context, charged_size(f, site.call, callee));
    if (!is_forced(f, site.call)) {
        inliner->growth_left -= callee->size;
        inliner->frame_left -= callee->frame_size;
    }
    splice_call(f, site.call, callee->body, callee->order, inliner->arena);
    if (callee->calls_indirectly && !site.arrived)
        add_revealed_sites(inliner, callee->body, first_new, site.in_loop);
    reconcile_attributes(f, callee->body);
    count_calls(inliner, callee->body);
    return true;
}

/* Callees come first, so it may be news that one does not return. */
static bool end_paths_at_calls(Func *f, Arena *arena)
{
    bool changed = false;
    for (Value v = 1, limit = f->insts.count; v < limit; v++) {
        if (value_op(f, v) != OP_CALL || !(call_attr_bits(f, v) & ATTR_NORETURN) ||
            value_op(f, inst_at(f, v)->next) == OP_UNREACHABLE)
            continue;
        Builder end = builder_at_end(f, value_block(f, v));
        block_split(f, inst_at(f, v)->next);
        build_unreachable(&end);
        changed = true;
    }
    if (changed)
        cfg_remove_other_blocks(f, cfg_reverse_postorder(f, arena), arena);
    return changed;
}

static void find_sites(Inliner *inliner)
{
    const Func *f = inliner->f;
    const bool *rare = NULL;
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            inliner->growth_left += GROWTH_FACTOR;
            if (value_op(f, v) != OP_CALL || !module_symbol(f->module, call_callee(f, v))->body)
                continue;
            if (call_callee(f, v) == f->symbol)
                inliner->frame_left = MAX_RECURSIVE_FRAME_GROWTH;
            bool in_loop = loop_depth(pass_loops(inliner->context), b) > 0;
            IdList order = pass_dominators(inliner->context)->order;
            rare = rare ? rare : find_rare_blocks(f, order.items, order.count, inliner->arena);
            ARENA_PUSH(inliner->arena, &inliner->sites, (Site){v, in_loop, rare[b]});
        }
    }
}

bool run_inline(PassContext *context)
{
    Inliner inliner = {.context = context,
                       .f = context->f,
                       .arena = context->scratch,
                       .usage = pass_global_usage(context),
                       .callee_index = {.arena = context->scratch},
                       .growth_left = GROWTH_ALLOWANCE,
                       .frame_left = MAX_FRAME_GROWTH};
    bool changed = end_paths_at_calls(inliner.f, inliner.arena);
    find_sites(&inliner);
    uint32_t own_count = inliner.sites.count;
    /* Calls in loops get the budget first. Within a block the last goes first, so that splitting
     * the block moves little. */
    for (int in_loop = 1; in_loop >= 0; in_loop--)
        for (uint32_t i = own_count; i-- > 0;)
            if (inliner.sites.items[i].in_loop == in_loop)
                changed |= try_site(&inliner, inliner.sites.items[i]);
    for (uint32_t i = inliner.sites.count; i-- > own_count;)
        changed |= try_site(&inliner, inliner.sites.items[i]);
    return changed;
}
