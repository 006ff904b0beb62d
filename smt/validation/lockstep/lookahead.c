/* A target may load or divide before a cutpoint where the source is sure to do so after it, as when
 * an invariant leaves a loop. The source's segment is then given those instructions too. Nothing
 * can be observed on the way to them, so it is no less defined than the source. */
#include "smt/validation/lockstep/segment.h"

enum { MAX_BLOCKS = 128, MAX_WRITES = 64 };

typedef struct Lookahead {
    Segment *s;
    Body *body;
    Block start;
    ValueSet computable; /* from the state at the cutpoint */
    IdList writes;       /* that may come first */
    IdList wanted;
} Lookahead;

static bool may_be_hoisted(const Func *f, Value v)
{
    return (value_op(f, v) == OP_LOAD && inst_is_simple(f, v)) || op_is_division(value_op(f, v));
}

static uint64_t print_of(const Segment *s, Side side, Value v)
{
    return s->lockstep->alignment.prints[side][v].coarse;
}

IdMap hoisted_prints(const Segment *s)
{
    IdMap prints = {s->arena};
    const Func *f = s->lockstep->bodies[TARGET].f;
    for (uint32_t i = 0; i < s->blocks[TARGET].list.count; i++)
        EACH_INST (v, f, s->blocks[TARGET].list.items[i])
            if (may_be_hoisted(f, v) &&
                !segment_defines(s, SOURCE, s->lockstep->alignment.values[TARGET][v]))
                idmap_put(&prints, print_of(s, TARGET, v), v);
    return prints;
}

static bool always_passes(const Func *f, Value v)
{
    enum { HARMLESS = ATTR_WILLRETURN | ATTR_NOUNWIND | ATTR_NOFREE | ATTR_NOSYNC };
    Op op = value_op(f, v);
    if (op == OP_CALL)
        return (call_attr_bits(f, v) & HARMLESS) == HARMLESS &&
               !(~call_memory_denied(f, v) & MEMORY_WRITES);
    if (op_has(op, TRAIT_TERMINATES))
        return op == OP_JUMP || op == OP_BRANCH || op == OP_SWITCH || op == OP_UNREACHABLE;
    return inst_is_simple(f, v) && !op_has(op, TRAIT_MAY_LEAVE) && op != OP_STACKRESTORE;
}

static bool is_computable(Lookahead *l, Value v)
{
    const Func *f = l->body->f;
    if (!is_repeatable(f, v) && !may_be_hoisted(f, v))
        return false;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (!value_set_has(&l->computable, operand(f, v, i)) &&
            !is_available(l->body, operand(f, v, i), l->start))
            return false;
    for (uint32_t i = 0; value_op(f, v) == OP_LOAD && i < l->writes.count; i++)
        if (may_write_to(l->body, l->writes.items[i], v))
            return false;
    return true;
}

/* False if control may stop in it. */
static bool scan_block(Lookahead *l, Block b, bool is_sure, const IdMap *hoisted)
{
    const Func *f = l->body->f;
    EACH_INST (v, f, b) {
        if (!always_passes(f, v) || l->writes.count == MAX_WRITES)
            return false;
        if (op_has(value_op(f, v), TRAIT_WRITES))
            ARENA_PUSH(l->s->arena, &l->writes, v);
        if (!is_sure || !is_computable(l, v))
            continue;
        value_set_add(&l->computable, v);
        if (may_be_hoisted(f, v) && idmap_get(hoisted, print_of(l->s, SOURCE, v)))
            ARENA_PUSH(l->s->arena, &l->wanted, v);
    }
    return true;
}

/* In reverse postorder, a block is sure to run if no other is waiting. */
static void scan_blocks(Lookahead *l, const IdMap *hoisted)
{
    const Func *f = l->body->f;
    const Dominators *dom = l->body->dom;
    ValueSet reached = {.has = {l->s->arena}};
    value_set_add(&reached, l->start);
    for (uint32_t at = dom->position[l->start] - 1, done = 0;
         done < MIN(reached.list.count, MAX_BLOCKS); at++) {
        Block b = dom->order.items[at];
        if (!value_set_has(&reached, b))
            continue;
        if (!scan_block(l, b, ++done == reached.list.count, hoisted))
            return;
        for (uint32_t i = 0; i < succ_count(f, b); i++) {
            if (dom->position[block_succ(f, b, i)] <= dom->position[b])
                return;
            value_set_add(&reached, block_succ(f, b, i));
        }
    }
}

IdList look_ahead(Segment *s, Block start, const IdMap *hoisted)
{
    Lookahead l = {s, &s->lockstep->bodies[SOURCE], start, {.has = {s->arena}}};
    scan_blocks(&l, hoisted);
    ValueSet needed = {.has = {s->arena}};
    while (l.wanted.count) {
        Value v = VEC_POP(&l.wanted);
        if (value_set_has(&l.computable, v) && value_set_add(&needed, v))
            for (uint32_t i = 0; i < operand_count(l.body->f, v); i++)
                ARENA_PUSH(s->arena, &l.wanted, operand(l.body->f, v, i));
    }
    IdList ahead = {0};
    for (uint32_t i = 0; i < l.computable.list.count; i++)
        if (value_set_has(&needed, l.computable.list.items[i]))
            ARENA_PUSH(s->arena, &ahead, l.computable.list.items[i]);
    return ahead;
}
