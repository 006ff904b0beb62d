#include "smt/validation/lockstep/alignment.h"

#include "optimizer/support/bits.h"

enum { LEAF_BITS = 20, NUDGE = 0x2b5d3, MAX_NUDGED_STEPS = 100 };

/* Where the prints of operands come from. */
typedef struct Printer {
    const Func *f;
    const Fingerprint *prints;
    bool is_fine;
    Value nudged; /* if there is one, pure operands are worked out again with it changed */
    uint32_t steps;
} Printer;

/* Small and positive, so that it does not matter how it is extended. */
static uint64_t leaf(uint64_t hash)
{
    return hash_mix(hash, 1) >> (64 - LEAF_BITS);
}

/* Machine code tells no pointer or float from an integer, and moves a vector word by word. */
static uint64_t hash_type(const Func *f, Type type)
{
    if (type_is_scalar(type) || type_is_vector(f->module, type))
        return MIN(type_bits(f->module, type), 64);
    return type_is_derived(type) ? (uint64_t)type_kind(f->module, type) << 32 : type;
}

uint64_t anchor_kind(const Func *f, Value v)
{
    Op op = value_op(f, v);
    uint64_t size = 0;
    if (op == OP_CALL && call_callee(f, v)) {
        const char *name = module_symbol(f->module, call_callee(f, v))->name;
        return hash_bytes(name, strlen(name));
    }
    if (op == OP_ALLOCA && alloca_size(f, v, &size))
        return hash_mix(op, size << 8);
    Type type = value_type(f, op == OP_STORE ? operand(f, v, 1) : v);
    return hash_mix(hash_mix(1, op == OP_SWITCH ? OP_BRANCH : op), hash_type(f, type));
}

static uint64_t print_of_operation(Printer *p, Value v);

static uint64_t print_of(Printer *p, Value v)
{
    if (v && p->nudged && v != p->nudged && is_pure(p->f, v) && p->steps++ < MAX_NUDGED_STEPS)
        return print_of_operation(p, v);
    return (p->is_fine ? p->prints[v].fine : p->prints[v].coarse) +
           (v && v == p->nudged ? NUDGE : 0);
}

static uint64_t print_of_address(Printer *p, Value v, uint64_t address)
{
    for (GepStep step = {0}; gep_step(p->f, v, &step);)
        address += step.index ? print_of(p, step.index) * step.stride : step.offset;
    return address;
}

static uint64_t print_of_operation(Printer *p, Value v)
{
    const Func *f = p->f;
    Type type = value_type(f, v);
    uint64_t x = print_of(p, operand_if_any(f, v, 0));
    if (value_op(f, v) == OP_GEP)
        return print_of_address(p, v, x);
    uint64_t y = print_of(p, operand_if_any(f, v, 1));
    switch (value_op(f, v)) {
    /* Lifted code has that for a mask. */
    case OP_TRUNC:
        return type_is_word(type) && type != TYPE_I1 && type % 8 ? x & low_mask(type) : x;
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return x * y;
    case OP_SHL: return x << y % 64;
    case OP_AND: return x & y;
    case OP_OR: return inst_at(f, v)->flags & FLAG_DISJOINT ? x + y : x | y;
    case OP_XOR: return type == TYPE_I1 && y == UINT64_MAX ? x : x ^ y;
    case OP_LSHR:
    case OP_ASHR: return (type_is_word(type) ? x & low_mask(type) : x) >> y % 64;
    case OP_SELECT: return leaf(y + print_of(p, operand(f, v, 2)));
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return leaf(x + y);
    case OP_ICMP:
    case OP_FCMP: return leaf(value_is_constant(f, operand(f, v, 1)) ? x : x + y);
    case OP_BRANCH:
    case OP_SWITCH:
    case OP_EXPECT:
    case OP_FREEZE: return x;
    default: break;
    }
    if (op_shape(value_op(f, v)) == SHAPE_CAST)
        return x;
    uint64_t hash = anchor_kind(f, v);
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        hash += hash_mix(i < 2 ? i ? y : x : print_of(p, operand(f, v, i)),
                         op_has(value_op(f, v), TRAIT_COMMUTES) ? 0 : i);
    return leaf(hash);
}

static uint64_t print_of_leaf(const Func *f, Value v)
{
    if (value_is_word_const(f, v))
        return (uint64_t)const_signed(f, v);
    if (value_op(f, v) != OP_SYMBOL)
        return leaf(
            hash_mix(value_op(f, v), value_op(f, v) == OP_ARG ? inst_at(f, v)->aux << 8 : 0));
    const char *name = module_symbol(f->module, inst_at(f, v)->aux)->name;
    return leaf(hash_bytes(name, strlen(name)));
}

/* Of the least and the greatest, since edges are added and merged. Counters are widened, too. */
static uint64_t print_of_phi(const Func *f, Value phi, const Fingerprint *coarse)
{
    uint64_t least = UINT64_MAX, greatest = 0;
    for (uint32_t i = 0; coarse && i < operand_count(f, phi); i++) {
        least = MIN(least, coarse[operand(f, phi, i)].coarse);
        greatest = MAX(greatest, coarse[operand(f, phi, i)].coarse);
    }
    Type type = type_is_scalar(value_type(f, phi)) && value_type(f, phi) != TYPE_I1
                    ? TYPE_I64
                    : value_type(f, phi);
    return leaf(hash_mix(hash_mix(hash_type(f, type), least << 12), greatest));
}

static uint64_t print_of_local(const Body *body, Value local, bool is_fine)
{
    const Func *f = body->f;
    const char *name = value_name(f, local);
    if (body->is_flat) /* the lifter has paired them by name */
        return leaf(hash_bytes(name, strlen(name)));
    uint64_t hash = anchor_kind(f, local);
    EACH_USE (use, f, local)
        if (value_op(f, use_user(f, use)) == OP_CALL || is_fine)
            hash += hash_mix(anchor_kind(f, use_user(f, use)), use_index(f, use));
    return leaf(hash);
}

static void compute_prints(const Body *body, Fingerprint *prints, bool is_fine)
{
    const Func *f = body->f;
    Printer printer = {f, prints, is_fine};
    for (uint32_t i = 0; i < body->dom->order.count; i++)
        EACH_INST (v, f, body->dom->order.items[i])
            *(is_fine ? &prints[v].fine : &prints[v].coarse) =
                value_op(f, v) == OP_PHI      ? print_of_phi(f, v, is_fine ? prints : NULL)
                : value_op(f, v) == OP_ALLOCA ? print_of_local(body, v, is_fine)
                                              : print_of_operation(&printer, v);
}

Fingerprint *fingerprints(const Body *body, Arena *arena)
{
    const Func *f = body->f;
    Fingerprint *prints = ARENA_ARRAY(arena, Fingerprint, f->insts.count);
    for (Value v = 1; v < f->insts.count; v++)
        if (op_shape(value_op(f, v)) == SHAPE_LEAF)
            prints[v].coarse = prints[v].fine = print_of_leaf(f, v);
    compute_prints(body, prints, false);
    compute_prints(body, prints, true);
    return prints;
}

uint64_t nudged_print(const Func *f, const Fingerprint *prints, Value v, Value input)
{
    return print_of(&(Printer){f, prints, .nudged = input}, v);
}
