/* Vectorizes straight-line code, which is known as superword-level parallelism. Stores to
 * neighbouring addresses are the seed. From them a tree grows towards the operands for as long as
 * all lanes do the same, and ends in neighbouring loads, or in scalars that are put into a vector.
 *
 * Each vector instruction goes where the last of its lanes stands, but a load may go to the first
 * instead. The scalars stay for any other users, and are otherwise left to dead-code removal. */
#include "optimizer/passes/vectorize/plan.h"

#include "optimizer/ir/constant.h"

enum {
    MOST_LANES = 16,
    MAX_ARITY = 3,
    MAX_SEEDS = 64,
    MAX_DEPTH = 12,
    MAX_BUNDLES = 96,
    MAX_MOVE = 512, /* instructions that an access may pass */
    ONE_SLOT =
        256, /* the cost of an instruction; a scalar with several users is shared among them */
    GATHER_COST = 2, /* for each lane */
};

typedef enum BundleKind { BUNDLE_SCALARS, BUNDLE_LOADS, BUNDLE_OPERATIONS } BundleKind;

typedef struct Bundle {
    BundleKind kind;
    Value place;
    Value lanes[MOST_LANES];
    struct Bundle *operands[MAX_ARITY];
} Bundle;

typedef struct Seed {
    Value store; /* NO_VALUE once it is part of a vector */
    Location location;
} Seed;

typedef struct Packer {
    PassContext *context;
    Func *f;
    Alias *alias;
    IdMap position; /* in its block, of what the block had at first */
    VEC(Seed) seeds;

    /* Of the current tree. */
    Block block;
    uint32_t width;
    uint32_t bundle_count;
    int64_t gain;
    IdMap floats;       /* the float operations in it */
    bool repeats_float; /* two copies of one may round differently, or give different NaNs */
} Packer;

/* Those that both back ends do in one instruction. */
static bool is_packable(const Func *f, Value v)
{
    Type t = value_type(f, v);
    switch (type_fills_lanes(t) ? value_op(f, v) : OP_DELETED) {
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_FMULADD:
    case OP_FNEG:
    case OP_FABS:
    case OP_SQRT: return true;
    case OP_MUL: return t == TYPE_I16 || t == TYPE_I32;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS: return t != TYPE_I64;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return (t == TYPE_I16 || t == TYPE_I32) && value_is_word_const(f, operand(f, v, 1));
    default: return false;
    }
}

static bool are_all_same(const Value *lanes, uint32_t width)
{
    for (uint32_t i = 1; i < width; i++)
        if (lanes[i] != lanes[0])
            return false;
    return true;
}

static bool are_all_constant(const Func *f, const Value *lanes, uint32_t width)
{
    for (uint32_t i = 0; i < width; i++)
        if (value_op(f, lanes[i]) != OP_CONST)
            return false;
    return true;
}

static Value last_of(const Packer *p, const Value *lanes)
{
    Value last = lanes[0];
    for (uint32_t i = 1; i < p->width; i++)
        if (idmap_get(&p->position, lanes[i]) > idmap_get(&p->position, last))
            last = lanes[i];
    return last;
}

/* Whether `access` may pass all that lies between `from` and `to`. */
static bool may_pass(Packer *p, Value access, Value from, Value to)
{
    const Func *f = p->f;
    Location location = alias_location_of(p->alias, access);
    Access hindrance = value_op(f, access) == OP_STORE ? ACCESS_BOTH : ACCESS_WRITE;
    uint32_t passed = 0;
    for (Value v = from; v != to && (v = inst_at(f, v)->next) != to;) {
        Traits traits = inst_traits(f, v);
        if (++passed > MAX_MOVE || traits & TRAIT_MAY_LEAVE || !inst_is_simple(f, v) ||
            (traits & (TRAIT_READS | TRAIT_WRITES) &&
             alias_access(p->alias, v, &location) & hindrance))
            return false;
    }
    return true;
}

static bool may_wait_for_last(Packer *p, const Value *accesses)
{
    Value last = last_of(p, accesses);
    for (uint32_t i = 0; i < p->width; i++)
        if (!may_pass(p, accesses[i], accesses[i], last))
            return false;
    return true;
}

/* Only the lowest lane's address is sure to be known that early. */
static bool may_join_first(Packer *p, const Value *loads)
{
    for (uint32_t i = 1; i < p->width; i++)
        if (idmap_get(&p->position, loads[i]) < idmap_get(&p->position, loads[0]) ||
            !may_pass(p, loads[i], loads[0], loads[i]))
            return false;
    return true;
}

static bool follows(Packer *p, Value first, Value later, uint32_t lanes_apart)
{
    Location a = alias_location_of(p->alias, first), b = alias_location_of(p->alias, later);
    int64_t distance;
    return alias_distance(&a, &b, &distance) && distance == (int64_t)(lanes_apart * a.size);
}

static bool has_one_user(const Func *f, Value v)
{
    Value user = NO_VALUE;
    EACH_USE (use, f, v) {
        if (user && use_user(f, use) != user)
            return false;
        user = use_user(f, use);
    }
    return true;
}

static bool suits_lane(Packer *p, Value first, Value v, uint32_t lane)
{
    const Func *f = p->f;
    Op op = value_op(f, v);
    if (op != value_op(f, first) || !idmap_get(&p->position, v) || value_block(f, v) != p->block)
        return false;
    if (op == OP_LOAD)
        return inst_is_simple(f, v) && follows(p, first, v, lane);
    bool is_shift = op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
    return is_packable(f, v) && (!lane || v != first) &&
           (!is_shift || operand(f, v, 1) == operand(f, first, 1)) &&
           (!type_is_float(value_type(f, v)) || has_one_user(f, v));
}

/* Where the vector instruction goes; NO_VALUE if the lanes make none. */
static Value place_for(Packer *p, const Value *lanes)
{
    for (uint32_t i = 0; i < p->width; i++)
        if (!suits_lane(p, lanes[0], lanes[i], i))
            return NO_VALUE;
    if (value_op(p->f, lanes[0]) != OP_LOAD || may_wait_for_last(p, lanes))
        return last_of(p, lanes);
    return may_join_first(p, lanes) ? lanes[0] : NO_VALUE;
}

/* How well `next` suits the lane after that of `v`. */
static uint32_t likeness(Packer *p, Value v, Value next, uint32_t depth)
{
    const Func *f = p->f;
    if (v == next || value_op(f, v) != value_op(f, next))
        return 2U * (v == next);
    if (value_op(f, v) == OP_LOAD)
        return follows(p, v, next, 1) ? 3 : 0;
    uint32_t best = 0;
    for (uint32_t i = 0; depth && is_packable(f, v) && i < operand_count(f, v); i++)
        for (uint32_t j = 0; j < operand_count(f, v); j++)
            best = MAX(best, likeness(p, operand(f, v, i), operand(f, next, j), depth - 1));
    return 1 + best;
}

static void order_operands(Packer *p, Value *left, Value *right)
{
    for (uint32_t i = 1; i < p->width; i++)
        if (likeness(p, left[i - 1], right[i], 1) + likeness(p, right[i - 1], left[i], 1) >
            likeness(p, left[i - 1], left[i], 1) + likeness(p, right[i - 1], right[i], 1))
            SWAP(left[i], right[i]);
}

static uint32_t use_count(const Func *f, Value v)
{
    uint32_t count = 0;
    EACH_USE (use, f, v)
        if (++count == MOST_LANES)
            break;
    return count;
}

/* `share` is the part of the lanes' users that goes away with this tree, out of ONE_SLOT. */
static Bundle *grow(Packer *p, const Value *lanes, uint32_t share, uint32_t depth)
{
    const Func *f = p->f;
    Bundle *bundle = ARENA_NEW(p->context->scratch, Bundle);
    memcpy(bundle->lanes, lanes, p->width * sizeof *lanes);
    if (depth < MAX_DEPTH && ++p->bundle_count < MAX_BUNDLES)
        bundle->place = place_for(p, lanes);
    if (bundle->place)
        bundle->kind = value_op(f, lanes[0]) == OP_LOAD ? BUNDLE_LOADS : BUNDLE_OPERATIONS;
    for (uint32_t i = 0; i < p->width; i++) {
        p->repeats_float |= idmap_get(&p->floats, lanes[i]) != 0;
        if (bundle->kind == BUNDLE_OPERATIONS && type_is_float(value_type(f, lanes[i])))
            idmap_put(&p->floats, lanes[i], true);
    }
    if (bundle->kind == BUNDLE_SCALARS) {
        if (!are_all_constant(f, lanes, p->width))
            p->gain -=
                (int64_t)ONE_SLOT * (are_all_same(lanes, p->width) ? 1 : GATHER_COST * p->width);
        return bundle;
    }
    uint32_t most_uses = 1;
    for (uint32_t i = 0; i < p->width && !has_one_user(f, lanes[0]); i++)
        most_uses = MAX(most_uses, use_count(f, lanes[i]));
    share /= most_uses;
    /* Another tree is likely to share a load. */
    p->gain += (int64_t)share * p->width - (bundle->kind == BUNDLE_LOADS ? share : ONE_SLOT);
    if (bundle->kind == BUNDLE_LOADS)
        return bundle;
    Value columns[MAX_ARITY][MOST_LANES] = {{0}};
    uint32_t arity = operand_count(f, lanes[0]);
    for (uint32_t k = 0; k < arity; k++)
        for (uint32_t i = 0; i < p->width; i++)
            columns[k][i] = operand(f, lanes[i], k);
    if (op_has(value_op(f, lanes[0]), TRAIT_COMMUTES) || value_op(f, lanes[0]) == OP_FMULADD)
        order_operands(p, columns[0], columns[1]);
    for (uint32_t k = 0; k < arity; k++)
        bundle->operands[k] = k && memcmp(columns[k], columns[0], sizeof columns[0]) == 0
                                  ? bundle->operands[0]
                                  : grow(p, columns[k], share, depth + 1);
    return bundle;
}

/* Scalars are put together at `user`, since they may come from anywhere before it. */
static Value emit(Packer *p, const Bundle *bundle, Value user)
{
    Func *f = p->f;
    const Value *lanes = bundle->lanes;
    Type t = type_vector(f->module, value_type(f, lanes[0]), p->width);
    Value last = bundle->place ? bundle->place : user;
    Builder at = builder_before(f, last);
    if (bundle->kind == BUNDLE_LOADS)
        return build_load(&at, t, operand(f, lanes[0], 0), inst_align(f, lanes[0]));
    if (bundle->kind == BUNDLE_SCALARS) {
        if (are_all_constant(f, lanes, p->width))
            return const_aggregate(f, t, lanes);
        if (are_all_same(lanes, p->width))
            return build_splat(&at, t, lanes[0]);
        Value vector = const_poison(f, t);
        for (uint32_t i = 0; i < p->width; i++)
            vector = build_insert_lane(&at, vector, lanes[i], i);
        return vector;
    }
    Value operands[MAX_ARITY];
    uint32_t arity = operand_count(f, lanes[0]);
    for (uint32_t k = 0; k < arity; k++)
        operands[k] = k && bundle->operands[k] == bundle->operands[0]
                          ? operands[0]
                          : emit(p, bundle->operands[k], last);
    Value vector = build(&at, value_op(f, lanes[0]), t, operands, arity);
    inst_at(f, vector)->flags = inst_at(f, lanes[0])->flags;
    for (uint32_t i = 1; i < p->width; i++)
        inst_at(f, vector)->flags &= inst_at(f, lanes[i])->flags;
    return vector;
}

static bool pack_stores(Packer *p, const Value *stores)
{
    Func *f = p->f;
    Value stored[MOST_LANES];
    for (uint32_t i = 0; i < p->width; i++)
        stored[i] = operand(f, stores[i], 1);
    p->bundle_count = 0;
    p->repeats_float = false;
    idmap_clear(&p->floats);
    p->gain = (int64_t)ONE_SLOT * (p->width - 1);
    const Bundle *root = grow(p, stored, ONE_SLOT, 0);
    if (!pass_heuristic(p->context, root->kind == BUNDLE_OPERATIONS && p->gain > ONE_SLOT) ||
        p->repeats_float || !may_wait_for_last(p, stores))
        return false;
    Value last = last_of(p, stores), vector = emit(p, root, last);
    Builder at = builder_before(f, last);
    build_store(&at, operand(f, stores[0], 0), vector, inst_align(f, stores[0]));
    pass_remark(p->context, inst_at(f, last)->line, "%u stores vectorized", p->width);
    for (uint32_t i = 0; i < p->width; i++)
        inst_delete(f, stores[i]);
    return true;
}

/* The nearest to `first` of those that store the same type `lane` places further on; or NULL. */
static Seed *seed_at(Packer *p, const Seed *first, int64_t lane)
{
    Seed *nearest = NULL;
    for (Seed *seed = p->seeds.items; seed < p->seeds.items + p->seeds.count; seed++) {
        int64_t distance;
        if (seed->store && alias_distance(&first->location, &seed->location, &distance) &&
            distance == lane * (int64_t)first->location.size &&
            value_type(p->f, operand(p->f, seed->store, 1)) ==
                value_type(p->f, operand(p->f, first->store, 1)) &&
            (!nearest || labs(seed - first) < labs(nearest - first)))
            nearest = seed;
    }
    return nearest;
}

static bool pack_from(Packer *p, Seed *first)
{
    Seed *seeds[MOST_LANES] = {first};
    Value stores[MOST_LANES] = {first->store};
    p->width = (uint32_t)(REGISTER_BITS / 8 / first->location.size);
    for (uint32_t i = 1; i < p->width; i++) {
        seeds[i] = seed_at(p, first, i);
        if (!seeds[i])
            return false;
        stores[i] = seeds[i]->store;
    }
    if (!pack_stores(p, stores))
        return false;
    for (uint32_t i = 0; i < p->width; i++)
        seeds[i]->store = NO_VALUE;
    return true;
}

static bool pack_seeds(Packer *p)
{
    bool changed = false;
    for (uint32_t i = 0; p->seeds.count > 1 && i < p->seeds.count; i++)
        changed |= p->seeds.items[i].store && pack_from(p, &p->seeds.items[i]);
    p->seeds.count = 0;
    return changed;
}

static bool is_seed(const Func *f, Value v)
{
    return value_op(f, v) == OP_STORE && inst_is_simple(f, v) && is_packable(f, operand(f, v, 1));
}

static bool pack_block(Packer *p, Block b)
{
    Func *f = p->f;
    Arena *arena = p->context->scratch;
    IdList stores = {0};
    EACH_INST (v, f, b)
        if (is_seed(f, v))
            ARENA_PUSH(arena, &stores, v);
    if (stores.count < 2)
        return false;
    p->block = b;
    p->alias = p->alias ? p->alias : pass_alias(p->context);
    uint32_t position = 0;
    EACH_INST (v, f, b)
        idmap_put(&p->position, v, ++position);
    bool changed = false;
    for (uint32_t i = 0; i < stores.count; i++) {
        ARENA_PUSH(arena, &p->seeds,
                   (Seed){stores.items[i], alias_location_of(p->alias, stores.items[i])});
        if (p->seeds.count == MAX_SEEDS || i + 1 == stores.count)
            changed |= pack_seeds(p);
    }
    return changed;
}

bool run_slp(PassContext *context)
{
    Packer p = {context, context->f, .position = {context->scratch}, .floats = {context->scratch}};
    bool changed = false;
    if (context->options->vector_width == 1)
        return false;
    EACH_BLOCK (b, p.f)
        changed |= pack_block(&p, b);
    if (changed)
        pass_ask_for_clean_up(context);
    return changed;
}
