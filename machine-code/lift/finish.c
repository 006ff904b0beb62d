/* Makes the lifted function look as much like a source as it can, and then plain IR.
 *
 * A register's phi is 64 bits wide, whatever it holds. Each is cut to the runs of bits that
 * something uses, so that a loop's phis are again one for each of the source's variables or lanes.
 */
#include "machine-code/lift/state.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/support/bits.h"

enum { WORD_BITS = 64 };

/* Bit i of `glued` is set if some user takes bits i and i + 1 as one number. */
typedef struct Demand {
    uint64_t used;
    uint64_t glued;
} Demand;

typedef struct Demands {
    const Func *f;
    Demand *of;
    IdList waiting;
    Arena *arena;
} Demands;

static const Demand everything = {UINT64_MAX, UINT64_MAX};

static bool is_word(const Func *f, Value v)
{
    return type_is_word(value_type(f, v));
}

static void demand(Demands *d, Value v, Demand more)
{
    uint64_t mask = is_word(d->f, v) ? low_mask(value_type(d->f, v)) : UINT64_MAX;
    Demand *known = &d->of[v];
    if (!(more.used & mask))
        return;
    more = is_word(d->f, v) ? more : everything;
    more = (Demand){known->used | (more.used & mask), known->glued | (more.glued & mask >> 1)};
    if (more.used != known->used || more.glued != known->glued)
        ARENA_PUSH(d->arena, &d->waiting, v);
    *known = more;
}

static Demand demand_on_operand(const Func *f, Value v, uint32_t index, Demand own)
{
    Value other = operand_count(f, v) == 2 ? operand(f, v, !index) : NO_VALUE;
    uint64_t below = low_mask(floor_log2(own.used) + 1);
    if (!is_word(f, v) || !is_word(f, operand(f, v, index)))
        return everything;
    switch (value_op(f, v)) {
    case OP_PART: return (Demand){own.used << inst_at(f, v)->aux, own.glued << inst_at(f, v)->aux};
    case OP_JOIN:
        return index
                   ? own
                   : (Demand){own.used >> value_type(f, other), own.glued >> value_type(f, other)};
    case OP_AND:
        if (value_is_word_const(f, other))
            own.used &= low_mask(ceil_log2(MIN(const_unsigned(f, other), UINT64_MAX - 1) + 1));
        return own;
    case OP_OR:
    case OP_XOR:
    case OP_PHI: return own;
    case OP_SELECT: return index ? own : everything;
    case OP_SHL: return index ? everything : (Demand){below, below >> 1};
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return (Demand){below, below >> 1};
    default: return everything;
    }
}

/* A load that nothing uses may still fault. */
static bool must_stay(const Func *f, Value v)
{
    return op_has(value_op(f, v), TRAIT_READS | TRAIT_WRITES | TRAIT_TERMINATES) ||
           value_op(f, v) == OP_ASSUME || value_op(f, v) == OP_ALLOCA;
}

static Demand *find_demands(Lifter *l)
{
    const Func *f = lifted_func(l);
    Demands d = {f, ARENA_ARRAY(&l->arena, Demand, f->insts.count), .arena = &l->arena};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (must_stay(f, v))
                demand(&d, v, everything);
    while (d.waiting.count) {
        Value v = VEC_POP(&d.waiting);
        for (uint32_t i = 0; value_is_inst(f, v) && i < operand_count(f, v); i++)
            demand(&d, operand(f, v, i), demand_on_operand(f, v, i, d.of[v]));
    }
    return d.of;
}

/* An operand of which no bit matters may still be named by a user that stays. */
static Demand *delete_dead(Lifter *l)
{
    Func *f = lifted_func(l);
    uint32_t count = f->insts.count;
    Demand *demands = find_demands(l);
    for (Value v = 1; v < count; v++)
        if (value_is_inst(f, v) && !demands[v].used)
            inst_replace(f, v, const_zero(f, value_type(f, v)));
    return demands;
}

/* Phis */

static uint32_t significant_bits(const Func *f, Value v, const uint8_t *of_phis)
{
    Op op = value_op(f, v);
    if (op == OP_PHI)
        return of_phis[v];
    if (value_is_word_const(f, v))
        return const_unsigned(f, v) ? floor_log2(const_unsigned(f, v)) + 1 : 0;
    if (op == OP_JOIN && const_is_zero(f, operand(f, v, 0)))
        return significant_bits(f, operand(f, v, 1), of_phis);
    if (op == OP_PART && !inst_at(f, v)->aux && is_word(f, operand(f, v, 0)))
        return MIN(significant_bits(f, operand(f, v, 0), of_phis), value_type(f, v));
    return value_type(f, v);
}

/* For each phi, how many of its low bits can ever be set. */
static uint8_t *find_significant_bits(Lifter *l)
{
    const Func *f = lifted_func(l);
    uint8_t *bits = ARENA_ARRAY(&l->arena, uint8_t, f->insts.count);
    for (bool grew = true; grew;) {
        grew = false;
        EACH_BLOCK (b, f)
            EACH_PHI (phi, f, b)
                for (uint32_t i = 0; i < operand_count(f, phi); i++) {
                    uint32_t own = significant_bits(f, operand(f, phi, i), bits);
                    grew |= own > bits[phi];
                    bits[phi] = (uint8_t)MAX(bits[phi], own);
                }
    }
    return bits;
}

static Value slice_of(Lifter *l, Value phi, uint32_t low, uint32_t bits)
{
    Func *f = lifted_func(l);
    Block b = value_block(f, phi);
    Value slice = build_phi(f, b, bits);
    inst_at(f, slice)->line = inst_at(f, phi)->line;
    for (uint32_t i = 0; i < pred_count(f, b); i++) {
        l->at = builder_before(f, block_terminator(f, block_pred(f, b, i)));
        operand_set(f, slice, i, lift_part(l, operand(f, phi, i), low, bits));
    }
    return slice;
}

/* Whole bytes, in runs of a size that a type of C has; or bit 0 alone. */
static uint32_t slice_width(Demand d, uint32_t low, uint32_t width)
{
    uint32_t bits = 8;
    if (d.used == 1)
        return 1;
    while (low + bits < width && d.glued >> (low + bits - 1) & 1 && d.used >> (low + bits))
        bits *= 2;
    return MIN(bits, width - low);
}

static void cut_phi(Lifter *l, Value phi, Demand d)
{
    Func *f = lifted_func(l);
    uint32_t width = value_type(f, phi);
    Value whole = NO_VALUE;
    if (slice_width(d, 0, width) == width)
        return;
    for (uint32_t low = 0, bits; low < width; low += bits) {
        uint64_t rest = d.used >> low;
        bits = rest ? slice_width(d, low, width) : width - low;
        Value slice = rest & low_mask(bits) ? slice_of(l, phi, low, bits) : const_zero(f, bits);
        l->at = whole && value_is_inst(f, whole) && value_op(f, whole) != OP_PHI
                    ? builder_after(f, whole)
                    : builder_after(f, phi);
        whole = whole ? lift_join(l, slice, whole) : slice;
    }
    inst_replace(f, phi, whole);
}

static bool has_vector_phi(const Func *f)
{
    EACH_BLOCK (b, f)
        EACH_PHI (phi, f, b)
            if (type_is_vector(f->module, value_type(f, phi)))
                return true;
    return false;
}

static void cut_phis(Lifter *l)
{
    Func *f = lifted_func(l);
    uint32_t count = f->insts.count;
    const Demand *demands = delete_dead(l);
    const uint8_t *significant = find_significant_bits(l);
    bool has_lanes = has_vector_phi(l->source->f);
    for (Value v = 1; v < count; v++) {
        if (value_op(f, v) != OP_PHI)
            continue;
        Demand d = demands[v];
        d.used &= significant[v] <= 1 ? 1 : significant[v] <= TYPE_I32 ? UINT32_MAX : UINT64_MAX;
        if (d.used > 1 && (!has_lanes || idmap_get(&l->scalar_phis, v)))
            d = (Demand){low_mask(floor_log2(d.used) + 1), UINT64_MAX};
        cut_phi(l, v, d);
    }
}

static void fold_parts(Lifter *l)
{
    Func *f = lifted_func(l);
    IdList order = cfg_reverse_postorder(f, &l->arena);
    for (uint32_t i = 0; i < order.count; i++)
        EACH_INST (v, f, order.items[i]) {
            l->at = builder_before(f, v);
            if (value_op(f, v) == OP_PART)
                inst_replace(f, v,
                             lift_part(l, operand(f, v, 0), inst_at(f, v)->aux, value_type(f, v)));
        }
}

/* A block that only jumps on, and whose predecessor has no other edge there. */
static void skip_if_empty(Lifter *l, Block b)
{
    Func *f = lifted_func(l);
    if (pred_count(f, b) != 1 || value_op(f, block_at(f, b)->first) != OP_JUMP)
        return;
    Edge in = pred_edge(f, b, 0), out = succ_edge(f, b, 0);
    for (uint32_t i = 0; i < succ_count(f, in.block); i++)
        if (block_succ(f, in.block, i) == out.block)
            return;
    uint32_t index = edge_redirect(f, in.block, in.index, out.block);
    EACH_PHI (phi, f, out.block)
        operand_set(f, phi, index, operand(f, phi, out.index));
    block_delete(f, b);
}

void simplify_lifted(Lifter *l)
{
    Func *f = lifted_func(l);
    cut_phis(l);
    fold_parts(l);
    delete_dead(l);
    EACH_BLOCK (b, f)
        skip_if_empty(l, b);
}

/* Lowering */

static Value lower_part(Lifter *l, Value v)
{
    Func *f = lifted_func(l);
    Value x = operand(f, v, 0);
    if (inst_at(f, v)->aux)
        x = build_binary(&l->at, OP_LSHR, 0, x,
                         const_bits(f, value_type(f, x), inst_at(f, v)->aux));
    return build_resize(&l->at, value_type(f, v), x, false);
}

/* As a bitcast of lanes where it can, which the validator reads as the two side by side. */
static Value lower_join(Lifter *l, Value v)
{
    Func *f = lifted_func(l);
    Value high = operand(f, v, 0), low = operand(f, v, 1);
    uint32_t width = value_type(f, v), seam = value_type(f, low),
             lane = (width | seam) & -(width | seam);
    if (const_is_zero(f, high))
        return build_resize(&l->at, width, low, false);
    Value lanes = const_poison(f, type_vector(l->m, lane, width / lane));
    for (uint32_t at = 0; at < width; at += lane) {
        Value x = at < seam ? low : high;
        if (value_type(f, x) != lane)
            x = build_extract_lane(
                &l->at,
                build_cast(&l->at, OP_BITCAST, type_vector(l->m, lane, value_type(f, x) / lane), x),
                (at < seam ? at : at - seam) / lane);
        lanes = build_insert_lane(&l->at, lanes, x, at / lane);
    }
    return build_cast(&l->at, OP_BITCAST, width, lanes);
}

static void build_places(Lifter *l)
{
    Func *f = lifted_func(l);
    for (Value v = 1, count = f->insts.count; v < count; v++) {
        if (value_op(f, v) != OP_FREEZE || !any_place_of(l, v).kind)
            continue;
        Value first = block_at(f, ENTRY_BLOCK)->first;
        while (value_op(f, first) == OP_ALLOCA || any_place_of(l, first).kind)
            first = inst_at(f, first)->next;
        l->at = builder_before(f, first);
        inst_replace(f, v, place_build(l, any_place_of(l, v)));
    }
}

void lower_lifted(Lifter *l)
{
    Func *f = lifted_func(l);
    build_places(l);
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            l->at = builder_before(f, v);
            if (value_op(f, v) == OP_PART || value_op(f, v) == OP_JOIN)
                inst_replace(f, v, (value_op(f, v) == OP_PART ? lower_part : lower_join)(l, v));
        }
    func_compact(f);
}
