/* Atomic accesses and fences, on memory that plain accesses use too. */
#include "fuzz/generate/generator.h"
#include "optimizer/ir/atomic.h"

static Ordering some_ordering(Generator *g, Op op)
{
    Ordering ordering = ONE_OF(g, Ordering, ORDER_MONOTONIC, ORDER_ACQUIRE, ORDER_RELEASE,
                               ORDER_ACQ_REL, ORDER_SEQ_CST);
    if (op == OP_FENCE)
        return ordering == ORDER_MONOTONIC ? ORDER_SEQ_CST : ordering;
    Ordering unfit = op == OP_ATOMIC_LOAD ? ORDER_RELEASE : ORDER_ACQUIRE;
    bool is_update = op == OP_ATOMICRMW || op == OP_CMPXCHG;
    return is_update || (ordering != unfit && ordering != ORDER_ACQ_REL) ? ordering
                                                                         : ORDER_UNORDERED;
}

/* LLVM 14 has only the classic updates. */
static Update some_integer_update(Generator *g)
{
    if (!g->options->dialect && percent(g, 20))
        return ONE_OF(g, Update, UPDATE_UINC_WRAP, UPDATE_UDEC_WRAP, UPDATE_USUB_COND,
                      UPDATE_USUB_SAT);
    return ONE_OF(g, Update, UPDATE_XCHG, UPDATE_ADD, UPDATE_SUB, UPDATE_AND, UPDATE_NAND,
                  UPDATE_OR, UPDATE_XOR, UPDATE_MAX, UPDATE_MIN, UPDATE_UMAX, UPDATE_UMIN);
}

static Value build_atomic(Generator *g, Op op, Type t, const Value *operands, uint32_t count,
                          uint32_t size)
{
    Atomic atomic = {some_ordering(g, op), .single_thread = percent(g, 10)};
    if (op == OP_ATOMICRMW)
        atomic.update = some_integer_update(g);
    if (op == OP_CMPXCHG)
        atomic.failure = ONE_OF(g, Ordering, ORDER_MONOTONIC, ORDER_ACQUIRE, ORDER_SEQ_CST);
    Value v = build(&g->at, op, t, operands, count);
    inst_at(g->f, v)->aux = atomic_pack(atomic);
    inst_at(g->f, v)->align_log2 = (uint8_t)floor_log2(size);
    return v;
}

/* Half of them expect what is there, and succeed. */
static void write_exchange(Generator *g, Type t, Value address, Value wanted)
{
    Value expected =
        percent(g, 50) ? build_load(&g->at, t, address, t / 8) : defined_expression(g, t, 0);
    Type pair = type_struct(g->m, NULL, (Type[]){t, TYPE_I1}, 2, false);
    Value v = build_atomic(g, OP_CMPXCHG, pair, (Value[]){address, expected, wanted}, 3, t / 8);
    for (uint32_t field = 0; field < 2; field++)
        if (percent(g, 70))
            mix(g, remember(g, build_extract_field(&g->at, v, field)));
}

void write_atomic(Generator *g)
{
    Op op = ONE_OF(g, Op, OP_ATOMIC_LOAD, OP_ATOMIC_STORE, OP_ATOMICRMW, OP_ATOMICRMW, OP_CMPXCHG,
                   OP_FENCE);
    if (op == OP_FENCE) {
        build_atomic(g, op, TYPE_VOID, NULL, 0, 1);
        return;
    }
    /* Other compilers may leave 16 bytes to libatomic. */
    Type t = ONE_OF(g, Type, 8, 16, 32, 32, 64, 64, g->options->dialect ? 64 : 128);
    Region place;
    if (!some_region(g, t / 8, true, &place))
        return;
    place = part_of(g, place, t / 8, 0);
    if (place.align < t / 8)
        return;
    Value operands[] = {place.base, op == OP_ATOMIC_LOAD ? NO_VALUE : defined_expression(g, t, 1)};
    if (op == OP_CMPXCHG) {
        write_exchange(g, t, place.base, operands[1]);
        return;
    }
    Value v = build_atomic(g, op, op == OP_ATOMIC_STORE ? TYPE_VOID : t, operands,
                           operands[1] ? 2 : 1, t / 8);
    if (op != OP_ATOMIC_STORE && percent(g, 70))
        mix(g, remember(g, v));
}
