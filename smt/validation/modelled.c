/* What the formulas would silently get wrong: modes that change the meaning of operations, and
 * attributes on intrinsics. */
#include "smt/validation/static_checks.h"

#include "optimizer/ir/access.h"
#include "optimizer/ir/exceptions.h"

static bool uses_floats(const Func *f)
{
    for (Value v = 1; v < f->insts.count; v++)
        if (value_op(f, v) != OP_DELETED && type_is_float(type_scalar(f->module, value_type(f, v))))
            return true;
    return false;
}

static bool concerns_floats(AttrKind kind)
{
    return kind == ATTRIBUTE_STRICTFP || strstr(attr_table[kind].text, "-fp-math");
}

static void check_modes(World *w, const Frame *frame)
{
    const Attrs *attrs = &func_attrs(frame->f)->function;
    if (w->is_null_valid && (w->is_flat || !(attrs->bits & ATTR_NULL_POINTER_IS_VALID)))
        world_give_up(w, "`null_pointer_is_valid` is modelled only if all the code has it");
    for (uint32_t i = 0; i < attrs->listed_count; i++) {
        const Attribute *listed = &attrs->listed[i];
        if (attribute_is_unmodelled(listed) &&
            attribute_classes(listed) &
                (ATTR_CLASS_MODE | ATTR_CLASS_POISON | ATTR_CLASS_UNKNOWN) &&
            (!listed->kind || !concerns_floats(listed->kind) || uses_floats(frame->f)))
            world_give_up(w, "`%s` is not modelled", listed->name);
    }
}

/* The bits of one operand that the operation itself bears out, or that the formulas check. */
static AttrBits bits_allowed(const Func *f, Value v, uint32_t index)
{
    AttrBits allowed = ~(AttrBits)PARAMETER_BEHAVIOUR_BITS | ATTR_NOFREE;
    OperandRole role = operand_role(f, v, index);
    if (op_shape(value_op(f, v)) == SHAPE_MEMORY_COPY || value_op(f, v) == OP_MEMSET)
        allowed |= ATTR_NOALIAS;
    allowed |= role & ROLE_ESCAPES ? 0 : ATTR_NOCAPTURE;
    allowed |= role & ROLE_WRITTEN ? 0 : ATTR_READONLY;
    return role & ROLE_READ ? allowed : allowed | ATTR_WRITEONLY;
}

static bool asserts_too_much(const Func *f, Value v)
{
    const AttrList *attrs = attrs_get(f->module, inst_at(f, v)->attrs);
    Op op = value_op(f, v);
    uint8_t used = (op_has(op, TRAIT_READS) ? MEMORY_READ_ARGUMENT : 0) |
                   (op_has(op, TRAIT_WRITES) ? MEMORY_WRITE_ARGUMENT : 0);
    bool leaves = op_has(op, TRAIT_MAY_LEAVE) || !inst_is_simple(f, v);
    bool asserts = attrs->function.memory_denied & used || attrs->function.unmodelled ||
                   attrs->result.unmodelled || attrs->result.bits & ATTR_NOALIAS ||
                   (attrs->function.bits & ATTR_NORETURN && op != OP_TRAP) ||
                   (attrs->function.bits & (ATTR_WILLRETURN | ATTR_NOSYNC) && leaves);
    for (uint32_t i = 0; i < MIN(attrs->parameter_count, operand_count(f, v)); i++)
        asserts |=
            attrs->parameters[i].unmodelled || attrs->parameters[i].bits & ~bits_allowed(f, v, i);
    return asserts;
}

static void check_intrinsics(World *w, const Func *f)
{
    for (Value v = 1; v < f->insts.count; v++)
        if (value_is_inst(f, v) && value_op(f, v) != OP_CALL && inst_at(f, v)->attrs &&
            asserts_too_much(f, v))
            world_give_up(w, "line %u: the attributes of this %s are not modelled",
                          inst_at(f, v)->line, op_table[value_op(f, v)].text);
}

/* A landingpad means what its personality says, and the formulas know only one. */
static void check_personality(World *w, const Program *source, const Func *f)
{
    bool is_known = false;
    for (uint32_t i = 0; i < source->frames.count; i++) {
        const Func *other = source->frames.items[i]->f;
        bool is_same = !strcmp(func_personality_name(other), func_personality_name(f));
        is_known |= is_same;
        if (!is_same && func_handles_exceptions(other))
            world_give_up(w, "the personalities @%s and @%s may catch different exceptions",
                          func_personality_name(other), func_personality_name(f));
    }
    if (!is_known)
        world_give_up(w, "only the target has the personality @%s", func_personality_name(f));
}

void check_modelled(World *w, const Program *programs)
{
    check_inrange(w, programs);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].frames.count; i++) {
            const Frame *frame = programs[side].frames.items[i];
            const char *dropped = frame->f->unmodelled;
            check_modes(w, frame);
            if (side == SOURCE)
                continue;
            check_intrinsics(w, frame->f);
            if (func_handles_exceptions(frame->f))
                check_personality(w, &programs[SOURCE], frame->f);
            if (frame->parent && dropped && !world_is_step(w))
                world_give_up(w, "%s in @%s is not modelled", dropped, func_symbol(frame->f)->name);
        }
}
