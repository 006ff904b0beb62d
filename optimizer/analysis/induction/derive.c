/* Describes an instruction from the descriptions of its operands.
 *
 * A value from outside the loop is described the same way, a few instructions deep, as long as the
 * result is a sum: that is how `n - 1` and `n`, or two fields of one object, are seen to differ by
 * a constant. */
#include "optimizer/analysis/induction/internal.h"
#include "optimizer/ir/inst.h"

#include <string.h>

enum { OUTSIDE_DEPTH = 6 };

/* Where operands are described: in `loop`, or for NO_LOOP as invariants, `depth` levels deep. */
typedef struct Scope {
    Inductions *inductions;
    LoopId loop;
    uint32_t depth;
} Scope;

static Views derive(Scope scope, Value v);

ValueState *induction_add_state(Inductions *inductions, Value v)
{
    if (v >= inductions->values.count) {
        ARENA_RESERVE(inductions->arena, &inductions->values,
                      inductions->f->insts.count - inductions->values.count);
        memset(inductions->values.items + inductions->values.count, 0,
               (inductions->f->insts.count - inductions->values.count) * sizeof(ValueState *));
        inductions->values.count = inductions->f->insts.count;
    }
    return inductions->values.items[v] = ARENA_NEW(inductions->arena, ValueState);
}

bool induction_is_outside(const Inductions *inductions, LoopId loop, Value v)
{
    return !value_is_inst(inductions->f, v) ||
           !loop_contains(inductions->loops, loop, value_block(inductions->f, v));
}

static bool is_sum(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_ADD:
    case OP_SUB:
    case OP_GEP:
    case OP_SEXT:
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_PTRTOINT: return true;
    case OP_OR: return inst_at(f, v)->flags & FLAG_DISJOINT;
    case OP_MUL:
    case OP_SHL: return value_is_word_const(f, operand(f, v, 1));
    default: return false;
    }
}

static Views outside_views(Inductions *inductions, Value v, uint32_t depth)
{
    Views *views = &induction_state(inductions, v)->outside;
    if (!views->as[VIEW_PLAIN] && depth && is_sum(inductions->f, v))
        *views = derive((Scope){inductions, NO_LOOP, depth - 1}, v);
    if (!views->as[VIEW_PLAIN])
        *views = (Views){{induction_invariant(inductions, scev_value(&inductions->pool, v))}};
    return *views;
}

static Views views_in(Scope scope, Value v)
{
    Inductions *inductions = scope.inductions;
    if (!type_has_scevs(value_type(inductions->f, v)))
        return (Views){0};
    if (scope.loop == NO_LOOP || induction_is_outside(inductions, scope.loop, v))
        return outside_views(inductions, v, scope.depth);
    if (inductions->loops->innermost[value_block(inductions->f, v)] != scope.loop)
        return (Views){0};
    return induction_state(inductions, v)->inside;
}

Views induction_views(Inductions *inductions, LoopId loop, Value v)
{
    return views_in((Scope){inductions, loop, OUTSIDE_DEPTH}, v);
}

static Views operand_views(Scope scope, Value v, uint32_t index)
{
    return views_in(scope, operand(scope.inductions->f, v, index));
}

static bool is_linear(const Induction *x)
{
    return x && x->kind == INDUCTION_LINEAR;
}

static const Induction *extend(Inductions *inductions, LoopId loop, const Induction *x,
                               bool is_signed)
{
    Scevs *pool = &inductions->pool;
    if (is_linear(x) && inductions->states[loop].mends_extensions &&
        induction_never_wraps(inductions, loop, x, is_signed))
        return induction_linear(inductions, scev_resize(pool, TYPE_I64, x->start, is_signed),
                                scev_resize(pool, TYPE_I64, x->step, true));
    return induction_resize(inductions, TYPE_I64, x, is_signed);
}

static bool rises_from_zero(Inductions *inductions, const Induction *x)
{
    int64_t start, step;
    return is_linear(x) && scev_is_constant(&inductions->pool, x->start, &start) &&
           scev_is_constant(&inductions->pool, x->step, &step) && start >= 0 && step >= 0;
}

const Induction *induction_view(Inductions *inductions, LoopId loop, Views views, View view)
{
    const Induction *plain = views.as[VIEW_PLAIN];
    if (!plain || view == VIEW_PLAIN || scalar_bits(plain->type) == 64)
        return plain;
    if (view == VIEW_UNSIGNED && rises_from_zero(inductions, views.as[VIEW_SIGNED]))
        return views.as[VIEW_SIGNED];
    if (views.as[view] && views.as[view]->kind != INDUCTION_NARROW)
        return views.as[view];
    return extend(inductions, loop, plain, view == VIEW_SIGNED);
}

static const Induction *view_in(Scope scope, Views views, View view)
{
    return induction_view(scope.inductions, scope.loop, views, view);
}

Views induction_merge(Views a, Views b)
{
    for (View view = VIEW_PLAIN; view < VIEW_COUNT; view++)
        if (a.as[view] != b.as[view])
            a.as[view] = NULL;
    return a;
}

static bool is_disjoint(const Func *f, Value v)
{
    Value mask = operand(f, v, 1);
    return (inst_at(f, v)->flags & FLAG_DISJOINT) ||
           (value_is_word_const(f, mask) &&
            !(const_unsigned(f, mask) & ~value_facts(f, operand(f, v, 0)).zeros));
}

static Views derive_binary(Scope scope, Value v)
{
    Inductions *inductions = scope.inductions;
    const Func *f = inductions->f;
    Views x = operand_views(scope, v, 0), result = {0};
    if (!x.as[VIEW_PLAIN])
        return result;
    Views y = operand_views(scope, v, 1);
    Op op = value_op(f, v);
    Flags flags = inst_at(f, v)->flags;
    if (op == OP_OR && is_disjoint(f, v)) {
        op = OP_ADD;
        flags = FLAG_NSW | FLAG_NUW;
    }
    result.as[VIEW_PLAIN] = induction_binary(inductions, op, x.as[VIEW_PLAIN], y.as[VIEW_PLAIN]);
    if (value_type(f, v) == TYPE_I64 || !result.as[VIEW_PLAIN])
        return result;
    for (View view = VIEW_SIGNED; view < VIEW_COUNT; view++)
        if (flags & (view == VIEW_SIGNED ? FLAG_NSW : FLAG_NUW))
            result.as[view] =
                induction_binary(inductions, op, view_in(scope, x, view),
                                 view_in(scope, y, op == OP_SHL ? VIEW_UNSIGNED : view));
    return result;
}

static const Induction *extension(Scope scope, Views x, View view)
{
    const Induction *extended = view_in(scope, x, view);
    if (extended && extended->kind == INDUCTION_NARROW)
        scope.inductions->states[scope.loop].extension_wraps = true;
    return extended;
}

static Views derive_cast(Scope scope, Value v)
{
    const Inst *inst = inst_at(scope.inductions->f, v);
    Views x = operand_views(scope, v, 0), result = {0};
    const Induction *source = x.as[VIEW_PLAIN];
    if (inst->op == OP_SEXT) {
        source = result.as[VIEW_SIGNED] = extension(scope, x, VIEW_SIGNED);
    } else if (inst->op == OP_ZEXT) {
        bool as_signed = (inst->flags & FLAG_NNEG) && x.as[VIEW_SIGNED] &&
                         x.as[VIEW_SIGNED]->kind != INDUCTION_NARROW;
        source = extension(scope, x, as_signed ? VIEW_SIGNED : VIEW_UNSIGNED);
        result.as[VIEW_SIGNED] = result.as[VIEW_UNSIGNED] = source;
    } else {
        result.as[VIEW_SIGNED] = inst->flags & FLAG_NSW ? view_in(scope, x, VIEW_SIGNED) : NULL;
        result.as[VIEW_UNSIGNED] = inst->flags & FLAG_NUW ? view_in(scope, x, VIEW_UNSIGNED) : NULL;
    }
    result.as[VIEW_PLAIN] = induction_resize(scope.inductions, inst->type, source, false);
    return result;
}

static const Induction *offset_of(Inductions *inductions, uint64_t bytes)
{
    return induction_invariant(inductions, scev_constant(&inductions->pool, TYPE_I64, bytes));
}

static const Induction *derive_address(Scope scope, Value v)
{
    Inductions *inductions = scope.inductions;
    const Induction *address = operand_views(scope, v, 0).as[VIEW_PLAIN];
    for (GepStep step = {0}; address && gep_step(inductions->f, v, &step);) {
        if (step.index ? value_is_word_const(inductions->f, step.index) &&
                             !const_unsigned(inductions->f, step.index)
                       : !step.offset)
            continue;
        const Induction *added = offset_of(inductions, step.index ? step.stride : step.offset);
        if (step.index)
            added =
                induction_binary(inductions, OP_MUL,
                                 extension(scope, views_in(scope, step.index), VIEW_SIGNED), added);
        address = induction_binary(inductions, OP_ADD, address, added);
    }
    return address;
}

static Scev invariant_operand(Scope scope, Value v, uint32_t index)
{
    const Induction *x = operand_views(scope, v, index).as[VIEW_PLAIN];
    return x && x->kind == INDUCTION_INVARIANT ? x->start : NO_SCEV;
}

static const Induction *derive_compare(Scope scope, Value v)
{
    Inductions *inductions = scope.inductions;
    Scev x = invariant_operand(scope, v, 0);
    Scev y = x ? invariant_operand(scope, v, 1) : NO_SCEV;
    Predicate predicate = (Predicate)inst_at(inductions->f, v)->predicate;
    return induction_invariant(inductions, scev_compare(&inductions->pool, predicate, x, y));
}

static Views derive_select(Scope scope, Value v)
{
    Views if_true = operand_views(scope, v, 1);
    Views result = induction_merge(if_true, operand_views(scope, v, 2));
    Scev condition = invariant_operand(scope, v, 0);
    if (!result.as[VIEW_PLAIN] && condition) {
        Scev chosen = invariant_operand(scope, v, 1);
        chosen =
            scev_select(&scope.inductions->pool, condition, chosen, invariant_operand(scope, v, 2));
        result = (Views){{induction_invariant(scope.inductions, chosen)}};
    }
    return result;
}

static Views derive_join(Scope scope, Value v)
{
    Views result = operand_views(scope, v, 0);
    for (uint32_t i = 1; i < operand_count(scope.inductions->f, v) && result.as[VIEW_PLAIN]; i++)
        result = induction_merge(result, operand_views(scope, v, i));
    return result;
}

static Views derive(Scope scope, Value v)
{
    Views views = {0};
    Op op = value_op(scope.inductions->f, v);
    switch (op) {
    case OP_SEXT:
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_PTRTOINT: views = derive_cast(scope, v); break;
    case OP_GEP: views.as[VIEW_PLAIN] = derive_address(scope, v); break;
    case OP_ICMP: views.as[VIEW_PLAIN] = derive_compare(scope, v); break;
    case OP_SELECT: views = derive_select(scope, v); break;
    case OP_PHI: views = derive_join(scope, v); break;
    default:
        if (op_shape(op) == SHAPE_INT_BINARY)
            views = derive_binary(scope, v);
    }
    return views;
}

Views induction_derive(Inductions *inductions, LoopId loop, Value v)
{
    return derive((Scope){inductions, loop, OUTSIDE_DEPTH}, v);
}
