/* Atomic accesses that a target lacks. All come down to accesses of aligned integers, and to
 * compare-and-swap, in a loop for an update. What is misaligned or longer than 16 bytes is left to
 * libatomic, as other compilers leave it. */
#include "optimizer/backend/legalize/lowering.h"
#include "optimizer/ir/atomic.h"
#include "optimizer/ir/cfg.h"

enum { MAX_LOCK_FREE_BITS = 2 * WORD_BITS, C_SEQ_CST = 5 };

static uint32_t access_bits(const Legalizer *z, Value v)
{
    return type_bits(z->m, atomic_access_type(z->f, v));
}

static bool is_lock_free(const Legalizer *z, Value v)
{
    return access_bits(z, v) <= MIN(MAX_LOCK_FREE_BITS, 8 * inst_align(z->f, v));
}

static bool fits_one_instruction(const Legalizer *z, Value v)
{
    return is_lock_free(z, v) && access_bits(z, v) <= WORD_BITS;
}

bool legal_atomic_as_it_is(Legalizer *z, Value v)
{
    Op op = value_op(z->f, v);
    if (op == OP_FENCE || op == OP_CMPXCHG)
        return op == OP_FENCE;
    if (!type_is_int(atomic_access_type(z->f, v)) || !fits_one_instruction(z, v))
        return false;
    return op == OP_ATOMICRMW ? z->target->selects(z->f, v, z->target->features)
                              : atomic_synchronizes(inst_atomic(z->f, v));
}

static Value to_bits(Legalizer *z, Value x)
{
    Type t = type_of(z, x);
    if (type_scalar(z->m, t) == TYPE_PTR)
        x = cast(z, OP_PTRTOINT, integers_like(z, t, WORD_BITS), x);
    return cast(z, OP_BITCAST, type_int(type_bits(z->m, t)), x);
}

static Value from_bits(Legalizer *z, Type t, Value bits)
{
    if (type_scalar(z->m, t) != TYPE_PTR)
        return cast(z, OP_BITCAST, t, bits);
    return cast(z, OP_INTTOPTR, t, cast(z, OP_BITCAST, integers_like(z, t, WORD_BITS), bits));
}

/* Another access of the address of `v`, with `x` and `y` as far as `op` takes them. */
static Value access_like(Legalizer *z, Value v, Op op, Atomic atomic, Value x, Value y)
{
    Type t = type_int(access_bits(z, v));
    if (op == OP_CMPXCHG)
        t = type_struct(z->m, NULL, (Type[]){t, TYPE_I1}, 2, false);
    FoldOperation operation = {op, op == OP_ATOMIC_STORE ? TYPE_VOID : t, inst_at(z->f, v)->flags,
                               .aux = atomic_pack(atomic)};
    Value access = legal_emit_final(z, operation, (Value[]){operand(z->f, v, 0), x, y},
                                    y   ? 3
                                    : x ? 2
                                        : 1);
    inst_at(z->f, access)->align_log2 = inst_at(z->f, v)->align_log2;
    return legal_finish(z, access);
}

static Atomic as_exchange(Atomic atomic)
{
    return (Atomic){atomic.ordering == ORDER_UNORDERED ? ORDER_MONOTONIC : atomic.ordering,
                    ORDER_MONOTONIC};
}

/* Updates */

static Value updated(Legalizer *z, Update update, Value old, Value x)
{
    switch (update) {
    case UPDATE_XCHG: return x;
    case UPDATE_NAND: return inverted(z, binary(z, OP_AND, old, x));
    case UPDATE_UINC_WRAP:
        return choose(z, compare(z, PRED_UGE, old, x), number(z, x, 0),
                      binary_with(z, OP_ADD, old, 1));
    case UPDATE_UDEC_WRAP: return binary(z, OP_UMIN, binary_with(z, OP_SUB, old, 1), x);
    case UPDATE_USUB_COND:
        return choose(z, compare(z, PRED_UGE, old, x), binary(z, OP_SUB, old, x), old);
    default: return binary(z, update_table[update].op, old, x);
    }
}

/* Returns the old value. A store counts as an exchange. */
static Value update_in_loop(Legalizer *z, Value v)
{
    Func *f = z->f;
    Atomic atomic = inst_atomic(f, v);
    Value guess = access_like(z, v, OP_ATOMIC_LOAD, (Atomic){ORDER_MONOTONIC}, NO_VALUE, NO_VALUE);
    Block home = value_block(f, v), loop = block_new(f), after = block_split(f, v);
    z->at = builder_at_end(f, home);
    build_jump(&z->at, loop);
    z->at = builder_at_end(f, loop);
    Value expected = build_phi(f, loop, type_of(z, guess));
    Value old = from_bits(z, atomic_access_type(f, v), expected);
    Value wanted = to_bits(z, updated(z, atomic.update, old, operand(f, v, 1)));
    Value pair = access_like(z, v, OP_CMPXCHG, as_exchange(atomic), expected, wanted);
    Value found = build_extract_field(&z->at, pair, 0);
    build_branch(&z->at, build_extract_field(&z->at, pair, 1), after, loop);
    operand_set(f, expected, 0, guess);
    operand_set(f, expected, 1, found);
    return old;
}

/* NO_VALUE unless `v` is better off as another update that a target may have. */
static Value as_simpler_update(Legalizer *z, Value v)
{
    Atomic atomic = inst_atomic(z->f, v);
    Value x = operand(z->f, v, 1);
    if (atomic.update == UPDATE_SUB) {
        atomic.update = UPDATE_ADD;
        return access_like(z, v, OP_ATOMICRMW, atomic, negated(z, x), NO_VALUE);
    }
    if (atomic.update != UPDATE_XCHG || type_is_int(type_of(z, x)))
        return NO_VALUE;
    return from_bits(z, type_of(z, x),
                     access_like(z, v, OP_ATOMICRMW, atomic, to_bits(z, x), NO_VALUE));
}

bool legal_reshape_atomic(Legalizer *z, Value v)
{
    bool stores = value_op(z->f, v) == OP_ATOMIC_STORE;
    if (stores && fits_one_instruction(z, v))
        return false;
    Value old = stores ? NO_VALUE : as_simpler_update(z, v);
    inst_replace(z->f, v, old ? old : update_in_loop(z, v));
    return true;
}

/* Single accesses */

static Value in_memory(Legalizer *z, Value x)
{
    Value slot = legal_stack_slot(z, type_of(z, x));
    legal_store(z, slot, x, 1, 0);
    return slot;
}

/* With no `wanted` it only loads. Returns the old value. */
static Value call_libatomic(Legalizer *z, Value v, Value expected, Value wanted)
{
    Value order = const_int(z->f, TYPE_I32, C_SEQ_CST), found = in_memory(z, expected);
    Value size = const_int(z->f, TYPE_I64, access_bits(z, v) / 8), address = operand(z->f, v, 0);
    if (wanted)
        legal_call_library(z, "__atomic_compare_exchange", TYPE_I1,
                           (Value[]){size, address, found, in_memory(z, wanted), order, order}, 6);
    else
        legal_call_library(z, "__atomic_load", TYPE_VOID, (Value[]){size, address, found, order},
                           4);
    return legal_load(z, type_of(z, expected), found, 1, 0);
}

/* Returns the old value. It never fails for no reason, so it serves weak and strong alike. */
static Value compare_and_swap(Legalizer *z, Value v, Value expected, Value wanted)
{
    if (!is_lock_free(z, v))
        return call_libatomic(z, v, expected, wanted);
    Type t = type_of(z, expected);
    Value operands[5] = {operand(z->f, v, 0)};
    uint32_t words = legal_piece_count(z->m, t);
    for (uint32_t i = 0; i < words; i++) {
        operands[1 + i] = legal_piece(z, expected, i);
        operands[1 + words + i] = legal_piece(z, wanted, i);
    }
    FoldOperation operation = {OP_COMPARE_SWAP, t, .aux = inst_at(z->f, v)->aux};
    Value old = legal_emit_final(z, operation, operands, 1 + 2 * words);
    return words == 1 ? old : legal_split_bundle(z, old);
}

static Value lower_exchange(Legalizer *z, Value v)
{
    Value expected = to_bits(z, operand(z->f, v, 1));
    Value old = compare_and_swap(z, v, expected, to_bits(z, operand(z->f, v, 2)));
    Value pair[] = {from_bits(z, atomic_access_type(z->f, v), old),
                    compare(z, PRED_EQ, old, expected)};
    return legal_join(z, type_of(z, v), pair);
}

/* An access that orders nothing else need only happen once and whole, as a volatile one does. */
static Value load_bits(Legalizer *z, Value v)
{
    Atomic atomic = inst_atomic(z->f, v);
    Value zero = const_zero(z->f, type_int(access_bits(z, v)));
    if (!is_lock_free(z, v))
        return call_libatomic(z, v, zero, NO_VALUE);
    if (!fits_one_instruction(z, v))
        return compare_and_swap(z, v, zero, zero);
    if (atomic_synchronizes(atomic))
        return access_like(z, v, OP_ATOMIC_LOAD, atomic, NO_VALUE, NO_VALUE);
    return legal_load(z, type_of(z, zero), operand(z->f, v, 0), inst_align(z->f, v), FLAG_VOLATILE);
}

Value legal_lower_atomic(Legalizer *z, Value v)
{
    Op op = value_op(z->f, v);
    if (op == OP_CMPXCHG)
        return lower_exchange(z, v);
    if (op == OP_ATOMIC_LOAD)
        return from_bits(z, type_of(z, v), load_bits(z, v));
    CHECK(op == OP_ATOMIC_STORE);
    Atomic atomic = inst_atomic(z->f, v);
    Value bits = to_bits(z, operand(z->f, v, 1));
    if (atomic_synchronizes(atomic))
        access_like(z, v, OP_ATOMIC_STORE, atomic, bits, NO_VALUE);
    else
        legal_store(z, operand(z->f, v, 0), bits, inst_align(z->f, v), FLAG_VOLATILE);
    return NO_VALUE;
}
