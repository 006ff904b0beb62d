/* What may have happened to memory between two places of one function. It is deliberately small:
 * whatever it cannot tell is left to the solver, in a segment that holds both places. */
#include "smt/validation/lockstep/body.h"

#include "optimizer/ir/alias_metadata.h"
#include "smt/semantics/aliasing.h"
#include "smt/semantics/callees.h"

/* A forward analysis of one bit */

typedef enum Transfer { KEEPS, SETS, CLEARS } Transfer;
typedef Transfer TransferFunction(void *user, Value v);

static Transfer transfer_of_block(const Func *f, Block b, TransferFunction *transfer, void *user)
{
    EACH_INST_BACKWARD (v, f, b) {
        Transfer last = transfer(user, v);
        if (last != KEEPS)
            return last;
    }
    return KEEPS;
}

/* By block: whether the bit is set on some path to its start. */
static const bool *may_be_set(const Body *body, bool at_entry, TransferFunction *transfer,
                              void *user)
{
    const Func *f = body->f;
    bool *is_set = ARENA_ARRAY(body->arena, bool, f->blocks.count);
    Transfer *transfers = heap_alloc(f->blocks.count * sizeof *transfers);
    IdList waiting = {0};
    is_set[ENTRY_BLOCK] = at_entry;
    EACH_BLOCK (b, f) {
        transfers[b] = transfer_of_block(f, b, transfer, user);
        if (transfers[b] == SETS || (transfers[b] == KEEPS && is_set[b]))
            VEC_PUSH(&waiting, b);
    }
    while (waiting.count) {
        Block b = VEC_POP(&waiting);
        for (uint32_t i = 0; i < succ_count(f, b); i++) {
            Block next = block_succ(f, b, i);
            if (!is_set[next] && transfers[next] == KEEPS)
                VEC_PUSH(&waiting, next);
            is_set[next] = true;
        }
    }
    VEC_FREE(&waiting);
    free(transfers);
    return is_set;
}

static Transfer frees(void *user, Value v)
{
    const Func *f = user;
    if (value_op(f, v) != OP_CALL)
        return inst_is_simple(f, v) ? KEEPS : SETS;
    bool is_harmless = (call_attr_bits(f, v) & ATTR_NOFREE && call_attr_bits(f, v) & ATTR_NOSYNC) ||
                       !(~call_memory_denied(f, v) & MEMORY_WRITES);
    return is_harmless ? KEEPS : SETS;
}

bool may_follow_free(Body *body, Block b)
{
    if (!body->after_free)
        body->after_free = may_be_set(body, false, frees, body->f);
    return body->after_free[b];
}

/* Locals and parameters */

typedef struct Tracing {
    const Func *f;
    Value pointer;
    IdMap users; /* of it and of what is computed from it; for a phi, the branch to it */
    bool marks_life;
} Tracing;

static bool use_confines(const Func *f, UseId use)
{
    Value user = use_user(f, use);
    uint32_t index = use_index(f, use);
    if (value_op(f, user) != OP_CALL)
        return (value_op(f, user) == OP_GEP && type_is_scalar(value_type(f, user))) ||
               !(operand_role(f, user, index) & ~(OperandRole)(ROLE_ACCESSED | ROLE_LIFETIME));
    if (!index)
        return false;
    AttrBits bits =
        attrs_parameter(attrs_get(f->module, inst_at(f, user)->attrs), index - 1)->bits |
        attrs_parameter(callee_attrs(f, user), index - 1)->bits;
    return bits & (ATTR_NOCAPTURE | ATTR_BYVAL) && !(bits & ATTR_RETURNED);
}

static Transfer uses_pointer(void *user, Value v)
{
    const Tracing *tracing = user;
    return idmap_get(&tracing->users, v) && !is_pure(tracing->f, v) ? SETS : KEEPS;
}

static Transfer marks_pointer(void *user, Value v)
{
    const Tracing *tracing = user;
    Op op = value_op(tracing->f, v);
    if ((op != OP_LIFETIME_START && op != OP_LIFETIME_END) ||
        operand(tracing->f, v, 0) != tracing->pointer)
        return KEEPS;
    return (op == OP_LIFETIME_START) == tracing->marks_life ? SETS : CLEARS;
}

const PointerUses *pointer_uses(Body *body, Value pointer)
{
    if (body->pointers[pointer])
        return body->pointers[pointer];
    const Func *f = body->f;
    PointerUses *uses = body->pointers[pointer] = ARENA_NEW(body->arena, PointerUses);
    Tracing tracing = {f, pointer};
    IdList waiting = {0};
    uses->is_confined = true;
    VEC_PUSH(&waiting, pointer);
    while (waiting.count) {
        Value derived = VEC_POP(&waiting);
        EACH_USE (use, f, derived) {
            Value user = use_user(f, use);
            uses->is_confined &= use_confines(f, use);
            uses->starts_dead |= value_op(f, user) == OP_LIFETIME_START;
            if (value_op(f, user) == OP_PHI)
                user = block_terminator(f, use_block(f, use));
            if (is_pure(f, user) && !idmap_get(&tracing.users, user))
                VEC_PUSH(&waiting, user);
            idmap_put(&tracing.users, user, user);
        }
    }
    uses->may_be_used = may_be_set(body, false, uses_pointer, &tracing);
    uses->may_be_dead = may_be_set(body, uses->starts_dead, marks_pointer, &tracing);
    tracing.marks_life = true;
    uses->may_be_alive = may_be_set(body, !uses->starts_dead, marks_pointer, &tracing);
    VEC_FREE(&waiting);
    idmap_free(&tracing.users);
    return uses;
}

/* Aliasing */

#define ANY_SIZE UINT64_MAX

typedef struct Location {
    Value object; /* from which the address is made by getelementptr alone */
    Value base;   /* the same, by constant offsets */
    uint64_t offset;
    uint64_t size;
} Location;

static Location location_at(const Func *f, Value address, uint64_t size)
{
    Location location = {address, address, 0, size};
    for (int64_t step;
         value_op(f, location.base) == OP_GEP && gep_constant_offset(f, location.base, &step);
         location.base = operand(f, location.base, 0))
        location.offset += (uint64_t)step;
    for (location.object = location.base; value_op(f, location.object) == OP_GEP;)
        location.object = operand(f, location.object, 0);
    return location;
}

static Location location_of(const Func *f, Value access)
{
    Value data = value_op(f, access) == OP_STORE ? operand(f, access, 1) : access;
    return location_at(f, operand(f, access, 0), type_store_size(f->module, value_type(f, data)));
}

static const Symbol *variable_named(const Func *f, Value v)
{
    const Symbol *symbol =
        value_op(f, v) == OP_SYMBOL ? module_symbol(f->module, inst_at(f, v)->aux) : NULL;
    return symbol && symbol->kind == SYMBOL_VARIABLE ? symbol : NULL;
}

/* No argument and no global reaches it. */
static bool is_own(const Func *f, Value object)
{
    return is_local(f, object) || (value_op(f, object) == OP_ARG &&
                                   attrs_parameter(func_attrs(f), inst_at(f, object)->aux)->bits &
                                       (ATTR_NOALIAS | ATTR_BYVAL));
}

static bool is_confined(Body *body, Value object)
{
    return is_own(body->f, object) && pointer_uses(body, object)->is_confined;
}

static bool is_apart_from(Body *body, Value object, Value other)
{
    const Func *f = body->f;
    bool is_named = is_local(f, other) || value_op(f, other) == OP_ARG || variable_named(f, other);
    return is_confined(body, object) || (is_own(f, object) && is_named) ||
           (variable_named(f, object) && variable_named(f, other));
}

static bool may_overlap(Body *body, Location a, Location b)
{
    if (a.object != b.object)
        return !is_apart_from(body, a.object, b.object) && !is_apart_from(body, b.object, a.object);
    return a.base != b.base || a.size == ANY_SIZE || b.size == ANY_SIZE ||
           b.offset - a.offset < a.size || a.offset - b.offset < b.size;
}

typedef struct Watch {
    Body *body;
    Value access;
    Location location;
} Watch;

static bool operand_may_reach(const Watch *watch, Value v)
{
    const Func *f = watch->body->f;
    for (uint32_t i = value_op(f, v) == OP_CALL; i < operand_count(f, v); i++) {
        Value used = operand(f, v, i);
        if (type_kind(f->module, type_scalar(f->module, value_type(f, used))) == KIND_PTR &&
            (value_op(f, v) == OP_CALL || operand_role(f, v, i) != ROLE_READ) &&
            may_overlap(watch->body, watch->location, location_at(f, used, ANY_SIZE)))
            return true;
    }
    return false;
}

static bool tags_conflict(const Func *f, Value a, Value b)
{
    const Metadata *x = attrs_node(attrs_get(f->module, inst_at(f, a)->attrs), METADATA_TBAA);
    const Metadata *y = attrs_node(attrs_get(f->module, inst_at(f, b)->attrs), METADATA_TBAA);
    TypeTag first, second;
    return x && y && x != y && type_tag_read(x, &first) && type_tag_read(y, &second) &&
           type_tags_conflict(&first, &second);
}

static const char *callee_name(const Func *f, Value call)
{
    return call_callee(f, call) ? module_symbol(f->module, call_callee(f, call))->name : "";
}

uint32_t count_calls(const Func *f, const char *name)
{
    uint32_t count = 0;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            count += value_op(f, v) == OP_CALL && !strcmp(callee_name(f, v), name);
    return count;
}

/* A call that both sides make clobbers the target's accesses by itself. */
static bool may_lose_call(const Body *bodies, Value call)
{
    const char *name = callee_name(bodies[SOURCE].f, call);
    return count_calls(bodies[SOURCE].f, name) > count_calls(bodies[TARGET].f, name);
}

static uint32_t count_births(const Func *f)
{
    uint32_t count = 0;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            count += value_op(f, v) == OP_LIFETIME_START;
    return count;
}

void note_retyping(Body *bodies)
{
    const Func *f = bodies[SOURCE].f;
    Body *target = &bodies[TARGET];
    if (!target->f->module->has_alias_metadata)
        return;
    target->retypes_locals = count_births(f) > count_births(target->f);
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            if (target->retypes_anything || !writes_untagged(f, v) ||
                (value_op(f, v) == OP_CALL && !may_lose_call(bodies, v)))
                continue;
            bool is_to_local = operand_count(f, v) && is_local(f, gep_root(f, operand(f, v, 0)));
            target->retypes_locals |= is_to_local;
            target->retypes_anything |= !is_to_local;
        }
}

bool tag_still_holds(const Body *body, Value access)
{
    Value object = gep_root(body->f, operand(body->f, access, 0));
    return !body->retypes_anything &&
           (!body->retypes_locals || value_op(body->f, object) == OP_ARG ||
            variable_named(body->f, object));
}

static bool may_write(const Watch *watch, Value v)
{
    const Func *f = watch->body->f;
    if (!inst_is_simple(f, v))
        return true;
    switch (value_op(f, v)) {
    case OP_STORE:
        return may_overlap(watch->body, watch->location, location_of(f, v)) &&
               !(tag_still_holds(watch->body, watch->access) && tags_conflict(f, watch->access, v));
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return operand_may_reach(watch, v);
    case OP_CALL: {
        unsigned writes = ~call_memory_denied(f, v) & MEMORY_WRITES;
        if (writes & (MEMORY_WRITE_OTHER | MEMORY_WRITE_ERRNO) &&
            !is_confined(watch->body, watch->location.object))
            return true;
        return writes & MEMORY_WRITE_ARGUMENT && operand_may_reach(watch, v);
    }
    default: return op_has(value_op(f, v), TRAIT_WRITES);
    }
}

/* Between the access and a block that it dominates, control stays in such blocks. So whatever an
 * address was computed from before the access has not been computed again. */
static Transfer clobbers(void *user, Value v)
{
    const Watch *watch = user;
    const Func *f = watch->body->f;
    if (v == watch->access ||
        !dom_dominates(watch->body->dom, value_block(f, watch->access), value_block(f, v)))
        return CLEARS;
    return may_write(watch, v) ? SETS : KEEPS;
}

bool may_write_to(Body *body, Value v, Value access)
{
    return may_write(&(Watch){body, access, location_of(body->f, access)}, v);
}

bool access_is_intact(Body *body, Value access, Block b)
{
    if (!inst_is_simple(body->f, access))
        return false;
    Watch watch = {body, access, location_of(body->f, access)};
    const Symbol *global = variable_named(body->f, watch.location.object);
    if (global && global->flags & SYMBOL_CONSTANT)
        return true;
    if (!body->clobbered[access])
        body->clobbered[access] = may_be_set(body, false, clobbers, &watch);
    return !body->clobbered[access][b];
}
