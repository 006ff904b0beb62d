/* The type and the attributes of an outlined segment. */
#include "optimizer/ir/import.h"
#include "smt/semantics/callees.h"
#include "smt/validation/lockstep/outline.h"

enum { MAX_ADDRESS_STEPS = 3 };

/* What is true of the value wherever it is available. */
static void add_value_attrs(Attrs *to, const Attrs *from)
{
    to->bits |= from->bits & (ATTR_NOUNDEF | ATTR_NONNULL);
    to->align = MAX(to->align, from->align);
    to->nofpclass |= from->nofpclass;
    if (from->range_count) {
        to->range_count = from->range_count;
        to->ranges = from->ranges;
    }
}

/* What an earlier access through the pointer shows of it: the run would have ended otherwise. */
static AttrBits bits_shown_by_access(const Body *body, Value pointer, Block start, uint32_t depth)
{
    const Func *f = body->f;
    EACH_USE (use, f, pointer) {
        Value user = use_user(f, use);
        Op op = value_op(f, user);
        if (use_index(f, use) || !precedes_block(body, user, start))
            continue;
        Type accessed = value_type(f, op == OP_STORE ? operand(f, user, 1) : user);
        if ((op == OP_LOAD || op == OP_STORE) && inst_is_simple(f, user) &&
            type_is_scalar(accessed))
            return ATTR_NOUNDEF | ATTR_NONNULL;
        if (op == OP_GEP && inst_at(f, user)->flags & FLAG_INBOUNDS && depth &&
            bits_shown_by_access(body, user, start, depth - 1))
            return ATTR_NOUNDEF | ATTR_NONNULL;
    }
    return 0;
}

static Attrs attrs_of_input(const Segment *s, const Prelude *prelude, Side side, Value v)
{
    Body *body = &s->lockstep->bodies[side], *other = &s->lockstep->bodies[!side];
    Block start = s->start->blocks[side];
    const Func *f = body->f;
    Attrs attrs = {value_op(f, v) == OP_FREEZE ? ATTR_NOUNDEF : 0};
    if (value_op(f, v) == OP_ARG) {
        const Attrs *own = attrs_parameter(func_attrs(f), inst_at(f, v)->aux);
        add_value_attrs(&attrs, own);
        /* Then no other input is based on it. */
        if (side == TARGET && own->bits & ATTR_NOALIAS &&
            !prelude_step_is_parameter(prelude, SOURCE, v) && pointer_uses(body, v)->is_confined &&
            pointer_uses(other, v)->is_confined)
            attrs.bits |= ATTR_NOALIAS;
        attrs.dereferenceable =
            own->dereferenceable && !may_follow_free(body, start) ? own->dereferenceable : 0;
    } else if (is_local(f, v)) {
        attrs = (Attrs){ATTR_NOUNDEF | (value_type(f, v) == TYPE_PTR ? ATTR_NONNULL : 0),
                        .align = inst_align(f, v)};
        if (pointer_uses(body, v)->may_be_dead[start] || !alloca_size(f, v, &attrs.dereferenceable))
            attrs.dereferenceable = 0;
    } else {
        add_value_attrs(&attrs, &attrs_get(f->module, inst_at(f, v)->attrs)->result);
        add_value_attrs(&attrs, &callee_attrs(f, v)->result);
    }
    if (value_type(f, v) == TYPE_PTR &&
        !(func_attrs(f)->function.bits & ATTR_NULL_POINTER_IS_VALID))
        attrs.bits |= bits_shown_by_access(body, v, start, MAX_ADDRESS_STEPS);
    return attrs;
}

/* Those that constrain a whole run are left to the static checks of the whole pair, since the call
 * at a cutpoint would break them. */
static Attrs without_whole_run_attrs(Attrs attrs, AttrBits kept, Arena *arena)
{
    Attrs original = attrs;
    attrs.bits &= kept | attr_bits_of(ATTR_CLASSES_FIXED);
    attrs.memory_denied = 0;
    for (uint32_t i = 0; i < original.listed_count; i++)
        if (attribute_classes(&original.listed[i]) & ATTR_CLASS_UB)
            attrs_remove(&attrs, &original.listed[i], arena);
    return attrs;
}

static void add_parameters(const Segment *s, const Prelude *prelude, const Func *f, IdList *types,
                           AttrList *list)
{
    VEC(Attrs) parameters = {0};
    for (uint32_t i = 0; segment_is_first(s) && i < f->parameter_count; i++) {
        ARENA_PUSH(s->arena, types, value_type(f, func_arg(i)));
        ARENA_PUSH(s->arena, &parameters,
                   without_whole_run_attrs(*attrs_parameter(func_attrs(f), i),
                                           ATTR_NOUNDEF | ATTR_NONNULL | ATTR_NOALIAS |
                                               ATTR_WRITABLE | ATTR_DEAD_ON_UNWIND,
                                           s->arena));
    }
    for (uint32_t i = 0; i < prelude->steps.count; i++) {
        PreludeStep step = prelude->steps.items[i];
        if (step.kind != INPUT_PARAMETER)
            continue;
        Body *owner = &s->lockstep->bodies[step.side];
        ARENA_PUSH(s->arena, types,
                   type_import(f->module, owner->f->module, value_type(owner->f, step.value)));
        ARENA_PUSH(s->arena, &parameters, attrs_of_input(s, prelude, step.side, step.value));
    }
    list->parameters = parameters.items;
    list->parameter_count = parameters.count;
}

Func *define_outlined(const Segment *s, const Prelude *prelude, const Func *f, SymbolId id)
{
    Module *m = f->module;
    const AttrList *own = func_attrs(f);
    AttrList list = {without_whole_run_attrs(own->function,
                                             ATTR_NOUNWIND | ATTR_NORETURN | ATTR_MUSTPROGRESS,
                                             s->arena),
                     own->result};
    list.function.bits |= own->function.bits & ATTR_WILLRETURN ? ATTR_MUSTPROGRESS : 0;
    list.result.bits &= ~(AttrBits)ATTR_NOALIAS;
    IdList types = {0};
    add_parameters(s, prelude, f, &types, &list);
    Symbol *symbol = module_symbol(m, id);
    symbol->type = type_function(m, func_result_type(f), types.items, types.count,
                                 type_info(m, func_symbol(f)->type)->variadic);
    symbol->attrs = attrs_intern(m, &list);
    symbol->personality = func_symbol(f)->personality;
    Func *to = func_define(m, id);
    to->unmodelled = f->unmodelled;
    return to;
}
