/* Builds SCEVs in their one normal form: sums are flat and sorted, constants are folded, and
 * truncation is pushed down to the atoms. */
#include "optimizer/analysis/scev.h"

#include "optimizer/analysis/arithmetic.h"
#include "optimizer/analysis/facts.h"

#include <string.h>

/* A SCEV opened up for arithmetic. There is room to merge two. */
typedef struct Sum {
    Type type;
    uint64_t constant;
    uint32_t count;
    Addend addends[2 * MAX_ADDENDS];
} Sum;

void scevs_init(Scevs *pool, const Func *f, Arena *arena)
{
    static const ScevNode none = {.kind = SCEV_VALUE};
    *pool = (Scevs){.f = f, .arena = arena, .index = {.arena = arena}};
    ARENA_PUSH(arena, &pool->nodes, &none);
}

static uint64_t node_hash(const ScevNode *node)
{
    uint64_t hash = hash_mix(node->type | (uint64_t)node->value << 32, node->constant);
    if (node->kind == SCEV_OPERATION)
        hash = hash_mix(hash_mix(hash, node->op | (uint64_t)node->operands[0] << 32),
                        node->operands[1]);
    for (uint32_t i = 0; i < node->addend_count; i++)
        hash = hash_mix(hash + node->addends[i].atom, node->addends[i].factor);
    return hash;
}

static bool same_addends(const Addend *a, const Addend *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i].atom != b[i].atom || a[i].factor != b[i].factor)
            return false;
    return true;
}

static bool same_node(const ScevNode *a, const ScevNode *b)
{
    return a->kind == b->kind && a->type == b->type && a->value == b->value && a->op == b->op &&
           a->predicate == b->predicate && a->constant == b->constant &&
           !memcmp(a->operands, b->operands, sizeof a->operands) &&
           a->addend_count == b->addend_count &&
           same_addends(a->addends, b->addends, a->addend_count);
}

static void include_part(const Scevs *pool, ScevNode *node, Scev part)
{
    node->size += scev_node(pool, part)->size;
    node->may_trap |= scev_node(pool, part)->may_trap;
}

static Scev intern(Scevs *pool, ScevNode node)
{
    uint64_t hash = node_hash(&node);
    IDMAP_EACH (id, &pool->index, hash)
        if (same_node(scev_node(pool, id), &node))
            return id;
    node.size = 1;
    node.shape = node.kind == SCEV_SUM ? 0 : pool->nodes.count;
    for (uint32_t i = 0; i < node.addend_count; i++)
        node.shape = node.shape * 31 + node.addends[i].atom * (uint32_t)node.addends[i].factor;
    for (uint32_t i = 0; i < COUNT_OF(node.operands); i++)
        include_part(pool, &node, node.operands[i]);
    for (uint32_t i = 0; i < node.addend_count; i++)
        include_part(pool, &node, node.addends[i].atom);
    if (node.size > MAX_SCEV_SIZE)
        return NO_SCEV;
    node.addends = node.addend_count
                       ? arena_copy(pool->arena, node.addends, node.addend_count * sizeof(Addend))
                       : NULL;
    ARENA_PUSH(pool->arena, &pool->nodes, arena_copy(pool->arena, &node, sizeof node));
    idmap_add(&pool->index, hash, pool->nodes.count - 1);
    return pool->nodes.count - 1;
}

static void open_sum(const Scevs *pool, Scev x, Sum *sum)
{
    const ScevNode *node = scev_node(pool, x);
    sum->type = node->type;
    sum->constant = node->constant;
    sum->count = node->kind == SCEV_SUM ? node->addend_count : 1;
    for (uint32_t i = 0; i < sum->count; i++)
        sum->addends[i] = node->kind == SCEV_SUM ? node->addends[i] : (Addend){1, x};
}

static Scev close_sum(Scevs *pool, Sum *sum)
{
    uint64_t mask = low_mask(scalar_bits(sum->type));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->addends[i].factor & mask)
            sum->addends[kept++] = (Addend){sum->addends[i].factor & mask, sum->addends[i].atom};
    if (kept > MAX_ADDENDS)
        return NO_SCEV;
    if (kept == 1 && sum->addends[0].factor == 1 && !(sum->constant & mask))
        return sum->addends[0].atom;
    return intern(pool, (ScevNode){.kind = SCEV_SUM,
                                   .type = sum->type,
                                   .constant = sum->constant & mask,
                                   .addend_count = kept,
                                   .addends = sum->addends});
}

static void sum_include(Sum *sum, Scev atom, uint64_t factor)
{
    uint32_t at = 0;
    while (at < sum->count && sum->addends[at].atom < atom)
        at++;
    if (at == sum->count || sum->addends[at].atom != atom) {
        memmove(&sum->addends[at + 1], &sum->addends[at], (sum->count++ - at) * sizeof(Addend));
        sum->addends[at] = (Addend){0, atom};
    }
    sum->addends[at].factor += factor;
}

/* x + y * factor */
static Scev add_multiple(Scevs *pool, Scev x, Scev y, uint64_t factor)
{
    if (!x || !y)
        return NO_SCEV;
    if (scev_is_zero(pool, y))
        return x;
    Sum sum, added;
    open_sum(pool, x, &sum);
    open_sum(pool, y, &added);
    CHECK(type_of_offsets(sum.type) == type_of_offsets(added.type));
    if (added.type == TYPE_PTR)
        sum.type = TYPE_PTR;
    sum.constant += added.constant * factor;
    for (uint32_t i = 0; i < added.count; i++)
        sum_include(&sum, added.addends[i].atom, added.addends[i].factor * factor);
    return close_sum(pool, &sum);
}

Scev scev_constant(Scevs *pool, Type t, uint64_t bits)
{
    return intern(
        pool, (ScevNode){.kind = SCEV_SUM, .type = t, .constant = bits & low_mask(scalar_bits(t))});
}

Scev scev_value(Scevs *pool, Value v)
{
    const Func *f = pool->f;
    Type t = value_type(f, v);
    if (!type_has_scevs(t) || value_op(f, v) == OP_UNDEF || value_op(f, v) == OP_POISON)
        return NO_SCEV;
    if (value_is_word_const(f, v))
        return scev_constant(pool, t, const_unsigned(f, v));
    return intern(pool, (ScevNode){.kind = SCEV_VALUE, .type = t, .value = v});
}

Scev scev_add(Scevs *pool, Scev x, Scev y)
{
    return add_multiple(pool, x, y, 1);
}

Scev scev_add_constant(Scevs *pool, Scev x, uint64_t bits)
{
    if (!x || !bits)
        return x;
    Sum sum;
    open_sum(pool, x, &sum);
    sum.constant += bits;
    return close_sum(pool, &sum);
}

Scev scev_subtract(Scevs *pool, Scev x, Scev y)
{
    if (scev_type(pool, y) == TYPE_PTR) {
        x = scev_resize(pool, TYPE_I64, x, false);
        y = scev_resize(pool, TYPE_I64, y, false);
    }
    return add_multiple(pool, x, y, UINT64_MAX);
}

Scev scev_scale(Scevs *pool, Scev x, uint64_t factor)
{
    if (!x || factor == 1)
        return x;
    Sum sum;
    open_sum(pool, x, &sum);
    sum.constant *= factor;
    for (uint32_t i = 0; i < sum.count; i++)
        sum.addends[i].factor *= factor;
    return close_sum(pool, &sum);
}

/* Evaluation */

static bool is_division(Op op)
{
    return op_has(op, TRAIT_MAY_TRAP);
}

/* `width` is that of the first operand. The caller masks the result. */
static bool operate(const ScevNode *node, uint32_t width, const uint64_t *in, uint64_t *out)
{
    int64_t x = sign_extend(in[0], width), y = sign_extend(in[1], width);
    bool overflows = y == -1 && in[0] == UINT64_C(1) << (width - 1);
    if (is_division(node->op) &&
        (!in[1] || (overflows && (node->op == OP_SDIV || node->op == OP_SREM))))
        return false;
    if (op_has(node->op, TRAIT_MAY_POISON) && in[1] >= width)
        return false;
    switch (node->op) {
    case OP_MUL: *out = in[0] * in[1]; break;
    case OP_UDIV: *out = in[0] / in[1]; break;
    case OP_UREM: *out = in[0] % in[1]; break;
    case OP_SDIV: *out = (uint64_t)(x / y); break;
    case OP_SREM: *out = (uint64_t)(x % y); break;
    case OP_SHL: *out = in[0] << in[1]; break;
    case OP_LSHR: *out = in[0] >> in[1]; break;
    case OP_ASHR: *out = (uint64_t)(x >> in[1]); break;
    case OP_AND: *out = in[0] & in[1]; break;
    case OP_OR: *out = in[0] | in[1]; break;
    case OP_XOR: *out = in[0] ^ in[1]; break;
    case OP_SMIN: *out = (uint64_t)MIN(x, y); break;
    case OP_SMAX: *out = (uint64_t)MAX(x, y); break;
    case OP_UMIN: *out = MIN(in[0], in[1]); break;
    case OP_UMAX: *out = MAX(in[0], in[1]); break;
    case OP_ICMP: *out = arith_compare(node->predicate, width, in[0], in[1]); break;
    case OP_SEXT: *out = (uint64_t)x; break;
    default: *out = in[0]; break;
    }
    return true;
}

static bool evaluate_node(const Scevs *pool, const ScevNode *node, ScevLookup *lookup,
                          void *context, uint64_t *bits)
{
    uint64_t in[2] = {0};
    if (node->kind == SCEV_VALUE)
        return node->value && lookup && lookup(context, node->value, bits);
    if (node->kind == SCEV_SUM) {
        *bits = node->constant;
        for (uint32_t i = 0; i < node->addend_count; i++) {
            if (!scev_evaluate(pool, node->addends[i].atom, lookup, context, in))
                return false;
            *bits += in[0] * node->addends[i].factor;
        }
        return true;
    }
    if (!scev_evaluate(pool, node->operands[0], lookup, context, &in[0]))
        return false;
    if (node->op == OP_SELECT)
        return scev_evaluate(pool, node->operands[in[0] ? 1 : 2], lookup, context, bits);
    if (node->operands[1] && !scev_evaluate(pool, node->operands[1], lookup, context, &in[1]))
        return false;
    return operate(node, scalar_bits(scev_type(pool, node->operands[0])), in, bits);
}

bool scev_evaluate(const Scevs *pool, Scev x, ScevLookup *lookup, void *context, uint64_t *bits)
{
    if (!evaluate_node(pool, scev_node(pool, x), lookup, context, bits))
        return false;
    *bits &= low_mask(scalar_bits(scev_type(pool, x)));
    return true;
}

/* Operations */

static Scev operation(Scevs *pool, ScevNode node)
{
    uint64_t bits;
    node.kind = SCEV_OPERATION;
    if (evaluate_node(pool, &node, NULL, NULL, &bits))
        return scev_constant(pool, node.type, bits);
    return intern(pool, node);
}

Scev scev_binary(Scevs *pool, Op op, Scev x, Scev y)
{
    int64_t constant = 0;
    bool is_known =
        op_shape(op) == SHAPE_INT_BINARY && (op_is_int_extremum(op) || !op_is_intrinsic(op));
    if (!x || !y || !is_known)
        return NO_SCEV;
    if (op == OP_ADD || op == OP_SUB)
        return op == OP_ADD ? scev_add(pool, x, y) : scev_subtract(pool, x, y);
    if (op_has(op, TRAIT_COMMUTES) && !scev_is_constant(pool, y, &constant) &&
        (x > y || scev_is_constant(pool, x, &constant))) {
        Scev first = x;
        x = y;
        y = first;
    }
    Type t = scev_type(pool, x);
    bool known = scev_is_constant(pool, y, &constant);
    if (known && op == OP_MUL)
        return scev_scale(pool, x, (uint64_t)constant);
    if (known && op == OP_SHL && (uint64_t)constant < scalar_bits(t))
        return scev_scale(pool, x, UINT64_C(1) << constant);
    if (known && op == OP_XOR && constant == -1)
        return scev_subtract(pool, y, x);
    if (known && (op == OP_UDIV || op == OP_SDIV) && constant == 1)
        return x;
    bool may_trap = is_division(op) && (!known || constant == 0 || constant == -1);
    return operation(pool,
                     (ScevNode){.op = op, .type = t, .may_trap = may_trap, .operands = {x, y}});
}

static Scev cast(Scevs *pool, Op op, Type to, Scev x)
{
    return operation(pool, (ScevNode){.op = op, .type = to, .operands = {x}});
}

/* Truncation and taking the address both distribute over a sum. */
static Scev convert_addends(Scevs *pool, Type to, const ScevNode *sum)
{
    Scev result = scev_constant(pool, to, sum->constant);
    for (uint32_t i = 0; i < sum->addend_count; i++)
        result = add_multiple(pool, result, scev_resize(pool, to, sum->addends[i].atom, false),
                              sum->addends[i].factor);
    return result;
}

Scev scev_resize(Scevs *pool, Type to, Scev x, bool is_signed)
{
    const ScevNode *node = scev_node(pool, x);
    if (!x || node->type == to)
        return x;
    bool shrinks = to < node->type;
    if (shrinks && node->kind == SCEV_SUM)
        return convert_addends(pool, to, node);
    if (node->type == TYPE_PTR)
        return scev_resize(pool, to, cast(pool, OP_PTRTOINT, TYPE_I64, x), false);
    if (node->op == OP_ZEXT || (node->op == OP_SEXT && (shrinks || is_signed)) ||
        (node->op == OP_TRUNC && shrinks))
        return scev_resize(pool, to, node->operands[0], node->op == OP_SEXT);
    return cast(pool, shrinks ? OP_TRUNC : is_signed ? OP_SEXT : OP_ZEXT, to, x);
}

Scev scev_compare(Scevs *pool, Predicate predicate, Scev x, Scev y)
{
    if (!x || !y)
        return NO_SCEV;
    return operation(
        pool,
        (ScevNode){.op = OP_ICMP, .type = TYPE_I1, .predicate = predicate, .operands = {x, y}});
}

Scev scev_select(Scevs *pool, Scev condition, Scev if_true, Scev if_false)
{
    int64_t known;
    if (!condition || !if_true || !if_false)
        return NO_SCEV;
    if (scev_is_constant(pool, condition, &known))
        return known ? if_true : if_false;
    if (if_true == if_false)
        return if_true;
    return operation(pool, (ScevNode){.op = OP_SELECT,
                                      .type = scev_type(pool, if_true),
                                      .operands = {condition, if_true, if_false}});
}

/* Questions */

bool scev_is_constant(const Scevs *pool, Scev x, int64_t *bits)
{
    const ScevNode *node = scev_node(pool, x);
    if (node->kind != SCEV_SUM || node->addend_count)
        return false;
    *bits = scev_offset(pool, x);
    return true;
}

bool scev_is_zero(const Scevs *pool, Scev x)
{
    int64_t bits;
    return scev_is_constant(pool, x, &bits) && bits == 0;
}

int64_t scev_offset(const Scevs *pool, Scev x)
{
    return sign_extend(scev_node(pool, x)->constant, scalar_bits(scev_type(pool, x)));
}

bool scev_distance(const Scevs *pool, Scev from, Scev to, int64_t *distance)
{
    if (!from || scev_node(pool, from)->shape != scev_node(pool, to)->shape ||
        scev_type(pool, from) != scev_type(pool, to))
        return false;
    Sum a, b;
    open_sum(pool, from, &a);
    open_sum(pool, to, &b);
    *distance = sign_extend(b.constant - a.constant, scalar_bits(a.type));
    return a.count == b.count && same_addends(a.addends, b.addends, a.count);
}

bool scev_is_costly(const Scevs *pool, Scev x)
{
    const ScevNode *node = scev_node(pool, x);
    int64_t divisor;
    bool costly = node->kind == SCEV_OPERATION && op_is_division(node->op) &&
                  !(scev_is_constant(pool, node->operands[1], &divisor) &&
                    is_power_of_two((uint64_t)divisor));
    for (uint32_t i = 0; node->kind == SCEV_SUM && i < node->addend_count; i++)
        costly = costly || scev_is_costly(pool, node->addends[i].atom);
    for (uint32_t i = 0;
         node->kind == SCEV_OPERATION && i < COUNT_OF(node->operands) && node->operands[i]; i++)
        costly = costly || scev_is_costly(pool, node->operands[i]);
    return costly;
}

bool scev_mentions(const Scevs *pool, Scev x, Scev atom)
{
    /* A SCEV is made after its parts. */
    if (x <= atom)
        return x == atom;
    const ScevNode *node = scev_node(pool, x);
    for (uint32_t i = 0; i < node->addend_count; i++)
        if (scev_mentions(pool, node->addends[i].atom, atom))
            return true;
    for (uint32_t i = 0; i < COUNT_OF(node->operands); i++)
        if (scev_mentions(pool, node->operands[i], atom))
            return true;
    return false;
}

bool scev_is_multiple(const Scevs *pool, Scev x, uint64_t power)
{
    Sum sum;
    open_sum(pool, x, &sum);
    uint64_t bits = sum.constant;
    for (uint32_t i = 0; i < sum.count; i++) {
        const ScevNode *atom = scev_node(pool, sum.addends[i].atom);
        bool has_facts = atom->kind == SCEV_VALUE && type_is_word(atom->type);
        uint64_t may_be_set = has_facts ? ~value_facts(pool->f, atom->value).zeros : 1;
        bits |= sum.addends[i].factor * (may_be_set & -may_be_set);
    }
    return !(bits & (power - 1));
}

Scev scev_base(const Scevs *pool, Scev x)
{
    const ScevNode *node = scev_node(pool, x);
    for (uint32_t i = 0; i < node->addend_count; i++)
        if (scev_type(pool, node->addends[i].atom) == TYPE_PTR)
            return node->addends[i].atom;
    return x;
}
