/* Copies into the source the callees that the target has inlined, so that their blocks can be
 * matched. It shares nothing with the optimizer's inliner, whose steps it serves to check. The
 * attributes of the call are dropped, which only makes the source more defined. */
#include "smt/validation/lockstep/body.h"

#include "optimizer/ir/attrs_compare.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/clone.h"
#include "optimizer/ir/exceptions.h"
#include "smt/semantics/callees.h"

enum { MAX_CALLS = 256, MAX_GROWTH = 2 };

/* What may be copied */

static bool belongs_to_frame(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_ALLOCA: return !is_local(f, v);
    case OP_STACKSAVE:
    case OP_STACKRESTORE:
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS:
    case OP_SCOPE_DECL:
    case OP_GUARD:
    case OP_DEOPTIMIZE: return true;
    default: break;
    }
    const Attrs *metadata = &attrs_get(f->module, inst_at(f, v)->attrs)->metadata;
    return attrs_find(metadata, METADATA_ALIAS_SCOPE) || attrs_find(metadata, METADATA_NOALIAS);
}

static bool needs_own_frame(const Func *callee)
{
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        if (attrs_parameter(func_attrs(callee), i)->bits & ATTR_BYVAL)
            return true;
    EACH_BLOCK (b, callee)
        EACH_INST (v, callee, b)
            if (belongs_to_frame(callee, v))
                return true;
    return callee->unmodelled || func_rigid_control(callee);
}

static bool is_marked_to_progress(const Func *f, Block latch)
{
    return inst_at(f, block_terminator(f, latch))->flags & FLAG_MUST_PROGRESS;
}

/* A cycle of the callee that may be endless could come under the caller's promise to progress. */
static bool may_gain_progress(const Func *f, const Func *callee, Arena *arena)
{
    enum { PROGRESSES = ATTR_MUSTPROGRESS | ATTR_WILLRETURN };
    bool is_promised = func_attrs(f)->function.bits & PROGRESSES;
    EACH_BLOCK (b, f)
        is_promised |= is_marked_to_progress(f, b);
    if (!is_promised || func_attrs(callee)->function.bits & PROGRESSES)
        return false;
    const Dominators *dom = dom_compute(callee, arena);
    EACH_BLOCK (b, callee)
        for (uint32_t i = 0; i < succ_count(callee, b); i++) {
            Block next = block_succ(callee, b, i);
            if (dom->position[next] <= dom->position[b] &&
                !(is_marked_to_progress(callee, b) && dom_dominates(dom, next, b)))
                return true;
        }
    return false;
}

static bool may_inline(const Func *f, Value call, const Symbol *callee, Arena *arena)
{
    enum { GOVERNING = ATTR_CLASS_MODE | ATTR_CLASS_POISON | ATTR_CLASS_CODE | ATTR_CLASS_UNKNOWN };
    const Module *m = f->module;
    const AttrList *site = attrs_get(m, inst_at(f, call)->attrs);
    for (uint32_t i = 0; i < site->parameter_count; i++)
        if (site->parameters[i].bits & ATTR_BYVAL)
            return false;
    return callee->body->symbol != f->symbol && !symbol_is_interposable(callee) &&
           !type_info(m, callee->type)->variadic && !call_is_invoked(f, call) &&
           !(inst_at(f, call)->flags & FLAG_MUST_TAIL) &&
           !(call_attr_bits(f, call) & ATTR_RETURNS_TWICE) &&
           !attrs_changed((AttrsComparison){m, m}, &func_attrs(f)->function,
                          &func_attrs(callee->body)->function, GOVERNING) &&
           !needs_own_frame(callee->body) && !may_gain_progress(f, callee->body, arena);
}

/* Copying */

static bool has_lifetime_start(const Func *f, Value local)
{
    EACH_USE (use, f, local)
        if (value_op(f, use_user(f, use)) == OP_LIFETIME_START)
            return true;
    return false;
}

/* Returns those that live for just the call. */
static IdList copy_locals(CloneMap *map, Arena *arena)
{
    IdList unmarked = {0};
    Builder top = builder_before(map->to, block_at(map->to, ENTRY_BLOCK)->first);
    EACH_INST (v, map->from, ENTRY_BLOCK) {
        Value copy = is_local(map->from, v) ? clone_inst(map, &top, v) : NO_VALUE;
        if (copy && !has_lifetime_start(map->from, v))
            ARENA_PUSH(arena, &unmarked, copy);
    }
    return unmarked;
}

static void mark_lifetimes(Builder at, Op op, IdList locals)
{
    for (uint32_t i = 0; i < locals.count; i++)
        build(&at, op, TYPE_VOID, &locals.items[i], 1);
}

/* Turns each copied `ret` into a jump to `rest`, whose phi takes the place of the call. */
static void join_returns(const CloneMap *map, Value call, Block rest)
{
    Func *f = map->to;
    Value result = value_is_used(f, call) ? build_phi(f, rest, value_type(f, call)) : NO_VALUE;
    EACH_BLOCK (b, map->from) {
        Builder at = builder_at_end(f, cloned_block(map, b));
        Value ret = block_terminator(f, at.block);
        if (value_op(f, ret) != OP_RET)
            continue;
        Value returned = result ? operand(f, ret, 0) : NO_VALUE;
        block_remove_terminator(f, at.block);
        build_jump(&at, rest);
        if (result)
            operand_set(f, result, pred_count(f, rest) - 1, returned);
    }
    if (result)
        value_replace_uses(f, call, result);
}

static void copy_callee(Func *f, Value call, const Func *callee, Arena *arena)
{
    CloneMap map = clone_map_new(callee, f, arena);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        idmap_put(&map.values, func_arg(i), operand(f, call, i + 1));
    IdList locals = copy_locals(&map, arena);
    Value first_copy = f->insts.count, next = inst_at(f, call)->next;
    clone_body(&map);
    /* `tail` spoke of the callee's locals alone. */
    for (Value v = first_copy; v < f->insts.count; v++)
        if (value_op(f, v) == OP_CALL)
            inst_at(f, v)->flags &= ~(Flags)FLAG_TAIL;
    mark_lifetimes(builder_before(f, call), OP_LIFETIME_START, locals);
    Builder at = builder_at_end(f, value_block(f, call));
    Block rest = block_split(f, next);
    mark_lifetimes(builder_before(f, next), OP_LIFETIME_END, locals);
    build_jump(&at, cloned_block(&map, ENTRY_BLOCK));
    join_returns(&map, call, rest);
    inst_delete(f, call);
}

/* Which calls */

/* A local must stay in the entry block. */
static bool precedes_local(const Func *f, Value call)
{
    for (Value v = call; v && value_block(f, call) == ENTRY_BLOCK; v = inst_at(f, v)->next)
        if (value_op(f, v) == OP_ALLOCA)
            return true;
    return false;
}

void inline_like_target(Func *source, const Func *target, bool is_step, Arena *arena)
{
    uint32_t own_values = source->insts.count, count = 0, target_size = func_size(target);
    if (target_size <= func_size(source))
        return;
    for (Value v = 1; v < source->insts.count && count < MAX_CALLS; v++) {
        const Symbol *callee = direct_callee(source, v);
        if (!callee || !callee->body)
            continue;
        bool is_gone = is_step && v < MIN(own_values, target->insts.count)
                           ? value_op(target, v) == OP_DELETED
                           : !count_calls(target, callee->name);
        if (!is_gone || func_size(source) + func_size(callee->body) > MAX_GROWTH * target_size ||
            precedes_local(source, v) || !may_inline(source, v, callee, arena))
            continue;
        Value first_copy = source->insts.count;
        uint32_t line = inst_at(source, v)->line;
        copy_callee(source, v, callee->body, arena);
        /* Where two texts are compared, lines give the order of blocks. */
        for (Value copy = first_copy; !is_step && copy < source->insts.count; copy++)
            inst_at(source, copy)->line = line;
        count++;
    }
    cfg_remove_unreachable(source);
}
