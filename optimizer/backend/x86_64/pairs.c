/* AVX2. The legalizer splits a long vector into pieces of 128 bits and works on them in turn. In an
 * innermost loop, this joins two such instructions into one that is *doubled*: it keeps its type,
 * and does the same to both halves of a 256-bit register.
 *
 *   OP_PAIR        lower, upper -> doubled
 *   OP_UPPER       doubled -> its upper half; the lower half is a freeze that is not doubled
 *   OP_WIDEN_BOTH  vector -> doubled: OP_WIDEN_LOW and OP_WIDEN_HIGH of it
 *
 * A constant fills both halves. A doubled OP_NARROW takes all of its first operand, then all of its
 * second. */
#include "optimizer/analysis/address.h"
#include "optimizer/backend/x86_64/patterns.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/simd.h"

enum { HALF_BYTES = 16, MAX_ARITY = 3 };

typedef struct Halves {
    Value lower;
    Value upper;
} Halves;

typedef struct Pairer {
    Func *f;
    Arena *arena;
    const Dominators *dom;
    const Loops *loops;
    LoopId loop;
    IdMap *doubled;
    IdMap twins; /* from an instruction to the next, if that does the same to another piece */
    IdMap pairs; /* OP_PAIRs before the loop, by their halves */
    IdList uppers;
    IdList phis; /* three at a time: the doubled one, and the two that it replaces */
} Pairer;

static bool is_vector(const Func *f, Value v)
{
    return type_is_vector(f->module, value_type(f, v));
}

static bool is_shift(Op op)
{
    return op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
}

static bool can_double(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    switch (inst->op) {
    case OP_STORE: return is_vector(f, operand(f, v, 1)) && inst_is_simple(f, v);
    case OP_LOAD: return is_vector(f, v) && inst_is_simple(f, v);
    case OP_NARROW: return inst->aux == OP_TRUNC;
    case OP_SIMD: {
        SimdRecipe recipe = inst_simd(f, v)->recipe;
        return recipe == RECIPE_PAIRED_PRODUCTS || recipe == RECIPE_SUMMED_DISTANCES ||
               recipe == RECIPE_AVERAGE || recipe == RECIPE_HIGH_PRODUCT;
    }
    case OP_PHI:
    case OP_PART:
    case OP_JOIN:
    case OP_INSTRUCTION: return false;
    default: break;
    }
    bool all_vectors = is_vector(f, v) && inst->operand_count - 1 < MAX_ARITY;
    for (uint32_t i = 0; i < inst->operand_count && all_vectors; i++)
        all_vectors = is_vector(f, operand(f, v, i));
    return all_vectors;
}

static bool accesses_follow(const Func *f, Halves h)
{
    Location lower = address_decompose(f, operand(f, h.lower, 0), HALF_BYTES);
    Location upper = address_decompose(f, operand(f, h.upper, 0), HALF_BYTES);
    int64_t distance;
    return alias_distance(&lower, &upper, &distance) && distance == HALF_BYTES;
}

static bool are_twins(const Func *f, Halves h)
{
    const Inst *a = inst_at(f, h.lower), *b = inst_at(f, h.upper);
    if (!can_double(f, h.lower) || !can_double(f, h.upper) || a->type != b->type)
        return false;
    if (a->op == OP_WIDEN_LOW || a->op == OP_WIDEN_HIGH)
        return a->op == OP_WIDEN_LOW && b->op == OP_WIDEN_HIGH && a->aux == b->aux &&
               operand(f, h.lower, 0) == operand(f, h.upper, 0);
    if (a->op != b->op || a->predicate != b->predicate)
        return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (operand(f, h.upper, i) == h.lower ||
            value_type(f, operand(f, h.lower, i)) != value_type(f, operand(f, h.upper, i)))
            return false;
    if (a->op == OP_LOAD || a->op == OP_STORE)
        return accesses_follow(f, h);
    if (a->op == OP_SHUFFLE)
        return operand(f, h.lower, 2) == operand(f, h.upper, 2);
    return a->aux == b->aux && a->flags == b->flags &&
           (!is_shift(a->op) || operand(f, h.lower, 1) == operand(f, h.upper, 1) ||
            x86_shifts_each_lane(f, h.lower));
}

static void find_twins(Pairer *p, Block b)
{
    const Func *f = p->f;
    Value previous = NO_VALUE;
    EACH_INST (v, f, b) {
        if (value_op(f, v) == OP_GEP)
            continue;
        bool matches = previous && are_twins(f, (Halves){previous, v});
        if (matches)
            idmap_put(&p->twins, previous, v);
        previous = matches ? NO_VALUE : v;
    }
}

static Value mark_doubled(Pairer *p, Value v)
{
    idmap_put(p->doubled, v, true);
    return v;
}

static void replace_by_halves(Pairer *p, Builder *at, Halves h, Value whole)
{
    Value upper = build_unary(at, OP_UPPER, 0, whole);
    ARENA_PUSH(p->arena, &p->uppers, upper);
    value_replace_uses(p->f, h.upper, upper);
    value_replace_uses(p->f, h.lower, build_unary(at, OP_FREEZE, 0, whole));
}

/* Operands */

static Value whole_of(const Pairer *p, Halves h)
{
    const Func *f = p->f;
    bool is_split = value_op(f, h.lower) == OP_FREEZE && value_op(f, h.upper) == OP_UPPER &&
                    operand(f, h.lower, 0) == operand(f, h.upper, 0);
    return is_split ? operand(f, h.upper, 0) : NO_VALUE;
}

static bool are_twin_loads(const Pairer *p, Halves h)
{
    return value_op(p->f, h.lower) == OP_LOAD && idmap_get(&p->twins, h.lower) == h.upper;
}

static bool is_invariant(const Pairer *p, Value v)
{
    return !value_is_inst(p->f, v) || !loop_contains(p->loops, p->loop, value_block(p->f, v));
}

static Value build_pair(Pairer *p, Builder *at, Halves h)
{
    return mark_doubled(p, build_binary(at, OP_PAIR, 0, h.lower, h.upper));
}

/* Loads are doubled only on demand, since an instruction that widens one can do it itself. */
static Value join_loads(Pairer *p, Halves h)
{
    Func *f = p->f;
    Builder at = builder_before(f, h.upper);
    Value whole = mark_doubled(p, build_copy(&at, f, h.lower, (Value[]){operand(f, h.lower, 0)}));
    replace_by_halves(p, &at, h, whole);
    inst_delete(f, h.lower);
    inst_delete(f, h.upper);
    return whole;
}

static Value join(Pairer *p, Builder *at, Halves h)
{
    Func *f = p->f;
    if (whole_of(p, h))
        return whole_of(p, h);
    if (h.lower == h.upper && value_is_constant(f, h.lower))
        return h.lower;
    if (are_twin_loads(p, h))
        return join_loads(p, h);
    if (!is_invariant(p, h.lower) || !is_invariant(p, h.upper) ||
        !loop_contains(p->loops, p->loop, at->block))
        return build_pair(p, at, h);
    uint64_t key = (uint64_t)h.lower << 32 | h.upper;
    if (!idmap_get(&p->pairs, key)) {
        Block above = p->dom->parent[p->loops->items[p->loop].header];
        Builder before = builder_before(f, block_terminator(f, above));
        idmap_put(&p->pairs, key, build_pair(p, &before, h));
    }
    return idmap_get(&p->pairs, key);
}

static Halves operand_halves(const Func *f, Halves h, uint32_t index)
{
    if (value_op(f, h.lower) != OP_NARROW)
        return (Halves){operand(f, h.lower, index), operand(f, h.upper, index)};
    Value v = index ? h.upper : h.lower;
    return (Halves){operand(f, v, 0), operand(f, v, 1)};
}

/* An address, a shuffle's mask, a count for all lanes, or what is widened. */
static bool stays_single(const Func *f, Halves h, uint32_t index)
{
    Op op = value_op(f, h.lower);
    Value x = operand(f, h.lower, index);
    if (is_shift(op))
        return index == 1 && value_op(f, x) == OP_SPLAT && x == operand(f, h.upper, 1);
    return op == OP_WIDEN_LOW || (op == OP_STORE && index == 0) || (op == OP_SHUFFLE && index == 2);
}

/* Joining an operand in the loop costs what doubling saves, so another must come whole. */
static bool is_worth_doubling(const Pairer *p, Halves h)
{
    uint32_t whole = value_op(p->f, h.lower) == OP_WIDEN_LOW, apart = 0;
    for (uint32_t i = 0; i < operand_count(p->f, h.lower); i++) {
        Halves x = operand_halves(p->f, h, i);
        if (stays_single(p->f, h, i))
            continue;
        if (whole_of(p, x) || are_twin_loads(p, x))
            whole++;
        else if (!is_invariant(p, x.lower) || !is_invariant(p, x.upper))
            apart++;
    }
    return apart <= MIN(whole, 1);
}

static void double_twins(Pairer *p, Halves h)
{
    Func *f = p->f;
    Builder at = builder_before(f, h.upper);
    Value operands[MAX_ARITY];
    for (uint32_t i = 0; i < operand_count(f, h.lower); i++)
        operands[i] =
            stays_single(f, h, i) ? operand(f, h.lower, i) : join(p, &at, operand_halves(f, h, i));
    Value whole = mark_doubled(p, build_copy(&at, f, h.lower, operands));
    if (value_op(f, whole) == OP_WIDEN_LOW)
        inst_at(f, whole)->op = OP_WIDEN_BOTH;
    if (value_op(f, whole) != OP_STORE)
        replace_by_halves(p, &at, h, whole);
    inst_delete(f, h.lower);
    inst_delete(f, h.upper);
}

/* Phis */

static bool is_replaced(const Pairer *p, Value phi)
{
    return !value_is_used(p->f, phi);
}

/* The phi that receives the twin of what `phi` does. */
static Value twin_phi(const Pairer *p, Value phi)
{
    const Func *f = p->f;
    for (uint32_t i = 0; i < operand_count(f, phi); i++) {
        Value twin = idmap_get(&p->twins, operand(f, phi, i));
        if (!twin)
            continue;
        EACH_USE (use, f, twin) {
            Value user = use_user(f, use);
            if (value_op(f, user) == OP_PHI && value_block(f, user) == value_block(f, phi) &&
                use_index(f, use) == i && !is_replaced(p, user))
                return user;
        }
    }
    return NO_VALUE;
}

static void open_phis(Pairer *p, Block header)
{
    Func *f = p->f;
    IdList old = {0};
    EACH_PHI (phi, f, header)
        if (is_vector(f, phi))
            ARENA_PUSH(p->arena, &old, phi);
    for (uint32_t i = 0; i < old.count; i++) {
        Halves h = {old.items[i], twin_phi(p, old.items[i])};
        if (!h.upper || is_replaced(p, h.lower))
            continue;
        Value whole = mark_doubled(p, build_phi(f, header, value_type(f, h.lower)));
        Builder at = builder_before(f, block_first_non_phi(f, header));
        replace_by_halves(p, &at, h, whole);
        ARENA_PUSH(p->arena, &p->phis, whole);
        ARENA_PUSH(p->arena, &p->phis, h.lower);
        ARENA_PUSH(p->arena, &p->phis, h.upper);
    }
}

static void close_phi(Pairer *p, Value whole, Halves h)
{
    Func *f = p->f;
    Block header = value_block(f, whole);
    for (uint32_t i = 0; i < operand_count(f, whole); i++) {
        uint32_t first = 0;
        while (block_pred(f, header, first) != block_pred(f, header, i))
            first++;
        Builder at = builder_before(f, block_terminator(f, block_pred(f, header, i)));
        operand_set(f, whole, i,
                    first < i ? operand(f, whole, first) : join(p, &at, operand_halves(f, h, i)));
    }
    inst_delete(f, h.lower);
    inst_delete(f, h.upper);
}

static void pair_loop(Pairer *p)
{
    Func *f = p->f;
    const Loop *loop = &p->loops->items[p->loop];
    idmap_clear(&p->twins);
    idmap_clear(&p->pairs);
    p->phis.count = 0;
    for (uint32_t i = 0; i < loop->block_count; i++)
        find_twins(p, loop->blocks[i]);
    if (!p->twins.count)
        return;
    open_phis(p, loop->header);
    for (uint32_t i = 0; i < loop->block_count; i++) {
        for (Value v = block_at(f, loop->blocks[i])->first, next; v; v = next) {
            Halves h = {v, value_op(f, v) == OP_LOAD ? NO_VALUE : idmap_get(&p->twins, v)};
            next = inst_at(f, h.upper ? h.upper : v)->next;
            if (h.upper && is_worth_doubling(p, h))
                double_twins(p, h);
        }
    }
    for (const Value *phi = p->phis.items; p->phis.count && phi < p->phis.items + p->phis.count;
         phi += 3)
        close_phi(p, phi[0], (Halves){phi[1], phi[2]});
}

/* Halves that nothing wants would keep a load from being folded. One that is wanted after the loop
 * is taken there. */
static void settle_halves(Pairer *p, Value upper)
{
    Func *f = p->f;
    Value whole = operand(f, upper, 0);
    EACH_USE (use, f, upper) {
        Block b = use_block(f, use);
        if (p->loops->innermost[b] == p->loops->innermost[value_block(f, upper)])
            continue;
        Builder at = builder_before(f, block_first_non_phi(f, b));
        bool is_built = value_op(f, at.before) == OP_UPPER && operand(f, at.before, 0) == whole;
        if (value_op(f, use_user(f, use)) != OP_PHI)
            use_set(f, use, is_built ? at.before : build_unary(&at, OP_UPPER, 0, whole));
    }
    EACH_USE (use, f, whole) {
        Value half = use_user(f, use);
        if (!value_is_used(f, half) &&
            (value_op(f, half) == OP_UPPER || value_op(f, half) == OP_FREEZE))
            inst_delete(f, half);
    }
}

void x86_double_vectors(Func *f, IdMap *doubled, Arena *arena)
{
    bool has_vectors = false;
    for (Value v = 1; v < f->insts.count && !has_vectors; v++)
        has_vectors = value_block(f, v) && !type_is_scalar(value_type(f, v)) && is_vector(f, v);
    if (!has_vectors)
        return;
    const Dominators *dom = dom_compute(f, arena);
    Pairer p = {f,
                arena,
                dom,
                loops_compute(f, dom, arena),
                NO_LOOP,
                doubled,
                {.arena = arena},
                {.arena = arena}};
    for (p.loop = 1; p.loop < p.loops->count; p.loop++)
        if (p.loops->items[p.loop].last_nested == p.loop && !p.loops->items[NO_LOOP].irreducible)
            pair_loop(&p);
    for (uint32_t i = 0; i < p.uppers.count; i++)
        settle_halves(&p, p.uppers.items[i]);
}
