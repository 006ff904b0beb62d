/* Changes a module in place. Small edits keep away from what holds a program together (exit
 * tests, addresses, divisors, shift amounts, the operands of flags); larger ones run the generator
 * in the middle of a block, on the values that dominate that point. */
#include "fuzz/generate/generator.h"

#include "optimizer/analysis/loops.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/verify.h"

enum { TRIES = 30, FRAGILE_DEPTH = 4, LARGE_FUNCTION = 300, SEARCHED_VALUES = 40, ADDED_SIZE = 12 };

typedef struct Mutator {
    Generator *g;
    const Module *donor;
    const Dominators *dom;
    uint8_t *fragile; /* by Value: how many more steps of its operands are fragile too, plus one */
} Mutator;

static bool is_numeric(const Generator *g, Value v)
{
    Type t = lane_type(g, type_of(g, v));
    return type_is_int(t) || type_is_float(t);
}

static void mark_fragile(Mutator *mutator, Value v, uint8_t depth)
{
    const Func *f = mutator->g->f;
    if (!value_is_inst(f, v) || mutator->fragile[v] >= depth)
        return;
    mutator->fragile[v] = depth;
    bool bounds_alone = value_op(f, v) == OP_AND && value_is_constant(f, operand(f, v, 1));
    for (uint32_t i = 0; !bounds_alone && i < operand_count(f, v); i++)
        mark_fragile(mutator, operand(f, v, i), depth - 1);
}

static bool steers_a_cycle(const Mutator *mutator, const Loops *loops, Block b)
{
    const Func *f = mutator->g->f;
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        Block succ = block_succ(f, b, i);
        if (loops->innermost[succ] != loops->innermost[b] ||
            mutator->dom->position[succ] <= mutator->dom->position[b])
            return true;
    }
    return false;
}

static void find_fragile(Mutator *mutator)
{
    Generator *g = mutator->g;
    const Func *f = g->f;
    const Loops *loops = loops_compute(f, mutator->dom, &g->arena);
    mutator->fragile = ARENA_ARRAY(&g->arena, uint8_t, f->insts.count);
    EACH_BLOCK (b, f) {
        if (steers_a_cycle(mutator, loops, b))
            mark_fragile(mutator, block_terminator(f, b), FRAGILE_DEPTH + 2);
        EACH_INST (v, f, b) {
            Op op = value_op(f, v);
            bool must_stay_defined =
                g->risk == RISK_NONE && (op_has(op, TRAIT_MAY_POISON) || inst_at(f, v)->flags);
            bool may_trap = op_has(op, TRAIT_MAY_TRAP) && op != OP_STORE && op != OP_CALL &&
                            !op_has(op, TRAIT_TERMINATES);
            if (op == OP_GEP || op == OP_ALLOCA || may_trap || must_stay_defined)
                mark_fragile(mutator, v, FRAGILE_DEPTH - 1);
        }
    }
}

static Value some_target(const Mutator *mutator)
{
    Generator *g = mutator->g;
    for (uint32_t i = 0; i < TRIES; i++) {
        Value v = below(g, g->f->insts.count);
        if (value_block(g->f, v) && !mutator->fragile[v])
            return v;
    }
    return NO_VALUE;
}

/* Nearest last, as if the generator had just written them. */
static void remember_dominating(const Mutator *mutator, Value before)
{
    Generator *g = mutator->g;
    Value found[SEARCHED_VALUES];
    uint32_t count = 0;
    Block b = value_block(g->f, before);
    for (Value v = inst_at(g->f, before)->prev; b && count < SEARCHED_VALUES;) {
        if (!v) {
            b = mutator->dom->parent[b];
            v = block_terminator(g->f, b);
            continue;
        }
        if (is_numeric(g, v))
            found[count++] = v;
        v = inst_at(g->f, v)->prev;
    }
    while (count)
        remember(g, found[--count]);
}

/* Cuts the block ahead of `before`, so that the generator may add control flow there. */
static Block open_gap(const Mutator *mutator, Value before)
{
    Generator *g = mutator->g;
    Block head = value_block(g->f, before);
    remember_dominating(mutator, before);
    g->at = builder_at_end(g->f, head);
    g->w.size_limit = g->f->insts.count - g->f->constants.count + ADDED_SIZE;
    g->w.iterations = MOST_ITERATIONS / 8;
    return block_split(g->f, before);
}

static void close_gap(Generator *g, Block tail)
{
    build_jump(&g->at, tail);
    block_merge_succ(g->f, g->at.block);
}

static Value through_statements(Generator *g, Value old)
{
    add_variable(g, convert(g, old, type_is_int(type_of(g, old)) ? type_of(g, old) : TYPE_I64));
    uint32_t carrier = add_variable(g, old);
    g->w.assignable = 1U << CHECKSUM | 1U << carrier;
    statements(g, 2);
    mix(g, g->w.variables.values[carrier]);
    return convert(g, g->w.variables.values[CHECKSUM], type_of(g, old));
}

static Value replacement(const Mutator *mutator, Value old)
{
    Generator *g = mutator->g;
    Type t = type_of(g, old);
    Value spliced =
        mutator->donor && percent(g, 35) ? splice_expression(g, mutator->donor, t) : NO_VALUE;
    if (spliced)
        return spliced;
    switch (below(g, func_size(g->f) > LARGE_FUNCTION ? 2 : 6)) {
    case 0: return some_constant(g, t);
    case 1: return leaf(g, t);
    case 2: return through_statements(g, old);
    default: remember(g, old); return expression(g, t, between(g, 1, 2));
    }
}

static bool operand_must_stay(const Func *f, Value v, uint32_t index)
{
    Shape shape = op_shape(value_op(f, v));
    return shape == SHAPE_PHI || shape == SHAPE_SIMD || shape == SHAPE_FRAME ||
           shape == SHAPE_ASSUME_BUNDLE || (inst_at(f, v)->flags & FLAG_INLINE && index == 2) ||
           (shape == SHAPE_SHUFFLE && index == 2) || (shape == SHAPE_INSERT_FIELD && index >= 2) ||
           ((shape == SHAPE_SWITCH || shape == SHAPE_EXTRACT_FIELD || shape == SHAPE_EXPECT) &&
            index >= 1);
}

static bool replace_operand(const Mutator *mutator, Value v)
{
    Generator *g = mutator->g;
    uint32_t index = below(g, operand_count(g->f, v));
    if (!operand_count(g->f, v) || operand_must_stay(g->f, v, index) ||
        !is_numeric(g, operand(g->f, v, index)))
        return false;
    Value old = operand(g->f, v, index);
    if (value_is_constant(g->f, old) && percent(g, 60)) {
        if (value_is_word_const(g->f, old))
            g->recent[0] = const_signed(g->f, old);
        operand_set(g->f, v, index, some_constant(g, type_of(g, old)));
    } else {
        Block tail = open_gap(mutator, v);
        operand_set(g->f, v, index, replacement(mutator, old));
        close_gap(g, tail);
    }
    /* Many intrinsics take only certain constants. */
    if (!verify_inst(g->f, v, &(Diagnostic){0}))
        operand_set(g->f, v, index, old);
    return true;
}

static bool change_operation(Generator *g, Value v)
{
    Inst *inst = inst_at(g->f, v);
    Flags flags = op_table[inst->op].flags & FLAG_POISONING & ~(Flags)FLAG_FAST;
    if (flags && g->risk != RISK_NONE && percent(g, 50)) {
        inst->flags = (Flags)random_next(&g->random) & flags;
        return true;
    }
    switch (op_shape(inst->op)) {
    case SHAPE_ICMP: inst->predicate = (uint8_t)some_int_predicate(g); return true;
    case SHAPE_FCMP: inst->predicate = (uint8_t)between(g, PRED_FALSE, PRED_TRUE); return true;
    case SHAPE_BRANCH: block_swap_succs(g->f, inst->block, 0, 1); return true;
    case SHAPE_INT_BINARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_OVERFLOW:
        inst->op = (uint8_t)some_op_like(g, inst->op);
        inst->flags &= op_table[inst->op].flags;
        return true;
    default:
        if (inst->op != OP_SEXT && inst->op != OP_ZEXT)
            return false;
        inst->op = inst->op == OP_SEXT ? OP_ZEXT : OP_SEXT;
        inst->flags = 0;
        return true;
    }
}

static bool remove_instruction(Generator *g, Value v)
{
    Op op = value_op(g->f, v);
    if (op == OP_BRANCH) {
        block_keep_succ(g->f, value_block(g->f, v), below(g, 2));
        return true;
    }
    if (op == OP_PHI || !operand_count(g->f, v) || op_has(op, TRAIT_WRITES | TRAIT_TERMINATES))
        return false;
    Value input = operand(g->f, v, below(g, operand_count(g->f, v)));
    if (type_of(g, input) != type_of(g, v))
        return false;
    inst_replace(g->f, v, input);
    return true;
}

static void remove_unused(Func *f)
{
    for (Value v = f->insts.count; v-- > 1;)
        if (value_block(f, v) && !value_is_used(f, v) && value_type(f, v) != TYPE_VOID &&
            !inst_has_effects(f, v) && value_op(f, v) != OP_LANDINGPAD)
            inst_delete(f, v);
}

static void mutate_function(Mutator *mutator, Func *f)
{
    Generator *g = mutator->g;
    func_compact(f);
    start_writing(g, f);
    mutator->dom = dom_compute(f, &g->arena);
    find_fragile(mutator);
    uint32_t removal_chance = func_size(f) > LARGE_FUNCTION ? 70 : 15;
    for (uint32_t i = 0; i < TRIES; i++) {
        Value v = some_target(mutator);
        if (v && (percent(g, removal_chance) ? remove_instruction(g, v)
                  : percent(g, 30)           ? change_operation(g, v)
                                             : replace_operand(mutator, v)))
            break;
    }
    remove_unused(f);
    func_compact(f);
}

static void survey(Generator *g, IdList *functions)
{
    EACH_SYMBOL (id, g->m) {
        const Symbol *symbol = module_symbol(g->m, id);
        const Data *data = symbol->kind == SYMBOL_VARIABLE ? symbol->data : NULL;
        if (symbol->body && !func_rigid_control(symbol->body))
            ARENA_PUSH(&g->arena, functions, id);
        else if (data && data->bytes && !data->states && !data->relocation_count &&
                 type_size(g->m, symbol->type) <= UINT16_MAX)
            ARENA_PUSH(&g->arena, &g->globals, id);
    }
}

void mutate_module(Module *m, const Module *donor, const GenerateOptions *options)
{
    Random seeder = {options->seed};
    Generator g = {.random = {random_next(&seeder)}, .options = options, .m = m};
    Mutator mutator = {.g = &g, .donor = donor == m ? NULL : donor};
    IdList functions = {0};
    survey(&g, &functions);
    draw_palette(&g);
    g.features &= ~(Features)(FEATURE_LIBRARY | FEATURE_GUARDS);
    for (uint32_t n = functions.count ? between(&g, 1, 3) : 0; n > 0; n--)
        mutate_function(&mutator,
                        module_symbol(m, functions.items[below(&g, functions.count)])->body);
    arena_free(&g.arena);
}
