/* Counter widening. A narrow counter that does not wrap, and whose value is extended in the loop,
 * is replaced by a 64-bit one. The extensions and the comparisons with invariants use the new
 * counter, and all other uses get a truncation, which costs nothing. */
#include "optimizer/passes/loop/counters.h"
#include "optimizer/passes/loop/expand.h"

typedef struct Counter {
    Value narrow;
    Value wide;
    bool is_signed;
    const Induction *extended;
} Counter;

/* An operand that the wide counter plus `offset` can serve. */
typedef struct WideUse {
    Value user; /* an extension, or a comparison */
    uint32_t index;
    uint32_t counter;
    Scev offset;
    bool is_signed;
} WideUse;

typedef struct Widening {
    LoopPass *pass;
    LoopShape shape;
    VEC(Counter) counters;
    IdMap counter_index; /* from a narrow phi, plus one */
    VEC(WideUse) uses;
    Expander expander;
} Widening;

static void add_counter(Widening *w, Value phi)
{
    for (int is_signed = 1; is_signed >= 0; is_signed--) {
        const Induction *x = induction_extended(w->pass->inductions, w->shape.id, phi, is_signed);
        int64_t step;
        if (is_linear_with_constant_step(w->pass, x, &step) &&
            scev_can_expand(w->pass->pool, x->start)) {
            ARENA_PUSH(w->pass->arena, &w->counters, (Counter){phi, NO_VALUE, is_signed, x});
            idmap_put(&w->counter_index, phi, w->counters.count);
            return;
        }
    }
}

/* `wide` describes operand `index` of `user`, extended. */
static void note_use(Widening *w, WideUse use, const Induction *wide, bool may_add_counter)
{
    LoopPass *pass = w->pass;
    if (!wide || wide->kind != INDUCTION_LINEAR)
        return;
    Value phi = counter_behind(pass, &w->shape, operand(pass->f, use.user, use.index));
    if (!phi || value_type(pass->f, phi) >= TYPE_I64)
        return;
    if (may_add_counter && !idmap_get(&w->counter_index, phi))
        add_counter(w, phi);
    use.counter = idmap_get(&w->counter_index, phi);
    if (!use.counter || w->counters.items[--use.counter].extended->step != wide->step)
        return;
    use.offset =
        scev_subtract(pass->pool, wide->start, w->counters.items[use.counter].extended->start);
    if (scev_can_expand(pass->pool, use.offset))
        ARENA_PUSH(pass->arena, &w->uses, use);
}

static void note_compare(Widening *w, Value compare)
{
    LoopPass *pass = w->pass;
    const Func *f = pass->f;
    uint32_t index = !loop_defines(pass, w->shape.id, operand(f, compare, 0));
    Value x = operand(f, compare, index);
    if (value_type(f, x) >= TYPE_I64 || !loop_defines(pass, w->shape.id, x) ||
        loop_defines(pass, w->shape.id, operand(f, compare, !index)))
        return;
    /* Sign extension keeps both orders, and zero extension only the unsigned one. */
    bool is_signed = predicate_is_signed((Predicate)inst_at(f, compare)->predicate);
    const Induction *wide = induction_extended(pass->inductions, w->shape.id, x, is_signed);
    if (!is_signed && (!wide || wide->kind != INDUCTION_LINEAR))
        wide = induction_extended(pass->inductions, w->shape.id, x, is_signed = true);
    note_use(w, (WideUse){compare, index, .is_signed = is_signed}, wide, false);
}

static void find_uses(Widening *w)
{
    LoopPass *pass = w->pass;
    const Func *f = pass->f;
    EACH_OWN_BLOCK (b, pass->loops, w->shape.id)
        EACH_INST (v, f, b)
            if ((value_op(f, v) == OP_SEXT || value_op(f, v) == OP_ZEXT) &&
                value_type(f, v) == TYPE_I64 && loop_defines(pass, w->shape.id, operand(f, v, 0)))
                note_use(w, (WideUse){v}, induction_of(pass->inductions, w->shape.id, v), true);
    if (!w->counters.count)
        return;
    EACH_OWN_BLOCK (b, pass->loops, w->shape.id)
        EACH_INST (v, f, b)
            if (value_op(f, v) == OP_ICMP)
                note_compare(w, v);
}

static void make_wide_counter(Widening *w, Counter *counter)
{
    Func *f = w->pass->f;
    Value start = expand(&w->expander, counter->extended->start, FREEZE_NOTHING);
    Value step = expand(&w->expander, counter->extended->step, FREEZE_NOTHING);
    counter->wide = loop_add_counter(f, &w->shape, start, step);
    if (value_type(f, counter->narrow) <= TYPE_I32)
        inst_at(f, loop_update(f, &w->shape, counter->wide))->flags = FLAG_NSW;
}

static void rewrite_use(Widening *w, const WideUse *use)
{
    Func *f = w->pass->f;
    const Counter *counter = &w->counters.items[use->counter];
    Value next = loop_update(f, &w->shape, counter->wide);
    Builder at = builder_before(f, use->user);
    Value wide =
        use->offset == counter->extended->step && inst_at(f, next)->next == use->user
            ? next
            : build_offset(&at, counter->wide, expand(&w->expander, use->offset, FREEZE_NOTHING));
    if (value_op(f, use->user) != OP_ICMP) {
        value_replace_uses(f, use->user, wide);
        return;
    }
    Value bound =
        build_resize(&w->expander.at, TYPE_I64, operand(f, use->user, !use->index), use->is_signed);
    operand_set(f, use->user, use->index, wide);
    operand_set(f, use->user, !use->index, bound);
    inst_at(f, use->user)->flags = 0;
}

static void retire_narrow_counter(Widening *w, const Counter *counter)
{
    Func *f = w->pass->f;
    Builder at = builder_after(f, counter->wide);
    Value truncated = build_cast(&at, OP_TRUNC, value_type(f, counter->narrow), counter->wide);
    inst_at(f, truncated)->flags = counter->is_signed ? FLAG_NSW : FLAG_NUW;
    value_replace_uses(f, counter->narrow, truncated);
}

bool run_widen(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    VEC(Widening) plans = {0};
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        Widening w = {&pass, .counter_index = {.arena = pass.arena}};
        if (!loop_shape(&pass, loop, &w.shape))
            continue;
        find_uses(&w);
        if (w.uses.count)
            ARENA_PUSH(pass.arena, &plans, w);
    }
    /* Inner loops first: their SCEVs name outer counters, whose uses are then replaced too. */
    for (uint32_t p = plans.count; p-- > 0;) {
        Widening *w = &plans.items[p];
        w->expander = expander_new(pass.pool, loop_before_entry(pass.f, &w->shape));
        for (uint32_t i = 0; i < w->counters.count; i++)
            make_wide_counter(w, &w->counters.items[i]);
        for (uint32_t i = 0; i < w->uses.count; i++)
            rewrite_use(w, &w->uses.items[i]);
        for (uint32_t i = 0; i < w->counters.count; i++)
            retire_narrow_counter(w, &w->counters.items[i]);
    }
    return pass.changed || plans.count;
}
