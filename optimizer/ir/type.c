#include "optimizer/ir/type.h"

#include "optimizer/ir/module.h"
#include "optimizer/support/bits.h"

#include <string.h>

static uint32_t member_count(const TypeInfo *info)
{
    return info->kind == KIND_STRUCT || info->kind == KIND_FUNCTION ? (uint32_t)info->count : 0;
}

static bool same_type(const TypeInfo *a, const TypeInfo *b)
{
    if (a->kind != b->kind || a->packed != b->packed || a->variadic != b->variadic ||
        a->element != b->element || a->count != b->count || !a->name != !b->name)
        return false;
    if (a->name && strcmp(a->name, b->name) != 0)
        return false;
    return !member_count(a) || !memcmp(a->members, b->members, a->count * sizeof(Type));
}

static uint64_t hash_type(const TypeInfo *info)
{
    uint64_t hash = hash_mix(hash_mix(info->kind, info->count << 8), info->element);
    if (info->name)
        return hash_mix(hash, hash_bytes(info->name, strlen(info->name)));
    return hash_mix(hash, hash_bytes(info->members, member_count(info) * sizeof(Type)));
}

static void inherit(const Module *m, TypeInfo *info, Type part)
{
    info->sized &= type_is_sized(m, part);
    if (!type_is_derived(part))
        return;
    const TypeInfo *inner = type_info(m, part);
    info->depth = (uint8_t)MAX(info->depth, MIN(inner->depth + 1, UINT8_MAX));
    if (!info->foreign)
        info->foreign = inner->foreign;
}

static void count_members(const Module *m, TypeInfo *info, Type member, uint64_t copies)
{
    uint64_t each =
        1 + (uint64_t)(type_is_derived(member) ? type_info(m, member)->nested_members : 0);
    uint64_t total = info->nested_members + MIN(each, UINT32_MAX) * MIN(copies, UINT32_MAX);
    info->nested_members = (uint32_t)MIN(total, UINT32_MAX);
}

static void lay_out_struct(Module *m, TypeInfo *info)
{
    uint64_t *offsets = ARENA_ARRAY(&m->arena, uint64_t, info->count);
    uint32_t widest = 1;
    for (uint32_t i = 0; i < info->count; i++) {
        uint32_t align = info->packed ? 1 : type_align(m, info->members[i]);
        widest = MAX(widest, align);
        count_members(m, info, info->members[i], 1);
        offsets[i] = align_up(info->size, align);
        info->size = MIN(offsets[i] + type_size(m, info->members[i]), MAX_TYPE_SIZE);
    }
    info->offsets = offsets;
    info->align = info->packed ? 1 : MAX(widest, 1U << m->layout.aggregate_align);
    info->size = align_up(info->size, info->align);
}

static void lay_out_vector(const Module *m, TypeInfo *info)
{
    uint64_t bits = type_bits(m, info->element) * info->count;
    uint64_t bytes = (bits + 7) / 8;
    uint32_t natural = ceil_log2(bytes);
    info->align = 1U << (bits == 64    ? m->layout.vector64_align
                         : bits == 128 ? m->layout.vector128_align
                                       : natural);
    info->size = align_up(bytes, info->align);
}

static void lay_out(Module *m, TypeInfo *info)
{
    info->sized = info->kind != KIND_FUNCTION;
    info->depth = 1;
    info->align = 1;
    if (info->element != TYPE_VOID || info->kind == KIND_ARRAY)
        inherit(m, info, info->element);
    for (uint32_t i = 0; i < member_count(info); i++)
        inherit(m, info, info->members[i]);

    if (info->kind == KIND_STRUCT) {
        lay_out_struct(m, info);
    } else if (info->kind == KIND_VECTOR) {
        lay_out_vector(m, info);
    } else if (info->kind == KIND_ARRAY) {
        uint64_t stride = type_size(m, info->element);
        bool too_big = stride && info->count > MAX_TYPE_SIZE / stride;
        info->size = too_big ? MAX_TYPE_SIZE : info->count * stride;
        info->align = type_align(m, info->element);
        count_members(m, info, info->element, info->count);
    }
}

static Type intern(Module *m, const TypeInfo *wanted)
{
    uint64_t hash = hash_type(wanted);
    IDMAP_EACH (known, &m->type_index, hash)
        if (same_type(type_info(m, known), wanted))
            return known;

    Type t = TYPE_FIRST_DERIVED + m->types.count;
    TypeInfo *info = arena_copy(&m->arena, wanted, sizeof *wanted);
    info->members = arena_copy(&m->arena, wanted->members, member_count(wanted) * sizeof(Type));
    if (wanted->name)
        info->name = arena_string(&m->arena, wanted->name, strlen(wanted->name));
    if (info->kind == KIND_FOREIGN)
        info->foreign = t;
    else
        lay_out(m, info);
    VEC_PUSH(&m->types, info);
    idmap_add(&m->type_index, hash, t);
    return t;
}

Type type_vector(Module *m, Type element, uint32_t lanes)
{
    CHECK(type_is_scalar(element) && lanes >= 1);
    return intern(m, &(TypeInfo){.kind = KIND_VECTOR, .element = element, .count = lanes});
}

Type type_array(Module *m, Type element, uint64_t count)
{
    return intern(m, &(TypeInfo){.kind = KIND_ARRAY, .element = element, .count = count});
}

Type type_struct(Module *m, const char *name, const Type *fields, uint32_t count, bool packed)
{
    TypeInfo info = {
        .kind = KIND_STRUCT, .name = name, .members = fields, .count = count, .packed = packed};
    return intern(m, &info);
}

Type type_function(Module *m, Type result, const Type *parameters, uint32_t count, bool variadic)
{
    TypeInfo info = {.kind = KIND_FUNCTION,
                     .element = result,
                     .members = parameters,
                     .count = count,
                     .variadic = variadic};
    return intern(m, &info);
}

Type type_foreign(Module *m, const char *spelling, uint64_t size, uint32_t align)
{
    TypeInfo info = {.kind = KIND_FOREIGN,
                     .name = spelling,
                     .size = size,
                     .align = MAX(align, 1),
                     .sized = align != 0};
    return intern(m, &info);
}

static bool name_is_taken(const Module *m, const TypeInfo *wanted)
{
    for (uint32_t i = 0; i < m->types.count; i++) {
        const TypeInfo *info = m->types.items[i];
        if (info->kind == KIND_STRUCT && info->name && !strcmp(info->name, wanted->name))
            return !same_type(info, wanted);
    }
    return false;
}

Type type_import(Module *m, const Module *from, Type t)
{
    if (m == from || !type_is_derived(t))
        return t;
    const TypeInfo *source = type_info(from, t);
    if (source->kind == KIND_FOREIGN)
        return intern(m, source);

    Type *members = heap_alloc(member_count(source) * sizeof *members);
    for (uint32_t i = 0; i < member_count(source); i++)
        members[i] = type_import(m, from, source->members[i]);
    TypeInfo info = {.kind = source->kind,
                     .packed = source->packed,
                     .variadic = source->variadic,
                     .element = type_import(m, from, source->element),
                     .count = source->count,
                     .members = members,
                     .name = source->name};
    if (info.name && name_is_taken(m, &info))
        info.name = NULL;
    Type imported = intern(m, &info);
    free(members);
    return imported;
}

Type type_with_scalar(Module *m, Type shape, Type scalar)
{
    return type_is_vector(m, shape) ? type_vector(m, scalar, type_lanes(m, shape)) : scalar;
}

Type type_member(const Module *m, Type t, uint64_t index)
{
    const TypeInfo *info = type_info(m, t);
    return info->kind == KIND_STRUCT ? info->members[index] : info->element;
}

uint64_t type_member_offset(const Module *m, Type t, uint64_t index)
{
    const TypeInfo *info = type_info(m, t);
    return info->kind == KIND_STRUCT ? info->offsets[index] : index * type_size(m, info->element);
}

bool type_has_other_space(const Module *m, Type t)
{
    if (!type_is_derived(t))
        return type_address_space(t);
    const TypeInfo *info = type_info(m, t);
    bool has = type_has_other_space(m, info->element);
    for (uint64_t i = 0; info->kind == KIND_STRUCT && i < info->count && !has; i++)
        has = type_has_other_space(m, info->members[i]);
    return has;
}

uint32_t type_bits(const Module *m, Type t)
{
    Type scalar = type_scalar(m, t);
    return (type_is_pointer(scalar) ? pointer_layout(m, scalar).bits : scalar_bits(scalar)) *
           type_lanes(m, t);
}

uint64_t type_store_size(const Module *m, Type t)
{
    if (type_is_derived(t) && !type_is_vector(m, t))
        return type_info(m, t)->size;
    return (type_bits(m, t) + 7) / 8;
}

uint64_t type_size(const Module *m, Type t)
{
    if (type_is_derived(t))
        return type_info(m, t)->size;
    return align_up((type_bits(m, t) + 7) / 8, type_align(m, t));
}

uint32_t type_preferred_align(const Module *m, Type t)
{
    while (type_kind(m, t) == KIND_ARRAY)
        t = type_info(m, t)->element;
    uint8_t preferred = type_is_int(t)                   ? m->layout.preferred_int_align[t]
                        : type_kind(m, t) == KIND_STRUCT ? m->layout.preferred_aggregate_align
                                                         : 0;
    return MAX(type_align(m, t), 1U << preferred);
}

uint32_t type_align(const Module *m, Type t)
{
    if (type_is_derived(t))
        return type_info(m, t)->align;
    return 1U << (type_is_pointer(t) ? pointer_layout(m, t).align
                  : type_is_float(t) ? m->layout.float_align[t - TYPE_FIRST_FLOAT]
                                     : m->layout.int_align[t]);
}

bool types_equal(const Module *a, Type x, const Module *b, Type y)
{
    if (x < TYPE_FIRST_DERIVED || y < TYPE_FIRST_DERIVED)
        return x == y;
    const TypeInfo *s = type_info(a, x), *t = type_info(b, y);
    if (s->kind != t->kind || s->count != t->count || s->variadic != t->variadic ||
        s->packed != t->packed || s->size != t->size || s->align != t->align ||
        !types_equal(a, s->element, b, t->element))
        return false;
    bool has_members = s->kind == KIND_STRUCT || s->kind == KIND_FUNCTION;
    for (uint64_t i = 0; has_members && i < s->count; i++)
        if (!types_equal(a, s->members[i], b, t->members[i]))
            return false;
    return true;
}
