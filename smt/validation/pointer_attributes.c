/* Shows from the code alone that a parameter lives up to its `captures` and `initializes`. */
#include "smt/validation/static_checks.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/pointer_attrs.h"
#include "smt/semantics/callees.h"
#include "smt/semantics/program.h"

/* What the site and the callee both say of an argument. */
typedef struct Argument {
    const Attrs *own;
    const Attrs *declared;
    AttrBits bits;
    Captures captures;
} Argument;

static Argument argument_at(const Func *f, Value call, uint32_t index)
{
    const Attrs *own = attrs_parameter(attrs_get(f->module, inst_at(f, call)->attrs), index);
    const Attrs *declared = attrs_parameter(callee_attrs(f, call), index);
    AttrBits bits = own->bits | declared->bits;
    Captures captures = bits & ATTR_BYVAL ? 0 : attrs_captures(own) & attrs_captures(declared);
    /* A call that neither writes nor throws can pass a pointer on only by returning it. */
    if (!(~call_memory_denied(f, call) & MEMORY_WRITES) &&
        call_attr_bits(f, call) & ATTR_NOUNWIND && captures & CAPTURES_PROVENANCE)
        captures = (captures & CAPTURES_ADDRESS) | CAPTURES_BY_RESULT;
    return (Argument){own, declared, bits, captures};
}

Captures argument_captures(const Func *f, Value call, uint32_t index)
{
    return argument_at(f, call, index).captures;
}

/* The uses of a parameter and of all that is made from it. */
static IdList uses_of_derived(const Func *f, Value parameter, Arena *arena)
{
    IdMap seen = {arena};
    IdList uses = {0}, waiting = {0};
    ARENA_PUSH(arena, &waiting, parameter);
    while (waiting.count) {
        Value pointer = VEC_POP(&waiting);
        EACH_USE (use, f, pointer) {
            Value user = use_user(f, use);
            uint32_t index = use_index(f, use);
            ARENA_PUSH(arena, &uses, use);
            bool derives =
                value_op(f, user) == OP_CALL
                    ? index && argument_at(f, user, index - 1).captures & CAPTURES_BY_RESULT
                    : operand_role(f, user, index) == ROLE_DERIVED;
            if (derives && !idmap_get(&seen, user)) {
                idmap_put(&seen, user, user);
                ARENA_PUSH(arena, &waiting, user);
            }
        }
    }
    return uses;
}

/* captures */

static Captures captured_by(const Func *f, UseId use, Value parameter)
{
    Value user = use_user(f, use);
    uint32_t index = use_index(f, use);
    switch (value_op(f, user)) {
    case OP_CALL: return index ? argument_at(f, user, index - 1).captures & CAPTURES_POINTER : 0;
    case OP_RET: return CAPTURES_BY_RESULT;
    case OP_ASSUME_BUNDLE: return 0;
    case OP_ICMP:
        return operand(f, user, index) == parameter && const_is_zero(f, operand(f, user, !index)) &&
                       predicate_is_equality(inst_at(f, user)->predicate)
                   ? CAPTURES_NULLNESS
                   : CAPTURES_ADDRESS;
    /* What was stored may be loaded again and returned. */
    default:
        return operand_role(f, user, index) & ROLE_ESCAPES ? CAPTURES_POINTER | CAPTURES_BY_RESULT
                                                           : 0;
    }
}

/* What the parameter's attribute rules out, and its code may do all the same. */
static Captures captures_at_risk(const Func *f, uint32_t index, Arena *arena)
{
    Captures captured = 0;
    IdList uses = uses_of_derived(f, func_arg(index), arena);
    for (uint32_t i = 0; i < uses.count; i++)
        captured |= captured_by(f, uses.items[i], func_arg(index));
    return captured & ~attrs_captures(attrs_parameter(func_attrs(f), index));
}

/* noalias */

static bool is_uncaptured_allocation(const Func *f, Value v, Arena *arena)
{
    if (value_op(f, v) != OP_CALL || !((attrs_get(f->module, inst_at(f, v)->attrs)->result.bits |
                                        callee_attrs(f, v)->result.bits) &
                                       ATTR_NOALIAS))
        return false;
    IdList uses = uses_of_derived(f, v, arena);
    for (uint32_t i = 0; i < uses.count; i++)
        if (captured_by(f, uses.items[i], v) & CAPTURES_PROVENANCE)
            return false;
    return true;
}

bool returns_only_new_memory(const Func *f, Arena *arena)
{
    IdMap seen = {arena};
    IdList waiting = {0};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (value_op(f, v) == OP_RET || value_op(f, v) == OP_GUARD ||
                value_op(f, v) == OP_DEOPTIMIZE)
                ARENA_PUSH(arena, &waiting, v);
    while (waiting.count) {
        Value v = VEC_POP(&waiting);
        Op op = value_op(f, v);
        if (idmap_get(&seen, v) || op == OP_POISON || const_is_zero(f, v))
            continue;
        idmap_put(&seen, v, v);
        bool passes_on = op == OP_RET || op == OP_PHI || op == OP_SELECT;
        if (!passes_on && !is_uncaptured_allocation(f, v, arena))
            return false;
        for (uint32_t i = op == OP_SELECT; passes_on && i < operand_count(f, v); i++)
            ARENA_PUSH(arena, &waiting, operand(f, v, i));
    }
    return true;
}

/* initializes. The question is asked for one stretch of bytes at a time, which no access splits. */

typedef enum Effect { EFFECT_NONE, EFFECT_INITIALIZES, EFFECT_READS } Effect;

typedef struct Touch {
    Value instruction;
    ByteRange range;
    Effect effect;
} Touch;

typedef struct Initialization {
    const Func *f;
    Value parameter;
    Arena *arena;
    VEC(Touch) touches;
} Initialization;

static const ByteRange anywhere = {INT64_MIN, INT64_MAX};

static bool offset_from(const Func *f, Value pointer, Value parameter, int64_t *offset)
{
    *offset = 0;
    for (int64_t step = 0; pointer != parameter; pointer = operand(f, pointer, 0)) {
        if (value_op(f, pointer) != OP_GEP || operand(f, pointer, 0) == pointer ||
            !gep_constant_offset(f, pointer, &step) || llabs(step / 2) > (int64_t)MAX_TYPE_SIZE ||
            llabs(*offset += step) > (int64_t)MAX_TYPE_SIZE)
            return false;
    }
    return true;
}

static void touch(Initialization *in, Value instruction, ByteRange range, Effect effect)
{
    ARENA_PUSH(in->arena, &in->touches, (Touch){instruction, range, effect});
}

static void note_call(Initialization *in, Value call, uint32_t index, const int64_t *offset)
{
    Argument argument = argument_at(in->f, call, index);
    const Attrs *attrs =
        attrs_find(argument.own, ATTRIBUTE_INITIALIZES) ? argument.own : argument.declared;
    ByteRange range;
    /* Past an invoke, the bytes are written on one of its edges alone. */
    for (uint32_t cursor = 0; offset && !(argument.bits & ATTR_BYVAL) &&
                              !call_is_invoked(in->f, call) &&
                              attrs_next_initialized(attrs, &cursor, &range);)
        touch(in, call, (ByteRange){*offset + range.low, *offset + range.high}, EFFECT_INITIALIZES);
    if (argument.captures & CAPTURES_PROVENANCE ||
        !(argument.bits & (ATTR_READNONE | ATTR_WRITEONLY) ||
          call_memory_denied(in->f, call) & MEMORY_READ_ARGUMENT) ||
        argument.bits & ATTR_BYVAL)
        touch(in, call, anywhere, EFFECT_READS);
}

/* False if the length is not known. */
static bool access_size(const Func *f, Value v, int64_t *size)
{
    Op op = value_op(f, v);
    if (op == OP_LOAD || op == OP_STORE) {
        *size = (int64_t)type_store_size(f->module,
                                         value_type(f, op == OP_LOAD ? v : operand(f, v, 1)));
        return true;
    }
    if ((op != OP_MEMSET && op_shape(op) != SHAPE_MEMORY_COPY) ||
        !value_is_word_const(f, operand(f, v, 2)))
        return false;
    *size = (int64_t)const_unsigned(f, operand(f, v, 2));
    return (uint64_t)*size < MAX_TYPE_SIZE;
}

static void note_use(Initialization *in, UseId use)
{
    const Func *f = in->f;
    Value user = use_user(f, use);
    uint32_t index = use_index(f, use);
    int64_t offset, size;
    bool is_placed = offset_from(f, operand(f, user, index), in->parameter, &offset);
    if (value_op(f, user) == OP_CALL && index) {
        note_call(in, user, index - 1, is_placed ? &offset : NULL);
        return;
    }
    OperandRole role = value_op(f, user) == OP_RET ? 0 : operand_role(f, user, index);
    is_placed = is_placed && !(role & ROLE_ESCAPES) && access_size(f, user, &size);
    ByteRange range = is_placed ? (ByteRange){offset, offset + size} : anywhere;
    if (role & (ROLE_READ | ROLE_ESCAPES))
        touch(in, user, range, EFFECT_READS);
    else if (role == ROLE_WRITTEN && is_placed)
        touch(in, user, range, EFFECT_INITIALIZES);
}

/* A call that initializes a byte does not read it first through the same argument. */
static Effect effect_on(const Initialization *in, Value v, int64_t byte)
{
    uint32_t reads = 0, writes = 0;
    for (const Touch *t = in->touches.items; t < in->touches.items + in->touches.count; t++) {
        bool hits = t->instruction == v && t->range.low <= byte && byte < t->range.high;
        reads += hits && t->effect == EFFECT_READS;
        writes += hits && t->effect == EFFECT_INITIALIZES;
    }
    if (reads > (value_op(in->f, v) == OP_CALL ? writes : 0))
        return EFFECT_READS;
    return writes ? EFFECT_INITIALIZES : value_op(in->f, v) == OP_RET ? EFFECT_READS : EFFECT_NONE;
}

/* No path from the entry reads the byte, or returns, before it is written. */
static bool is_initialized_first(const Initialization *in, int64_t byte)
{
    const Func *f = in->f;
    bool *is_reached = ARENA_ARRAY(in->arena, bool, f->blocks.count);
    IdList waiting = {0};
    ARENA_PUSH(in->arena, &waiting, ENTRY_BLOCK);
    while (waiting.count) {
        Block b = VEC_POP(&waiting);
        Effect effect = EFFECT_NONE;
        for (Value v = block_at(f, b)->first; v && !effect; v = inst_at(f, v)->next)
            effect = effect_on(in, v, byte);
        if (effect == EFFECT_READS)
            return false;
        for (uint32_t i = 0; !effect && i < succ_count(f, b); i++) {
            if (!is_reached[block_succ(f, b, i)])
                ARENA_PUSH(in->arena, &waiting, block_succ(f, b, i));
            is_reached[block_succ(f, b, i)] = true;
        }
    }
    return true;
}

static int64_t next_boundary(const Initialization *in, int64_t byte)
{
    int64_t next = INT64_MAX;
    for (const Touch *t = in->touches.items; t < in->touches.items + in->touches.count; t++)
        next = MIN(next, t->range.low > byte    ? t->range.low
                         : t->range.high > byte ? t->range.high
                                                : next);
    return next;
}

static bool initializes_as_stated(const Func *f, uint32_t index, Arena *arena)
{
    Initialization in = {f, func_arg(index), arena};
    ARENA_RESERVE(arena, &in.touches, 1);
    IdList uses = uses_of_derived(f, in.parameter, arena);
    for (uint32_t i = 0; i < uses.count; i++)
        note_use(&in, uses.items[i]);
    ByteRange range;
    for (uint32_t cursor = 0;
         attrs_next_initialized(attrs_parameter(func_attrs(f), index), &cursor, &range);)
        for (int64_t byte = range.low; byte < range.high; byte = next_boundary(&in, byte))
            if (!is_initialized_first(&in, byte))
                return false;
    return true;
}

static const char *inrange_of(const Func *f, Value v)
{
    return value_op(f, v) == OP_GEP
               ? attrs_value(&attrs_get(f->module, inst_at(f, v)->attrs)->function,
                             ATTRIBUTE_INRANGE)
               : NULL;
}

/* 0 unless it is a fixed place in a symbol. */
static uint64_t hash_restricted(const Func *f, Value v)
{
    const Inst *base = inst_at(f, operand(f, v, 0));
    int64_t offset;
    if (base->op != OP_SYMBOL || !gep_constant_offset(f, v, &offset))
        return 0;
    const char *name = module_symbol(f->module, base->aux)->name, *range = inrange_of(f, v);
    return hash_mix(hash_mix(hash_bytes(name, strlen(name)), hash_bytes(range, strlen(range))),
                    (uint64_t)offset);
}

void check_inrange(World *w, const Program *programs)
{
    IdMap in_source = {&w->arena};
    for (Side side = SOURCE; side < SIDE_COUNT && !world_is_step(w); side++)
        for (uint32_t i = 0; i < programs[side].frames.count; i++) {
            const Func *f = programs[side].frames.items[i]->f;
            for (Value v = 1; v < f->insts.count; v++) {
                uint64_t hash = inrange_of(f, v) ? hash_restricted(f, v) : 0;
                if (side == SOURCE && hash)
                    idmap_put(&in_source, hash, v);
                else if (side == TARGET && inrange_of(f, v) && !idmap_get(&in_source, hash))
                    world_give_up(w, "line %u has an `inrange` that the source lacks",
                                  inst_at(f, v)->line);
            }
        }
}

void check_pointer_attributes(World *w, uint32_t index, Arena *arena)
{
    const Func *source = w->functions[SOURCE], *target = w->functions[TARGET];
    const Attrs *before = attrs_parameter(func_attrs(source), index);
    const Attrs *after = attrs_parameter(func_attrs(target), index);
    if (attrs_find(after, ATTRIBUTE_CAPTURES) &&
        captures_at_risk(target, index, arena) & ~captures_at_risk(source, index, arena))
        world_give_up(w, "the target may break `captures` on parameter %u", index + 1);
    if (attrs_find(after, ATTRIBUTE_INITIALIZES) && !initializes_as_stated(target, index, arena))
        world_give_up(w, "the target may break `initializes` on parameter %u", index + 1);
    if (attrs_find(after, ATTRIBUTE_DEAD_ON_RETURN) &&
        !attrs_find(before, ATTRIBUTE_DEAD_ON_RETURN))
        world_give_up(w, "the target adds `dead_on_return` to parameter %u", index + 1);
}
