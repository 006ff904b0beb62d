/* What a target's patterns may ask about values: whether one can be folded into its user, whether
 * its upper bits are zero, and how an address is made up. */
#include "optimizer/backend/select/internal.h"

enum {
    MAX_OFFSET = 1 << 30,
    MAX_ADDRESS_STEPS = 8,
    USES_EXAMINED = 6,
    MAX_INDEX_SHIFT = 3,
    TWIN_REACH = 24
};

static bool may_write_memory(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return op_has(op, TRAIT_WRITES | TRAIT_MAY_LEAVE) || (op == OP_LOAD && !inst_is_simple(f, v));
}

static bool exposes_frame(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return op == OP_ALLOCA || op == OP_VA_START || op == OP_FRAME_ADDRESS ||
           (op == OP_CALL && (call_attr_bits(f, v) & ATTR_RETURNS_TWICE));
}

static bool is_zero_extended_by_itself(const Selector *s, Value v)
{
    switch (value_op(s->f, v)) {
    case OP_LOAD:
    case OP_ZEXT:
    case OP_PHI: return true;
    case OP_TRUNC:
    case OP_PTRTOINT:
    case OP_BITCAST:
    case OP_FREEZE:
    case OP_EXPECT:
    case OP_PART:
    case OP_CALL: return false;
    default: return value_type(s->f, v) == TYPE_I32 && s->target->zeroes_upper_half(s->f, v);
    }
}

/* Phis start as extended, and lose that to any operand that is not. */
static void settle_phis(Selector *s, IdList *phis)
{
    const Func *f = s->f;
    IdList lost = {0};
    for (uint32_t p = 0; p < phis->count; p++) {
        Value phi = phis->items[p];
        for (uint32_t i = 0; i < operand_count(f, phi) && s->values[phi].extended; i++)
            s->values[phi].extended = select_is_zero_extended(s, operand(f, phi, i));
        if (!s->values[phi].extended)
            ARENA_PUSH(s->arena, &lost, phi);
    }
    while (lost.count) {
        Value phi = VEC_POP(&lost);
        EACH_USE (use, f, phi) {
            Value user = use_user(f, use);
            if (value_op(f, user) == OP_PHI && s->values[user].extended) {
                s->values[user].extended = false;
                ARENA_PUSH(s->arena, &lost, user);
            }
        }
    }
}

void find_value_facts(Selector *s)
{
    const Func *f = s->f;
    IdList narrow_phis = {0};
    uint32_t epoch = 0;
    EACH_BLOCK (b, f) {
        epoch++;
        EACH_INST (v, f, b) {
            s->values[v].epoch = epoch & INT32_MAX;
            epoch += may_write_memory(f, v);
            s->frame_may_escape |= exposes_frame(f, v);
            Type t = value_type(f, v);
            if (t < TYPE_I8 || t > TYPE_I32)
                continue;
            s->values[v].extended = is_zero_extended_by_itself(s, v);
            if (value_op(f, v) == OP_PHI)
                ARENA_PUSH(s->arena, &narrow_phis, v);
        }
    }
    settle_phis(s, &narrow_phis);
}

bool select_is_zero_extended(const Selector *s, Value v)
{
    Type t = value_type(s->f, v);
    return s->values[v].extended || t == TYPE_I1 || t == TYPE_I64 || value_is_constant(s->f, v);
}

bool select_can_fold(const Selector *s, Value v, Op op)
{
    return value_op(s->f, v) == op && value_has_one_use(s->f, v) &&
           value_block(s->f, v) == value_block(s->f, s->current);
}

bool select_can_fold_load(const Selector *s, Value v)
{
    return value_op(s->f, v) == OP_LOAD && value_has_one_use(s->f, v) &&
           s->values[v].epoch == s->values[s->current].epoch;
}

bool select_is_nearby(const Selector *s, Value v)
{
    return s->loops->innermost[value_block(s->f, v)] ==
           s->loops->innermost[value_block(s->f, s->current)];
}

bool select_branches_on_overflow(const Selector *s, Value v)
{
    const Func *f = s->f;
    Value flag = select_find_part(s, v, 1), next = inst_at(f, v)->next;
    while (value_op(f, next) == OP_PART)
        next = inst_at(f, next)->next;
    return flag && value_has_one_use(f, flag) && value_op(f, next) == OP_BRANCH &&
           operand(f, next, 0) == flag;
}

bool select_leave_to_twin(Selector *s, Op op)
{
    const Func *f = s->f;
    Value x = operand(f, s->current, 0), y = operand(f, s->current, 1), v = s->current;
    if (!s->options->level || select_twin(s))
        return false;
    for (uint32_t n = 0; n < TWIN_REACH; n++) {
        Block b = value_block(f, v);
        if (!inst_at(f, v)->prev && pred_count(f, b) != 1)
            return false;
        v = inst_at(f, v)->prev ? inst_at(f, v)->prev : block_terminator(f, block_pred(f, b, 0));
        if (value_op(f, v) == op && operand(f, v, 0) == x && operand(f, v, 1) == y &&
            !idmap_get(&s->twins, v)) {
            idmap_put(&s->twins, v, select_reg(s, s->current));
            select_reg(s, v);
            return true;
        }
    }
    return false;
}

Vreg select_twin(Selector *s)
{
    return idmap_get(&s->twins, s->current);
}

bool select_immediate(const Selector *s, Value v, int64_t *immediate)
{
    Type t = value_type(s->f, v);
    if (value_op(s->f, v) != OP_CONST || type_is_float(t))
        return false;
    *immediate = t == TYPE_I1 ? (int64_t)const_unsigned(s->f, v) : const_signed(s->f, v);
    return true;
}

void select_vector_bits(const Selector *s, Value v, uint64_t bits[2])
{
    bits[0] = bits[1] = 0;
    uint32_t lanes = value_op(s->f, v) == OP_AGGREGATE ? operand_count(s->f, v) : 0;
    for (uint32_t i = 0; i < lanes; i++) {
        Value lane = operand(s->f, v, i);
        uint32_t position = i * (128 / lanes);
        if (value_op(s->f, lane) == OP_CONST)
            bits[position / 64] |= const_unsigned(s->f, lane) << position % 64;
    }
}

bool select_is_local_exec(const Selector *s, Value v)
{
    const Symbol *symbol = module_symbol(s->f->module, inst_at(s->f, v)->aux);
    const Requests *requests = &s->mir->requests;
    return (symbol->flags & SYMBOL_LOCAL_EXEC) ||
           (symbol_is_emitted(s->f->module, inst_at(s->f, v)->aux) &&
            (requests->is_executable ||
             (!requests->is_library && (symbol->flags & SYMBOL_DSO_LOCAL))));
}

/* Addresses */

/* Such a value is computed anyway, and folding it would keep its operand alive beside it. */
static bool feeds_phi(const Func *f, Value v)
{
    uint32_t examined = 0;
    EACH_USE (use, f, v) {
        if (value_op(f, use_user(f, use)) == OP_PHI)
            return true;
        if (++examined == USES_EXAMINED)
            break;
    }
    return false;
}

static bool add_offset(const Selector *s, Address *address, Value constant, uint32_t shift)
{
    int64_t amount;
    if (!select_immediate(s, constant, &amount) || amount <= -MAX_OFFSET || amount >= MAX_OFFSET)
        return false;
    int64_t sum = address->offset + amount * ((int64_t)1 << shift);
    if (sum <= -MAX_OFFSET || sum >= MAX_OFFSET)
        return false;
    address->offset = (int32_t)sum;
    return true;
}

static void simplify_index(const Selector *s, Address *address)
{
    const Func *f = s->f;
    for (uint32_t step = 0; step < MAX_ADDRESS_STEPS; step++) {
        Value index = address->index;
        Op op = value_op(f, index);
        bool adds = op == OP_ADD || (op == OP_OR && (inst_at(f, index)->flags & FLAG_DISJOINT));
        int64_t shift;
        if ((!adds && op != OP_SHL) || feeds_phi(f, index))
            return;
        if (adds ? !add_offset(s, address, operand(f, index, 1), address->shift)
                 : !select_immediate(s, operand(f, index, 1), &shift) ||
                       (uint64_t)shift > MAX_INDEX_SHIFT - address->shift)
            return;
        address->shift += adds ? 0 : (uint32_t)shift;
        address->index = operand(f, index, 0);
    }
}

static bool take_gep(const Selector *s, Address *address, bool with_index)
{
    Value gep = address->pointer, index = operand(s->f, gep, 1), base = operand(s->f, gep, 0);
    if (feeds_phi(s->f, gep) && !value_is_constant(s->f, base) && value_op(s->f, base) != OP_ALLOCA)
        return false;
    if (!add_offset(s, address, index, 0)) {
        if (!with_index || address->index || !select_is_nearby(s, gep))
            return false;
        address->index = index;
        address->shift = gep_shift(s->f, gep);
        simplify_index(s, address);
    }
    address->pointer = base;
    return true;
}

static bool lies_inside(const Module *m, SymbolId id, int32_t offset)
{
    const Symbol *symbol = module_symbol(m, id);
    return offset == 0 || (symbol->kind == SYMBOL_VARIABLE && offset > 0 &&
                           (uint64_t)offset <= type_size(m, symbol->type));
}

Address select_address(Selector *s, Value pointer, bool with_index)
{
    const Func *f = s->f;
    Address address = {.base = BASE_REGISTER, .pointer = pointer};
    for (uint32_t step = 0; step < MAX_ADDRESS_STEPS && value_op(f, address.pointer) == OP_GEP;
         step++)
        if (!take_gep(s, &address, with_index))
            break;
    const Inst *base = inst_at(f, address.pointer);
    if (base->op == OP_ALLOCA && alloca_is_static(f, address.pointer)) {
        address.base = BASE_FRAME;
        address.id = vreg_constant(s->mir, select_reg(s, address.pointer))->id;
    } else if (base->op == OP_SYMBOL && object_reaches_directly(s->object, f->module, base->aux) &&
               lies_inside(f->module, base->aux, address.offset)) {
        address.base = BASE_SYMBOL;
        address.id = object_symbol(s->object, f->module, base->aux);
    }
    return address;
}
