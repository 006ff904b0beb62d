/* Decides which locals of the source are which of the target. Any pairing is sound, because the
 * source may put a local wherever the target put one that is as large and as well aligned; a wrong
 * one only fails to prove. */
#include "optimizer/ir/inst.h"
#include "smt/semantics/models.h"

#include <string.h>

enum { DEFAULT_UNIT = 4, MAX_PAIRED_LOCALS = 2000 };

/* A pointer into the local. */
typedef struct Derived {
    const Frame *frame;
    Value value;
} Derived;

typedef struct Walk {
    Local *local;
    VEC(Derived) waiting;
    IdMap seen;
    bool follows_slots;
} Walk;

static void follow(Walk *walk, const Frame *frame, Value v)
{
    uint64_t key = (uint64_t)frame->index << 32 | v;
    if (idmap_get(&walk->seen, key))
        return;
    idmap_put(&walk->seen, key, v);
    VEC_PUSH(&walk->waiting, (Derived){frame, v});
}

static void note_access(Local *local, const Module *m, Type type)
{
    if (type_is_aggregate(m, type))
        return;
    uint32_t size = (type_bits(m, type_scalar(m, type)) + 7) / 8;
    size &= 0 - size;
    local->unit = local->unit ? MIN(local->unit, size) : size;
}

static bool is_plain_event(const Frame *frame, Value call)
{
    const Func *f = frame->f;
    Op op;
    uint8_t denied = attrs_get(f->module, inst_at(f, call)->attrs)->function.memory_denied |
                     frame->contracts[call]->function.memory_denied;
    return ~denied & MEMORY_WRITES && !call_builtin(f, call, &op);
}

static bool call_contains(Walk *walk, Derived from, Value call, uint32_t index)
{
    const Func *f = from.frame->f;
    const AttrList *own = attrs_get(f->module, inst_at(f, call)->attrs);
    const Frame *callee = from.frame->callees[call];
    Op op;
    /* A block that no path reaches has no contracts. */
    if (!index-- || !from.frame->contracts[call])
        return false;
    if (call_builtin(f, call, &op) == BUILTIN_FREE)
        return value_op(walk->local->frame->f, walk->local->value) == OP_CALL;
    AttrBits bits = attrs_parameter(own, index)->bits |
                    attrs_parameter(from.frame->contracts[call], index)->bits;
    if (bits & ATTR_BYVAL)
        return true;
    if (callee) {
        follow(walk, callee, func_arg(index));
        return true;
    }
    const LibraryModel *model = from.frame->models[call];
    if (model && model->stream != index + 1) {
        if (index == 0 && type_is_pointer(value_type(f, call)))
            follow(walk, from.frame, call);
        return true;
    }
    walk->local->is_lent = true;
    return bits & ATTR_NOCAPTURE && !(bits & ATTR_RETURNED) && is_plain_event(from.frame, call);
}

/* Follows a pointer through a local that is only loaded and stored whole, as in unoptimized code.
 */
static bool slot_contains(Walk *walk, const Frame *frame, Value slot)
{
    const Func *f = frame->f;
    if (!walk->follows_slots || value_op(f, slot) != OP_ALLOCA)
        return false;
    EACH_USE (use, f, slot) {
        Value user = use_user(f, use);
        Op op = value_op(f, user);
        bool is_whole = op == OP_LOAD ? type_is_pointer(value_type(f, user))
                                      : op == OP_STORE && use_index(f, use) == 0 &&
                                            type_is_pointer(value_type(f, operand(f, user, 1)));
        if (op != OP_LIFETIME_START && op != OP_LIFETIME_END &&
            (!is_whole || !inst_is_simple(f, user)))
            return false;
        if (op == OP_LOAD)
            follow(walk, frame, user);
    }
    return true;
}

static bool use_contains(Walk *walk, Derived from, UseId use)
{
    const Func *f = from.frame->f;
    Value user = use_user(f, use);
    uint32_t index = use_index(f, use);
    Op op = value_op(f, user);
    if (op == OP_CALL)
        return call_contains(walk, from, user, index);
    OperandRole role = operand_role(f, user, index);
    if (role & ROLE_ESCAPES)
        return op == OP_STORE && index == 1 && slot_contains(walk, from.frame, operand(f, user, 0));
    if (role == ROLE_DERIVED)
        follow(walk, from.frame, user);
    if (op == OP_LOAD || op == OP_STORE)
        note_access(walk->local, f->module,
                    value_type(f, op == OP_LOAD ? user : operand(f, user, 1)));
    walk->local->starts_dead |= op == OP_LIFETIME_START;
    return true;
}

static void study(const Program *programs, Local *local)
{
    /* The memory at a loop's header holds no pointer to a contained object. */
    Walk walk = {local,
                 .follows_slots = !programs[SOURCE].loops.count && !programs[TARGET].loops.count};
    local->is_contained = true;
    follow(&walk, local->frame, local->value);
    while (walk.waiting.count) {
        Derived from = VEC_POP(&walk.waiting);
        EACH_USE (use, from.frame->f, from.value) {
            local->use_count++;
            local->is_contained &= use_contains(&walk, from, use);
        }
    }
    if (!local->unit)
        local->unit = DEFAULT_UNIT;
    VEC_FREE(&walk.waiting);
    idmap_free(&walk.seen);
}

static bool is_root_parameter(const Local *local)
{
    return !local->frame->parent && value_op(local->frame->f, local->value) == OP_ARG;
}

/* 0 if they cannot be paired. */
static uint32_t likeness(const World *w, const Local *source, const Local *target)
{
    if (source->object || !source->has_size || !target->has_size || source->size != target->size ||
        source->align > target->align)
        return 0;
    if (is_root_parameter(source) || is_root_parameter(target))
        return is_root_parameter(source) && is_root_parameter(target) &&
               source->value == target->value;
    const Func *f = source->frame->f, *g = target->frame->f;
    const char *name = value_name(f, source->value);
    if (w->is_flat) /* the lifter has chosen */
        return *name && !strcmp(name, value_name(g, target->value));
    bool is_same_place = f->module == g->module &&
                         inst_at(f, source->value)->line == inst_at(g, target->value)->line;
    return 1 + 16U * is_same_place + 8U * (*name && !strcmp(name, value_name(g, target->value))) +
           4U * (source->is_contained == target->is_contained) +
           2U * (source->use_count == target->use_count) + (source->unit == target->unit);
}

static Term add_object(World *w, const Local *local, uint32_t kind)
{
    return object_add(
        w, (Object){OBJECT_STACK | kind, local->has_size,
                    .address_space = type_address_space(value_type(local->frame->f, local->value)),
                    .size = local->size, .align = local->align});
}

static void pair_with_best(World *w, const Program *source, Local *target)
{
    Local *best = NULL;
    uint32_t best_likeness = 0;
    for (uint32_t i = 0; i < MIN(source->locals.count, MAX_PAIRED_LOCALS); i++) {
        uint32_t score = likeness(w, source->locals.items[i], target);
        if (score > best_likeness) {
            best = source->locals.items[i];
            best_likeness = score;
        }
    }
    if (!best)
        return;
    uint32_t contained = OBJECT_CONTAINED | (best->is_lent || target->is_lent ? OBJECT_LENT : 0);
    best->object = target->object =
        add_object(w, target, best->is_contained && target->is_contained ? contained : 0);
}

static const char *allocator_of(const Local *block)
{
    return direct_callee(block->frame->f, block->value)->name;
}

/* Both sides must agree, and only the callee tells which of their calls correspond. */
static bool all_stay_private(const Program *programs, const char *allocator)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].blocks.count; i++) {
            const Local *block = programs[side].blocks.items[i];
            if ((!block->is_contained || block->is_lent) && !strcmp(allocator_of(block), allocator))
                return false;
        }
    return true;
}

static void find_private_blocks(Program *programs)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].blocks.count; i++)
            study(programs, programs[side].blocks.items[i]);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].blocks.count; i++) {
            const Local *block = programs[side].blocks.items[i];
            block->frame->stays_private[block->value] =
                all_stay_private(programs, allocator_of(block));
        }
}

void programs_pair_locals(World *w, Program *programs)
{
    find_private_blocks(programs);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].locals.count; i++)
            study(programs, programs[side].locals.items[i]);
    for (uint32_t i = 0; i < programs[TARGET].locals.count; i++)
        pair_with_best(w, &programs[SOURCE], programs[TARGET].locals.items[i]);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].locals.count; i++) {
            Local *local = programs[side].locals.items[i];
            if (local->object)
                continue;
            local->object = add_object(
                w, local, OBJECT_UNSHARED | (local->is_contained ? OBJECT_CONTAINED : 0));
            if (!local->is_contained && w->is_flat)
                world_give_up(w, "a local whose address is taken was not found in the frame");
            if (!local->is_contained)
                w->stored_object_bits = UNCONTAINED_OBJECT_BITS;
        }
}
