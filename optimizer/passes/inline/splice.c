/* The callee's entry joins the block of the call, and its returns meet in a block that holds what
 * followed the call. Its allocas move to the caller's entry. Lifetime markers keep them fresh on
 * each pass through the copy, as a new frame would be. */
#include "optimizer/passes/inline/splice.h"

#include "optimizer/analysis/alias.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/clone.h"
#include "optimizer/passes/bytes.h"

typedef struct Splice {
    Func *f;
    const Func *callee;
    Arena *arena;
    CloneMap copies;
    Block rest;
    IdList results; /* the callee's, by predecessor of `rest` */
    IdList frame;   /* allocas whose lifetimes end with the call */
} Splice;

static Builder at_top(Func *f)
{
    return builder_before(f, block_at(f, ENTRY_BLOCK)->first);
}

static void add_to_frame(Splice *s, Builder *at, Value alloca)
{
    build(at, OP_LIFETIME_START, TYPE_VOID, &alloca, 1);
    ARENA_PUSH(s->arena, &s->frame, alloca);
}

static Value pass_argument(Splice *s, Builder *at, Value call, uint32_t index)
{
    Func *f = s->f;
    Value argument = operand(f, call, index + 1);
    const Attrs *attrs = attrs_parameter(func_attrs(s->callee), index);
    if (!(attrs->bits & ATTR_BYVAL))
        return argument;
    uint64_t align = MAX(attrs->align, type_align(f->module, attrs->pointee));
    Builder top = at_top(f);
    Value copy = build_alloca(&top, attrs->pointee, align);
    add_to_frame(s, at, copy);
    build_memory_copy(at, OP_MEMCPY, (Place){copy, align}, (Place){argument, 1},
                      type_size(f->module, attrs->pointee));
    return copy;
}

static void copy_inst(Splice *s, Builder *at, Value v)
{
    Func *f = s->f;
    const Func *callee = s->callee;
    switch (value_op(callee, v)) {
    case OP_RET:
        build_jump(at, s->rest);
        if (operand_count(callee, v))
            ARENA_PUSH(s->arena, &s->results, operand(callee, v, 0));
        break;
    case OP_ALLOCA: {
        Builder top = at_top(f);
        Value copy = clone_inst(&s->copies, &top, v);
        if (!alloca_has_lifetime(callee, v))
            add_to_frame(s, at, copy);
        break;
    }
    default: {
        Value copy = clone_inst(&s->copies, at, v);
        inst_at(f, copy)->flags &= ~(Flags)FLAG_TAIL;
    }
    }
}

static Value merged_result(Splice *s, Type type)
{
    if (s->results.count <= 1)
        return s->results.count ? cloned_value(&s->copies, s->results.items[0])
                                : const_poison(s->f, type);
    Value phi = build_phi(s->f, s->rest, type);
    for (uint32_t i = 0; i < s->results.count; i++)
        operand_set(s->f, phi, i, cloned_value(&s->copies, s->results.items[i]));
    return phi;
}

void splice_call(Func *f, Value call, const Func *callee, IdList order, Arena *arena)
{
    Splice s = {
        .f = f, .callee = callee, .arena = arena, .copies = clone_map_new(callee, f, arena)};
    idmap_reserve(&s.copies.values, callee->insts.count - callee->deleted_count);
    idmap_reserve(&s.copies.blocks, order.count);
    Builder at = builder_at_end(f, value_block(f, call));
    at.line = inst_at(f, call)->line;
    s.rest = block_split(f, inst_at(f, call)->next);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        idmap_put(&s.copies.values, func_arg(i), pass_argument(&s, &at, call, i));
    /* In reverse postorder, only a phi can name what has no copy yet. */
    for (uint32_t i = 0; i < order.count; i++) {
        at.block = i ? block_new(f) : at.block;
        idmap_put(&s.copies.blocks, order.items[i], at.block);
        EACH_INST (v, callee, order.items[i])
            copy_inst(&s, &at, v);
    }
    for (uint32_t i = 0; i < order.count; i++)
        clone_edges(&s.copies, order.items[i]);
    Builder after = builder_before(f, block_at(f, s.rest)->first);
    for (uint32_t i = 0; i < s.frame.count; i++)
        build(&after, OP_LIFETIME_END, TYPE_VOID, &s.frame.items[i], 1);
    if (value_is_used(f, call))
        value_replace_uses(f, call, merged_result(&s, value_type(f, call)));
    inst_delete(f, call);
}
