/* Both functions are straight-line code for the edge that was taken. Their parameters are the
 * pointers among the names, which need objects; every other name becomes a constant. */
#include "smt/rule-proofs/counterexample.h"

#include "optimizer/rules/match.h"
#include "reference-interp/refinement/refine.h"

#include <inttypes.h>
#include <string.h>

/* Each object lies in a page of its own, in a range that the interpreter leaves free. */
enum { PAGE_BITS = 12, ARENA_BITS = 24, OBJECT_SIZE = 2048 };
#define ARENA_NUMBER UINT64_C(0x3000)

typedef struct Replay {
    const RuleEncoding *e;
    const Rule *rule;
    Solver *solver;
    Observation observation;
    RunInput input;
    VEC(Type) parameters;
    Value arguments[MAX_RULE_NODES];
    Builder at;
    Value built[MAX_RULE_NODES];
} Replay;

/* What the model chooses for a name, or for a phi as it was before; zero for other nodes. */
static RuleValue free_value(const RuleEncoding *e, NodeId id)
{
    NodeKind kind = e->of->form->rule.nodes[id].kind;
    return kind == NODE_VALUE || kind == NODE_CONSTANT ? e->values[id] : e->earlier[id];
}

static bool is_free_pointer(const RuleEncoding *e, NodeId id)
{
    return free_value(e, id).scalar.bits && case_type(e->of, id) == TYPE_PTR;
}

Term counterexample_is_replayable(const RuleEncoding *e, Observation observation)
{
    Terms *t = e->t;
    Term all = TERM_TRUE;
    for (NodeId id = 1; id < e->of->form->rule.node_count; id++) {
        const RuleNode *node = &e->of->form->rule.nodes[id];
        if (node->op == OP_GEP && e->values[id].scalar.bits)
            all = term_and(t, all,
                           term_ult(t, e->values[node->operands[2]].scalar.bits,
                                    term_const(t, 64, MAX_TYPE_SIZE)));
        if (!is_free_pointer(e, id))
            continue;
        RuleValue p = free_value(e, id);
        Term arena = term_extract(t, p.low, ARENA_BITS, 64 - ARENA_BITS);
        all = term_and(t, all, term_is(t, arena, ARENA_NUMBER));
        all = term_and(t, all, term_is(t, term_extract(t, p.low, 0, PAGE_BITS), 0));
        all = term_and(t, all, term_is(t, term_sub(t, p.high, p.low), OBJECT_SIZE));
    }
    RuleValue result = e->values[e->of->form->rule.left];
    if (observation == OBSERVE_RESULT)
        return all;
    return term_and(t, all,
                    term_and(t, term_ule(t, result.low, result.scalar.bits),
                             term_ult(t, result.scalar.bits, result.high)));
}

static uint64_t word_of(const Replay *r, Term x)
{
    return solver_value(r->solver, x).words[0];
}

static Scalar model_scalar(const Replay *r, NodeId id, RuleValue value)
{
    Scalar scalar = {.type = case_type(r->e->of, id)};
    scalar.poison = solver_holds(r->solver, value.scalar.poison);
    if (!scalar.poison)
        scalar.bits = solver_value(r->solver, value.scalar.bits);
    return scalar;
}

static uint32_t object_at(Replay *r, uint64_t address, uint64_t size)
{
    for (uint32_t i = 0; i < r->input.objects.count; i++)
        if (r->input.objects.items[i].address == address)
            return i + 1;
    uint32_t object = input_add_object(&r->input, NULL, size, 1);
    r->input.objects.items[object - 1].address = address;
    return object;
}

static void add_pointer_argument(Replay *r, NodeId id)
{
    RuleValue value = free_value(r->e, id);
    Scalar scalar = model_scalar(r, id, value);
    uint64_t low = word_of(r, value.low);
    if (!scalar.poison) {
        scalar.object = object_at(r, low, word_of(r, value.high) - low);
        scalar.bits.words[0] -= low;
    }
    Arena *arena = &r->input.arena;
    r->arguments[id] = func_arg(r->parameters.count);
    ARENA_PUSH(arena, &r->parameters, TYPE_PTR);
    ARENA_PUSH(arena, &r->input.arguments, (Datum){1, arena_copy(arena, &scalar, sizeof scalar)});
}

static Value model_constant(const Replay *r, NodeId id, RuleValue value)
{
    Func *f = r->at.f;
    Scalar scalar = model_scalar(r, id, value);
    if (r->arguments[id])
        return r->arguments[id];
    if (scalar.poison)
        return const_poison(f, scalar.type);
    return scalar.type == TYPE_PTR ? const_zero(f, TYPE_PTR)
                                   : const_wide(f, scalar.type, scalar.bits);
}

static Flags model_flags(const Replay *r, NodeId id)
{
    Flags flags = 0;
    for (uint32_t i = 0; i < MAX_NODE_FLAGS; i++)
        if (r->e->flags[id][i] && solver_holds(r->solver, r->e->flags[id][i]))
            flags |= rule_flag((Op)r->rule->nodes[id].op, i);
    return flags;
}

static Value build_side(Replay *r, NodeId id)
{
    const RuleNode *node = &r->rule->nodes[id];
    NodeId first = node->operands[0];
    if (r->built[id])
        return r->built[id];
    if (node_reads_phi(r->rule, id))
        return model_constant(r, first, r->e->earlier[first]);
    if (node->kind == NODE_PHI)
        return build_side(r, node->operands[r->e->of->edge - 1]);
    if (node->kind == NODE_SAME || node->kind == NODE_SETTLED)
        return build_side(r, first);
    if (node->kind == NODE_UNDEF)
        return const_undef(r->at.f, case_type(r->e->of, id));
    if (node->kind != NODE_OPERATION || (node->traits & NODE_IS_CONSTANT))
        return model_constant(r, id, r->e->values[id]);
    Value in[MAX_NODE_OPERANDS] = {0};
    for (uint32_t i = 0; i < node->count; i++)
        in[i] = build_side(r, node->operands[i]);
    return r->built[id] =
               build_rule_operation(&r->at, node, case_type(r->e->of, id), model_flags(r, id), in);
}

static SymbolId define_side(Replay *r, Module *m, const char *name, NodeId root)
{
    Type type = type_function(m, case_type(r->e->of, root), r->parameters.items,
                              r->parameters.count, false);
    SymbolId symbol = module_add(m, name, SYMBOL_FUNCTION, type);
    r->at = builder_at_end(func_define(m, symbol), ENTRY_BLOCK);
    memset(r->built, 0, sizeof r->built);
    Value result = build_side(r, root);
    if (r->observation == OBSERVE_LOAD)
        build_load(&r->at, TYPE_I8, result, 1);
    build_ret(&r->at, result);
    return symbol;
}

static void describe_name(const Replay *r, NodeId id, Text *out)
{
    const char *name = r->e->of->form->names[id];
    RuleValue value = free_value(r->e, id);
    if (!name || !value.scalar.bits)
        return;
    Scalar scalar = model_scalar(r, id, value);
    text_format(out, "%s = ", name);
    if (r->arguments[id] && !scalar.poison) {
        const Scalar *pointer = r->input.arguments.items[r->arguments[id] - func_arg(0)].scalars;
        text_format(out, "ptr object%u%+" PRId64 ", in an object of %d bytes", pointer->object,
                    (int64_t)pointer->bits.words[0], OBJECT_SIZE);
    } else {
        datum_describe(out, (Datum){1, &scalar});
    }
    text_add(out, r->rule->nodes[id].kind == NODE_PHI ? ", before the edge\n" : "\n");
}

/* Those of a matched operation that the rule leaves open. */
static void describe_flags(const Replay *r, NodeId id, Text *out)
{
    const char *name = r->e->of->form->flag_names[id];
    Flags flags = model_flags(r, id);
    if (name && r->e->values[id].scalar.bits)
        text_format(out, "%s =%s", name, flags ? "" : " no flags");
    else if (flags & ~r->rule->nodes[id].flags)
        text_format(out, "the matched %s has", op_table[r->rule->nodes[id].op].text);
    else
        return;
    for (; flags; flags &= flags - 1)
        text_format(out, " %s", rule_flag_text(flags & -flags));
    text_add_char(out, '\n');
}

static void describe(const Replay *r, const Comparison *comparison, Text *out)
{
    for (NodeId id = 1; id < r->rule->pattern_end; id++) {
        describe_name(r, id, out);
        describe_flags(r, id, out);
    }
    if (r->observation == OBSERVE_LOAD)
        text_add(out, "each side loads a byte from its result\n");
    text_add(out, "left side: ");
    outcome_describe(out, &comparison->source);
    text_add(out, "\nright side: ");
    outcome_describe(out, &comparison->target);
}

bool counterexample_replay(const RuleEncoding *e, Solver *solver, Observation observation,
                           Text *out)
{
    Replay r = {e, &e->of->form->rule, solver, observation};
    for (NodeId id = 1; id < r.rule->pattern_end; id++)
        if (is_free_pointer(e, id))
            add_pointer_argument(&r, id);
    Module *m = module_new();
    SymbolId left = define_side(&r, m, "left", r.rule->left);
    SymbolId right = define_side(&r, m, "right", r.rule->right);
    Interp *interp = interp_new(m, NULL);
    Comparison comparison = {0};
    bool differs = refine_replay((Subject){interp, left}, (Subject){interp, right}, &r.input,
                                 (RefineOptions){.own_target = true}, &comparison) == RUN_MISMATCH;
    if (differs)
        describe(&r, &comparison, out);
    comparison_free(&comparison);
    interp_free(interp);
    module_free(m);
    run_input_free(&r.input);
    return differs;
}
