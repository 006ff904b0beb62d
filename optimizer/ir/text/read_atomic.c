/* Atomic loads and stores, atomicrmw, cmpxchg and fence. */
#include "optimizer/ir/atomic.h"
#include "optimizer/ir/text/reader.h"

static bool accept_word(Reader *r, const char *text)
{
    return token_is(&r->token, text) && accept(r, TOKEN_WORD);
}

static Update read_update(Reader *r)
{
    for (Update update = 0; update < UPDATE_COUNT; update++)
        if (accept_word(r, update_table[update].text))
            return update;
    read_expected(r, "an operation of atomicrmw");
}

static Ordering read_ordering(Reader *r)
{
    for (Ordering ordering = ORDER_UNORDERED; ordering < ORDER_COUNT; ordering++)
        if (accept_word(r, ordering_texts[ordering]))
            return ordering;
    read_expected(r, "an ordering such as 'seq_cst'");
}

/* True for the scope of a single thread, and false for that of the system. */
static bool read_scope(Reader *r)
{
    if (!accept_word(r, "syncscope"))
        return false;
    expect(r, '(');
    Token name = r->token;
    if (!accept(r, TOKEN_STRING))
        read_expected(r, "the name of a scope");
    expect(r, ')');
    if (name.length && !token_is(&name, "singlethread"))
        read_refuse(r, "the synchronization scope \"%.*s\"", (int)name.length, name.text);
    return name.length != 0;
}

/* Fills in the operands, the address first, and returns the type of the result. */
static Type read_atomic_operands(Reader *r, Op op, Value *operands, uint32_t *count)
{
    if (op == OP_FENCE)
        return TYPE_VOID;
    Type loaded = TYPE_VOID;
    if (op == OP_ATOMIC_LOAD)
        loaded = read_value_type(r);
    else
        operands[op == OP_ATOMIC_STORE] = read_typed_value(r);
    expect(r, ',');
    operands[op == OP_ATOMICRMW || op == OP_CMPXCHG] = read_typed_value(r);
    *count = op == OP_ATOMIC_LOAD ? 1 : op == OP_CMPXCHG ? 3 : 2;
    if (op != OP_CMPXCHG)
        return op == OP_ATOMICRMW ? value_type(r->body.f, operands[1]) : loaded;
    expect(r, ',');
    operands[2] = read_typed_value(r);
    Type pair[] = {value_type(r->body.f, operands[1]), TYPE_I1};
    return type_struct(r->module, NULL, pair, COUNT_OF(pair), false);
}

Value read_atomic(Reader *r, Op op)
{
    Func *f = r->body.f;
    Atomic atomic = {.weak = op == OP_CMPXCHG && accept_word(r, "weak")};
    Flags flags = read_flags(r, op);
    if (op == OP_ATOMICRMW)
        atomic.update = read_update(r);
    Value operands[3];
    uint32_t count = 0;
    Type t = read_atomic_operands(r, op, operands, &count);
    atomic.single_thread = read_scope(r);
    atomic.ordering = read_ordering(r);
    if (op == OP_CMPXCHG)
        atomic.failure = read_ordering(r);
    Value v = build(&r->body.at, op, t, operands, count);
    uint64_t size = count ? type_store_size(r->module, atomic_access_type(f, v)) : 1;
    uint64_t align = count ? read_optional_align(r, size) : 1;
    inst_at(f, v)->flags = flags;
    inst_at(f, v)->aux = atomic_pack(atomic);
    inst_at(f, v)->align_log2 = (uint8_t)ceil_log2(align);
    return v;
}
