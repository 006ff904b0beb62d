/* Tells accesses apart, first by offsets from a common base and then by object.
 *
 * The argument about objects: a pointer that is loaded, passed in or returned by a call can only
 * point into an object whose address has been given away. */
#include "optimizer/analysis/address.h"

enum { MAX_ORIGINS = 4, MAX_ORIGIN_SEARCH = 24, MAX_ORIGIN_PHI_WIDTH = 16 };

/* The pointers that a phi, select or long chain of offsets derives from; none if too many. */
typedef struct Origins {
    uint32_t count;
    Value items[MAX_ORIGINS];
} Origins;

struct Alias {
    const Func *f;
    GlobalUsage *usage;
    Arena *arena;
    IdMap local_usage; /* from an object to its PointerUsage, plus one */
    IdMap origin_index;
    VEC(Origins) origins;
};

typedef enum ObjectKind {
    OBJECT_UNKNOWN,
    OBJECT_RECEIVED, /* loaded, or returned by a call */
    OBJECT_ARGUMENT,
    OBJECT_GLOBAL,
    OBJECT_RESTRICTED, /* a noalias argument */
    OBJECT_LOCAL,      /* an alloca, a byval argument or a fresh heap block */
} ObjectKind;

/* Nobody else can reach it unless it escapes. */
static bool is_own(ObjectKind kind)
{
    return kind == OBJECT_RESTRICTED || kind == OBJECT_LOCAL;
}

/* Such objects are distinct from each other. */
static bool is_identified(ObjectKind kind)
{
    return kind == OBJECT_GLOBAL || is_own(kind);
}

Alias *alias_new(const Func *f, GlobalUsage *usage, Arena *arena)
{
    Alias *alias = ARENA_NEW(arena, Alias);
    *alias = (Alias){f, usage, arena, {.arena = arena}, {.arena = arena}, {0}};
    return alias;
}

const Func *alias_func(const Alias *alias)
{
    return alias->f;
}

static bool returns_fresh_block(const Func *f, Value call)
{
    const Module *m = f->module;
    SymbolId callee = call_callee(f, call);
    AttrBits bits = attrs_get(m, inst_at(f, call)->attrs)->result.bits;
    if (callee != NO_SYMBOL)
        bits |= attrs_get(m, module_symbol(m, callee)->attrs)->result.bits;
    return bits & ATTR_NOALIAS;
}

static inline ObjectKind object_kind(const Func *f, Value object)
{
    const Inst *inst = inst_at(f, object);
    switch (inst->op) {
    case OP_ALLOCA: return OBJECT_LOCAL;
    case OP_LOAD: return OBJECT_RECEIVED;
    case OP_CALL: return returns_fresh_block(f, object) ? OBJECT_LOCAL : OBJECT_RECEIVED;
    case OP_SYMBOL:
        return module_symbol(f->module, inst->aux)->kind == SYMBOL_VARIABLE ? OBJECT_GLOBAL
                                                                            : OBJECT_UNKNOWN;
    case OP_ARG: {
        AttrBits bits = attrs_parameter(func_attrs(f), inst->aux)->bits;
        return bits & ATTR_BYVAL     ? OBJECT_LOCAL
               : bits & ATTR_NOALIAS ? OBJECT_RESTRICTED
                                     : OBJECT_ARGUMENT;
    }
    default: return OBJECT_UNKNOWN;
    }
}

static inline bool is_derived(const Func *f, Value v)
{
    return value_op(f, v) == OP_PHI || value_op(f, v) == OP_SELECT || is_pointer_step(f, v);
}

static bool add_distinct(Value *items, uint32_t *count, uint32_t limit, Value v)
{
    for (uint32_t i = 0; i < *count; i++)
        if (items[i] == v)
            return true;
    if (*count == limit)
        return false;
    items[(*count)++] = v;
    return true;
}

static Origins search_origins(const Func *f, Value start)
{
    Origins origins = {0};
    Value seen[MAX_ORIGIN_SEARCH] = {start};
    uint32_t seen_count = 1;
    for (uint32_t next = 0; next < seen_count; next++) {
        Value v = seen[next];
        uint32_t end = is_pointer_step(f, v) ? 1 : operand_count(f, v);
        if (end > MAX_ORIGIN_PHI_WIDTH)
            return (Origins){0};
        for (uint32_t i = value_op(f, v) == OP_SELECT; i < end; i++) {
            Value from = operand(f, v, i);
            bool fits = is_derived(f, from)
                            ? add_distinct(seen, &seen_count, MAX_ORIGIN_SEARCH, from)
                            : add_distinct(origins.items, &origins.count, MAX_ORIGINS, from);
            if (!fits)
                return (Origins){0};
        }
    }
    return origins;
}

static Origins origins_of(Alias *alias, Value v)
{
    if (!is_derived(alias->f, v))
        return (Origins){1, {v}};
    uint32_t number = idmap_get(&alias->origin_index, v);
    if (!number) {
        ARENA_PUSH(alias->arena, &alias->origins, search_origins(alias->f, v));
        number = alias->origins.count;
        idmap_put(&alias->origin_index, v, number);
    }
    return alias->origins.items[number - 1];
}

Location alias_location(Alias *alias, Value address, uint64_t size)
{
    Location location = address_decompose(alias->f, address, size);
    Origins origins = origins_of(alias, location.base);
    if (origins.count == 1)
        location.object = origins.items[0];
    return location;
}

Value alias_object(Alias *alias, Value address)
{
    for (uint32_t steps = 0; steps < MAX_ORIGIN_SEARCH && is_pointer_step(alias->f, address);
         steps++)
        address = operand(alias->f, address, 0);
    Origins origins = origins_of(alias, address);
    return origins.count == 1 ? origins.items[0] : address;
}

static uint64_t access_size(const Func *f, Value v)
{
    if (value_op(f, v) == OP_LOAD)
        return type_store_size(f->module, value_type(f, v));
    if (value_op(f, v) == OP_STORE)
        return type_store_size(f->module, value_type(f, operand(f, v, 1)));
    Value length = operand(f, v, 2);
    bool known = value_is_word_const(f, length) && const_unsigned(f, length) < MAX_TYPE_SIZE;
    return known ? const_unsigned(f, length) : UNKNOWN_SIZE;
}

Location alias_location_of(Alias *alias, Value v)
{
    return alias_location(alias, operand(alias->f, v, 0), access_size(alias->f, v));
}

Location alias_location_read(Alias *alias, Value load)
{
    Location location = alias_location_of(alias, load);
    location.tag = alias->usage ? inst_at(alias->f, load)->aux : NO_ATTRS;
    return location;
}

Location alias_source_of(Alias *alias, Value v)
{
    return alias_location(alias, operand(alias->f, v, 1), access_size(alias->f, v));
}

static bool escapes(Alias *alias, Value object)
{
    uint32_t known = idmap_get(&alias->local_usage, object);
    if (!known) {
        known = pointer_usage(alias->f, object) + 1U;
        idmap_put(&alias->local_usage, object, known);
    }
    return (known - 1) & USAGE_ESCAPES;
}

/* Only pointers derived from `object` in this function can point into it. */
static bool is_unshared(Alias *alias, Value object, ObjectKind kind)
{
    if (kind != OBJECT_GLOBAL)
        return is_own(kind) && !escapes(alias, object);
    if (!global_is_confined(alias->usage, inst_at(alias->f, object)->aux))
        return false;
    alias->usage->relied_on = true;
    return true;
}

static bool objects_differ(Alias *alias, Value a, Value b)
{
    if (a == b)
        return false;
    ObjectKind a_kind = object_kind(alias->f, a);
    ObjectKind b_kind = object_kind(alias->f, b);
    ObjectKind stronger = is_identified(a_kind) ? a_kind : b_kind;
    ObjectKind weaker = is_identified(a_kind) ? b_kind : a_kind;
    if (weaker == OBJECT_UNKNOWN || !is_identified(stronger))
        return false;
    if (is_identified(weaker) || (weaker == OBJECT_ARGUMENT && is_own(stronger)))
        return true;
    return is_unshared(alias, a_kind == stronger ? a : b, stronger);
}

static bool distinct_objects(Alias *alias, Value a, Value b)
{
    if (!is_derived(alias->f, a) && !is_derived(alias->f, b))
        return objects_differ(alias, a, b);
    Origins first = origins_of(alias, a);
    Origins second = origins_of(alias, b);
    for (uint32_t i = 0; i < first.count; i++)
        for (uint32_t j = 0; j < second.count; j++)
            if (!objects_differ(alias, first.items[i], second.items[j]))
                return false;
    return first.count && second.count;
}

bool alias_distinct_objects(Alias *alias, const Location *a, const Location *b)
{
    return distinct_objects(alias, a->object, b->object);
}

static uint64_t common_stride(uint64_t divisor, const Location *location)
{
    for (uint32_t i = 0; i < location->term_count; i++) {
        uint64_t stride = location->terms[i].stride;
        for (uint64_t rest = (int64_t)stride < 0 ? -stride : stride; rest;) {
            uint64_t remainder = divisor % rest;
            divisor = rest;
            rest = remainder;
        }
    }
    return divisor;
}

/* a[i].x and a[j].y: the indices move both by multiples of one stride, and they do not overlap
 * modulo that. Sums that may wrap keep only its power of two. */
static bool interleaved(const Location *a, const Location *b)
{
    uint64_t period = common_stride(common_stride(0, a), b);
    int64_t distance;
    bool wraps = __builtin_sub_overflow(b->offset, a->offset, &distance);
    if (wraps || !a->exact || !b->exact)
        period &= -period;
    if (period == 0 || period > INT64_MAX)
        return false;
    int64_t remainder = distance % (int64_t)period;
    uint64_t gap = (uint64_t)(remainder < 0 ? remainder + (int64_t)period : remainder);
    return gap >= a->size && period - gap >= b->size;
}

AliasResult alias_query(Alias *alias, const Location *a, const Location *b)
{
    if (a->base != b->base)
        return alias_distinct_objects(alias, a, b) ? ALIAS_NO : ALIAS_MAY;
    if (a->size == UNKNOWN_SIZE || b->size == UNKNOWN_SIZE)
        return ALIAS_MAY;
    int64_t distance;
    if (!alias_distance(a, b, &distance))
        return interleaved(a, b) ? ALIAS_NO : ALIAS_MAY;
    if (distance == 0 && a->size == b->size)
        return ALIAS_MUST;
    return (uint64_t)distance >= a->size && -(uint64_t)distance >= b->size ? ALIAS_NO : ALIAS_MAY;
}

static uint32_t tag_index(Alias *alias, AttrsId id)
{
    GlobalUsage *usage = alias->usage;
    uint32_t number = idmap_get(&usage->tag_numbers, id);
    if (!number) {
        TypeTag tag;
        if (!type_tag_read(attrs_node(attrs_get(alias->f->module, id), METADATA_TBAA), &tag))
            tag.count = 0;
        VEC_PUSH(&usage->tags, tag);
        idmap_put(&usage->tag_numbers, id, number = usage->tags.count);
    }
    return number - 1;
}

static bool tags_conflict(Alias *alias, AttrsId a, AttrsId b)
{
    if (!a || !b || a == b)
        return false;
    uint32_t i = tag_index(alias, a), j = tag_index(alias, b);
    const TypeTag *tags = alias->usage->tags.items;
    return tags[i].count && tags[j].count && type_tags_conflict(&tags[i], &tags[j]);
}

/* Programs pun types through casts of one pointer, so tags do not count against a sure overlap. */
bool alias_may_overwrite(Alias *alias, Value writer, const Location *written,
                         const Location *location)
{
    const Inst *inst = inst_at(alias->f, writer);
    int64_t distance;
    return alias_query(alias, written, location) != ALIAS_NO &&
           !(inst->op == OP_STORE && location->tag &&
             !alias_distance(written, location, &distance) &&
             tags_conflict(alias, inst->aux, location->tag));
}

bool alias_is_private(Alias *alias, Value object)
{
    return object_kind(alias->f, object) == OBJECT_LOCAL && !escapes(alias, object);
}

bool alias_is_unshared(Alias *alias, Value object)
{
    return is_unshared(alias, object, object_kind(alias->f, object));
}

bool alias_is_constant(const Alias *alias, const Location *location)
{
    const Func *f = alias->f;
    return object_kind(f, location->object) == OBJECT_GLOBAL &&
           (module_symbol(f->module, inst_at(f, location->object)->aux)->flags & SYMBOL_CONSTANT);
}

static Access access_if(bool reads, bool writes)
{
    return (Access)((reads ? ACCESS_READ : 0) | (writes ? ACCESS_WRITE : 0));
}

static bool may_reach(Alias *alias, Value pointer, const Location *location)
{
    if (value_type(alias->f, pointer) != TYPE_PTR)
        return type_scalar(alias->f->module, value_type(alias->f, pointer)) == TYPE_PTR;
    return !distinct_objects(alias, alias_object(alias, pointer), location->object);
}

static Access access_through_arguments(Alias *alias, Value call, const Location *location)
{
    const Func *f = alias->f;
    uint8_t denied = call_memory_denied(f, call);
    unsigned access = ACCESS_NONE;
    for (uint32_t i = 1; i < operand_count(f, call) && access != ACCESS_BOTH; i++) {
        if (!may_reach(alias, operand(f, call, i), location))
            continue;
        AttrBits bits = call_argument_bits(f, call, i);
        if (bits & ATTR_BYVAL)
            access |= ACCESS_READ;
        else
            access |= access_if(!(denied & MEMORY_READ_ARGUMENT) && !(bits & ATTR_READNONE),
                                !(denied & MEMORY_WRITE_ARGUMENT) &&
                                    !(bits & (ATTR_READNONE | ATTR_READONLY)));
    }
    return (Access)access;
}

/* What a call may do to one object without being handed a pointer to it. */
static Access access_by_name(Alias *alias, Value call, Value object)
{
    const Func *f = alias->f;
    ObjectKind kind = object_kind(f, object);
    unsigned allowed = ~(unsigned)call_memory_denied(f, call);
    bool may_be_errno =
        !is_identified(kind) || kind == OBJECT_RESTRICTED ||
        (kind == OBJECT_GLOBAL && !module_symbol(f->module, inst_at(f, object)->aux)->data);
    if (!may_be_errno)
        allowed &= ~(unsigned)(MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO);
    bool reads = allowed & (MEMORY_READ_OTHER | MEMORY_READ_ERRNO);
    bool writes = allowed & (MEMORY_WRITE_OTHER | MEMORY_WRITE_ERRNO);
    if (!reads && !writes)
        return ACCESS_NONE;
    if (kind != OBJECT_GLOBAL)
        return is_unshared(alias, object, kind) ? ACCESS_NONE : access_if(reads, writes);
    SymbolId callee = call_callee(f, call);
    SymbolId global = inst_at(f, object)->aux;
    if (callee != NO_SYMBOL && global_is_confined(alias->usage, global) &&
        callee < alias->usage->symbols.count) {
        const SymbolUsage *summary = &alias->usage->symbols.items[callee];
        alias->usage->relied_on |= (summary->never_writes & global_set_of(global)) != 0;
        reads &= !(summary->never_reads & global_set_of(global));
        writes &= !(summary->never_writes & global_set_of(global));
    }
    return access_if(reads, writes);
}

/* Whoever takes over when this function does not return can look at the object. */
static bool is_visible_on_leaving(Alias *alias, const Location *location)
{
    return !alias_is_private(alias, location->object);
}

static Access call_access(Alias *alias, Value call, const Location *location)
{
    if (call_attr_bits(alias->f, call) & ATTR_RETURNS_TWICE)
        return ACCESS_BOTH;
    unsigned access =
        location->object == call ? ACCESS_WRITE : access_by_name(alias, call, location->object);
    if (access != ACCESS_BOTH)
        access |= access_through_arguments(alias, call, location);
    return (Access)access;
}

static bool overlaps(Alias *alias, Location touched, const Location *location)
{
    return alias_query(alias, &touched, location) != ALIAS_NO;
}

static Access possible_access(Alias *alias, Value v, const Location *location)
{
    const Func *f = alias->f;
    switch (value_op(f, v)) {
    case OP_LOAD: return access_if(overlaps(alias, alias_location_of(alias, v), location), false);
    case OP_STORE:
    case OP_MEMSET: {
        Location written = alias_location_of(alias, v);
        return access_if(false, alias_may_overwrite(alias, v, &written, location));
    }
    case OP_MEMCPY:
    case OP_MEMMOVE:
        return access_if(overlaps(alias, alias_source_of(alias, v), location),
                         overlaps(alias, alias_location_of(alias, v), location));
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return access_if(false, may_reach(alias, operand(f, v, 0), location));
    case OP_CALL: return call_access(alias, v, location);
    case OP_GUARD:
    case OP_DEOPTIMIZE:
    case OP_TRAP: return access_if(is_visible_on_leaving(alias, location), false);
    default:
        return access_if(op_has(value_op(f, v), TRAIT_READS), op_has(value_op(f, v), TRAIT_WRITES));
    }
}

Access alias_access(Alias *alias, Value v, const Location *location)
{
    Access access = possible_access(alias, v, location);
    if (access != ACCESS_NONE && !inst_is_simple(alias->f, v))
        access = ACCESS_BOTH;
    return (access & ACCESS_WRITE) && alias_is_constant(alias, location) ? access & ACCESS_READ
                                                                         : access;
}
