/* Removes the differences between two functions that need no solver: how straight code is divided
 * into blocks, phis of one value, unused results, and locals that the target keeps in values. */
#include "smt/validation/lockstep/body.h"

#include "optimizer/analysis/facts.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "reference-interp/values/input.h"

#include "smt/validation/lockstep/control_forms.h"
#include "smt/validation/lockstep/ssa.h"

enum { MAX_FIELDS = 64, MAX_MERGES = 3 };

bool is_pure(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return (op_is_foldable(op) && op != OP_PHI && op != OP_FREEZE) || op == OP_EXPECT ||
           op == OP_PTRMASK;
}

static bool has_floats(const Func *f, Value v)
{
    return type_is_float(type_scalar(f->module, value_type(f, v)));
}

bool is_repeatable(const Func *f, Value v)
{
    Op op = value_op(f, v);
    if (!is_pure(f, v) || inst_at(f, v)->flags & FLAG_FAST)
        return false;
    return (!has_floats(f, v) && !has_floats(f, operand(f, v, 0))) || op == OP_FCMP ||
           op == OP_SELECT || op == OP_BITCAST || op == OP_FPTOSI || op == OP_FPTOUI ||
           op == OP_SITOFP || op == OP_UITOFP;
}

/* Undef */

static bool is_surely_defined(const Func *f, Value v)
{
    const Attrs *attrs = value_op(f, v) == OP_ARG
                             ? attrs_parameter(func_attrs(f), inst_at(f, v)->aux)
                             : &attrs_get(f->module, inst_at(f, v)->attrs)->result;
    return value_op(f, v) == OP_FREEZE || attrs_rule_out_undef(attrs);
}

/* The pointer may be to a local, to new memory, or to a global whose initializer has undef. */
static bool may_reach_undef(const Func *f, Value pointer, uint32_t depth)
{
    pointer = gep_root(f, pointer);
    Op op = value_op(f, pointer);
    if (op == OP_SYMBOL) {
        const Symbol *symbol = module_symbol(f->module, inst_at(f, pointer)->aux);
        return symbol->data && (symbol->data->states || symbol->data->fill == BYTE_UNDEF);
    }

    if (op != OP_PHI && op != OP_SELECT)
        return op != OP_ARG && op != OP_LOAD && !value_is_constant(f, pointer);
    bool found = !depth;
    for (uint32_t i = op == OP_SELECT; !found && i < operand_count(f, pointer); i++) {
        Value origin = gep_root(f, operand(f, pointer, i));
        found = origin != pointer && may_reach_undef(f, origin, depth - 1);
    }
    return found;
}

static bool brings_undef(const Func *f, Value v, bool in_arguments)
{
    switch (value_op(f, v)) {
    case OP_ARG: return in_arguments;
    case OP_UNDEF:
    case OP_SHUFFLE: return true;
    case OP_LOAD:
        return may_reach_undef(f, operand(f, v, 0), MAX_MERGES) ||
               !type_is_scalar(value_type(f, v)) || scalar_bits(value_type(f, v)) % 8;
    default: return false;
    }
}

bool may_be_undef(Body *body, Value v)
{
    const Func *f = body->f;
    if (body->is_flat)
        return false;
    if (body->may_be_undef)
        return body->may_be_undef[v];
    bool *is_open = ARENA_ARRAY(body->arena, bool, f->insts.count);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (Value user = 1; user < f->insts.count; user++) {
            if (is_open[user] || value_op(f, user) == OP_DELETED || is_surely_defined(f, user))
                continue;
            is_open[user] = brings_undef(f, user, body->has_undef_arguments);
            for (uint32_t i = 0;
                 !op_has(value_op(f, user), TRAIT_READS) && i < operand_count(f, user); i++)
                is_open[user] |= is_open[operand(f, user, i)];
            has_grown |= is_open[user];
        }
    }
    body->may_be_undef = is_open;
    return is_open[v];
}

/* Promoting locals */

typedef struct Field {
    int64_t offset;
    Type type;
    PromotedVariable *variable;
} Field;

/* A local whose every access is to one of some fields that do not overlap. */
typedef struct Promotion {
    Value local;
    VEC(Field) fields;
    IdList addresses; /* each after the one that it is made from */
    bool is_split;
} Promotion;

typedef struct Promoter {
    Func *f;
    Arena *arena;
    VEC(Promotion *) promotions;
    IdMap field_of;     /* by load or store: the index, plus one */
    IdMap promotion_of; /* by those and by lifetime marker: likewise */
} Promoter;

/* The index plus one, or 0 if it overlaps another. */
static uint32_t field_at(Promoter *p, Promotion *promotion, int64_t offset, Type type)
{
    const Module *m = p->f->module;
    for (uint32_t i = 0; i < promotion->fields.count; i++) {
        Field field = promotion->fields.items[i];
        if (field.offset == offset && field.type == type)
            return i + 1;
        if ((uint64_t)offset - (uint64_t)field.offset < type_store_size(m, field.type) ||
            (uint64_t)field.offset - (uint64_t)offset < type_store_size(m, type))
            return 0;
    }
    if (promotion->fields.count == MAX_FIELDS)
        return 0;
    ARENA_PUSH(p->arena, &promotion->fields, (Field){offset, type});
    return promotion->fields.count;
}

static bool add_user(Promoter *p, Promotion *promotion, UseId use, int64_t offset, IdList *users)
{
    const Func *f = p->f;
    Value user = use_user(f, use);
    Op op = value_op(f, user);
    ARENA_PUSH(p->arena, users, user);
    if (op == OP_LIFETIME_START || op == OP_LIFETIME_END)
        return true;
    if ((op != OP_LOAD && op != OP_STORE) || use_index(f, use) || !inst_is_simple(f, user))
        return false;
    Type type = value_type(f, op == OP_LOAD ? user : operand(f, user, 1));
    uint32_t field = field_at(p, promotion, offset, type);
    if (field)
        idmap_put(&p->field_of, user, field);
    return field;
}

static void consider_local(Promoter *p, Value local)
{
    const Func *f = p->f;
    Promotion promotion = {local};
    VEC(int64_t) offsets = {0};
    IdList users = {0};
    ARENA_PUSH(p->arena, &promotion.addresses, local);
    ARENA_PUSH(p->arena, &offsets, 0);
    for (uint32_t i = 0; i < promotion.addresses.count; i++)
        EACH_USE (use, f, promotion.addresses.items[i]) {
            Value user = use_user(f, use);
            int64_t step;
            if (value_op(f, user) == OP_GEP && gep_constant_offset(f, user, &step) &&
                type_is_scalar(value_type(f, user))) {
                ARENA_PUSH(p->arena, &promotion.addresses, user);
                ARENA_PUSH(p->arena, &offsets,
                           (int64_t)((uint64_t)offsets.items[i] + (uint64_t)step));
            } else if (!add_user(p, &promotion, use, offsets.items[i], &users)) {
                return;
            }
        }
    promotion.is_split = promotion.addresses.count > 1;
    ARENA_PUSH(p->arena, &p->promotions, arena_copy(p->arena, &promotion, sizeof promotion));
    for (uint32_t i = 0; i < users.count; i++)
        idmap_put(&p->promotion_of, users.items[i], p->promotions.count);
}

static Promoter promoter_new(Func *f, Arena *arena)
{
    Promoter p = {f, arena, .field_of = {arena}, .promotion_of = {arena}};
    EACH_INST (v, f, ENTRY_BLOCK)
        if (is_local(f, v))
            consider_local(&p, v);
    return p;
}

/* NULL unless `v` uses a local that is being promoted. */
static Promotion *promotion_of(const Promoter *p, Value v)
{
    uint32_t index = idmap_get(&p->promotion_of, v);
    return index && p->promotions.items[index - 1]->local ? p->promotions.items[index - 1] : NULL;
}

static PromotedVariable *variable_of(const Promoter *p, Value access)
{
    return promotion_of(p, access)->fields.items[idmap_get(&p->field_of, access) - 1].variable;
}

/* Notes what each block assigns, and the result of each load that follows an assignment there. */
static void scan_block(Promoter *p, Block b, Value *loaded, IdList *loads)
{
    Func *f = p->f;
    EACH_INST (v, f, b) {
        const Promotion *promotion = promotion_of(p, v);
        if (promotion && value_op(f, v) == OP_LOAD) {
            loaded[v] = idmap_get(&variable_of(p, v)->assigned, b);
            ARENA_PUSH(p->arena, loads, v);
        } else if (promotion && value_op(f, v) == OP_STORE) {
            idmap_put(&variable_of(p, v)->assigned, b, operand(f, v, 1));
            inst_delete(f, v);
        } else if (promotion) {
            for (uint32_t i = 0; i < promotion->fields.count; i++) {
                PromotedVariable *variable = promotion->fields.items[i].variable;
                idmap_put(&variable->assigned, b, variable->initial);
            }
            inst_delete(f, v);
        }
    }
}

/* A dead local holds undef here, and an access is never out of bounds: both only remove undefined
 * behaviour or poison. */
static void promote(Promoter *p)
{
    Func *f = p->f;
    for (uint32_t i = 0; i < p->promotions.count; i++)
        for (uint32_t j = 0; j < p->promotions.items[i]->fields.count; j++) {
            Field *field = &p->promotions.items[i]->fields.items[j];
            field->variable = variable_new(f, const_undef(f, field->type), p->arena);
        }
    uint32_t value_count = f->insts.count;
    Value *loaded = ARENA_ARRAY(p->arena, Value, value_count);
    IdList loads = {0};
    EACH_BLOCK (b, f)
        scan_block(p, b, loaded, &loads);
    for (uint32_t i = 0; i < loads.count; i++) {
        Value load = loads.items[i];
        if (!loaded[load])
            loaded[load] = variable_at_start(variable_of(p, load), value_block(f, load));
    }
    for (uint32_t i = 0; i < loads.count; i++) {
        Value with = loads.items[i];
        while (with < value_count && loaded[with])
            with = loaded[with];
        inst_replace(f, loads.items[i], with);
    }
}

/* Passes promote all whole locals, or all split ones too. A kind that the target still has stays.
 */
static void promote_like_target(Func *source, Func *target, Arena *arena)
{
    Promoter p = promoter_new(source, arena), kept = promoter_new(target, arena);
    bool keeps[2] = {false, false};
    for (uint32_t i = 0; i < kept.promotions.count; i++)
        keeps[kept.promotions.items[i]->is_split] |= kept.promotions.items[i]->fields.count > 0;
    for (uint32_t i = 0; i < p.promotions.count; i++)
        if (keeps[p.promotions.items[i]->is_split] || !p.promotions.items[i]->fields.count)
            p.promotions.items[i]->local = NO_VALUE;
    promote(&p);
}

/* Tidying */

static bool is_removable(const Func *f, Value v)
{
    return value_op(f, v) == OP_PHI || is_local(f, v) ||
           (is_pure(f, v) && !(inst_traits(f, v) & TRAIT_MAY_TRAP));
}

void remove_unused(Func *f, Arena *arena)
{
    bool *is_used = ARENA_ARRAY(arena, bool, f->insts.count);
    IdList waiting = {0};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (!is_removable(f, v))
                ARENA_PUSH(arena, &waiting, v);
    while (waiting.count) {
        Value v = VEC_POP(&waiting);
        for (uint32_t i = 0; !is_used[v] && i < operand_count(f, v); i++)
            ARENA_PUSH(arena, &waiting, operand(f, v, i));
        is_used[v] = true;
    }
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (!is_used[v])
                inst_replace(f, v, const_poison(f, value_type(f, v)));
}

static bool can_absorb_successor(const Func *f, Block b)
{
    if (value_op(f, block_terminator(f, b)) != OP_JUMP)
        return false;
    Block next = block_succ(f, b, 0);
    return pred_count(f, next) == 1 && value_op(f, block_at(f, next)->first) != OP_PHI;
}

/* A landing pad can only be unwound to, so no segment starts there. The rest of its block can. */
static void split_landing_pads(Func *f)
{
    for (Block b = f->blocks.count; b-- > ENTRY_BLOCK;) {
        Value pad = block_at(f, b)->deleted ? NO_VALUE : block_landing_pad(f, b);
        if (!pad)
            continue;
        Block rest = block_split(f, inst_at(f, pad)->next);
        Builder end = builder_at_end(f, b);
        build_jump(&end, rest);
    }
}

static void tidy(Func *f, Arena *arena)
{
    thread_decided_branches(f, arena);
    remove_trivial_phis(f);
    gate_phis(f, arena);
    remove_unused(f, arena);
    EACH_BLOCK (b, f)
        while (can_absorb_successor(f, b))
            block_merge_succ(f, b);
    split_landing_pads(f);
    split_after_effects(f);
}

/* A recursive call still reaches the function as it was given. */
static Func *working_copy(const Func *original)
{
    Module *m = module_clone(original->module);
    Symbol *symbol = module_symbol(m, original->symbol);
    func_free(symbol->body);
    symbol->body = func_clone(original);
    Func *f = func_clone(original);
    symbol->body->module = f->module = m;
    fold_constant_branches(f);
    return f;
}

void bodies_normalize(const Func *const *functions, bool is_step, bool is_flat, Body *bodies,
                      Arena *arena)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        bodies[side] = (Body){working_copy(functions[side]), .arena = arena, .is_flat = is_flat};
    if (is_flat)
        split_vector_phis(bodies[SOURCE].f);
    else
        inline_like_target(bodies[SOURCE].f, bodies[TARGET].f, is_step, arena);
    promote_like_target(bodies[SOURCE].f, bodies[TARGET].f, arena);
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        remove_trivial_phis(bodies[side].f);
        remove_unused(bodies[side].f, arena);
    }
    if (!has_idle_loop(bodies[TARGET].f, arena))
        while (skip_idle_loop(bodies[SOURCE].f, arena)) {
        }
    for (Body *body = bodies; body < bodies + SIDE_COUNT; body++) {
        tidy(body->f, arena);
        body->value_count = body->f->insts.count;
        body->dom = dom_compute(body->f, arena);
        body->loops = loops_compute(body->f, body->dom, arena);
        body->facts = arena_copy(arena, &(FactCache){body->f, arena}, sizeof(FactCache));
        body->pointers = ARENA_ARRAY(arena, PointerUses *, body->f->insts.count);
        body->clobbered = ARENA_ARRAY(arena, const bool *, body->f->insts.count);
    }
}

void body_free(Body *body)
{
    Module *m = body->f->module;
    func_free(body->f);
    module_free(m);
}
