/* Objects, and accesses that stay inside them. Any two regions may overlap, and the same bytes are
 * read and written at many types and offsets. */
#include "fuzz/generate/generator.h"

#include "optimizer/ir/inst.h"

#include <string.h>

enum {
    ARRAY_BYTES = 512,
    FAR_BYTES = 40000,
    FARTHEST_BYTES = 1 << 21,
    MOST_FIELDS = 20,
    LARGEST_OBJECT = 2048,
    TRIES = 8
};

SymbolId add_global(Generator *g, const char *stem, Type t, uint64_t align)
{
    const char *name = arena_format(&g->arena, "%s%u", stem, g->m->symbols.count);
    while (module_find(g->m, name))
        name = arena_format(&g->arena, "%s_", name);
    SymbolId id = module_add(g->m, name, SYMBOL_VARIABLE, t);
    Symbol *symbol = module_symbol(g->m, id);
    symbol->align = align;
    symbol->data = ARENA_NEW(&g->m->arena, Data);
    return id;
}

static Type some_struct(Generator *g)
{
    Type fields[MOST_FIELDS];
    uint32_t count = long_tail(g, 2, 4, MOST_FIELDS);
    for (uint32_t i = 0; i < count; i++) {
        fields[i] = some_memory_type(g);
        if (percent(g, 20))
            fields[i] = type_array(g->m, fields[i], between(g, 2, 3));
    }
    return type_struct(g->m, NULL, fields, count, percent(g, 15));
}

Type some_object_type(Generator *g)
{
    Type t =
        percent(g, has(g, FEATURE_AGGREGATES) ? 70 : 10) ? some_struct(g) : some_memory_type(g);
    uint32_t most = (uint32_t)(LARGEST_OBJECT / type_size(g->m, t));
    return most > 6 && percent(g, 30) ? type_array(g->m, t, long_tail(g, 2, 6, most)) : t;
}

static void add_filled_global(Generator *g)
{
    Type element = ONE_OF(g, Type, 8, 16, 32, 64);
    uint32_t size =
        has(g, FEATURE_ARRAY_LOOPS) ? ARRAY_BYTES : 8 * long_tail(g, 1, 8, LARGEST_OBJECT / 8);
    SymbolId id = add_global(g, "g", type_array(g->m, element, size * 8 / element),
                             ONE_OF(g, uint64_t, 8, 16));
    Symbol *symbol = module_symbol(g->m, id);
    symbol->linkage = percent(g, 25) ? LINKAGE_INTERNAL : LINKAGE_EXTERNAL;
    symbol->flags = SYMBOL_DSO_LOCAL * percent(g, 70);
    symbol->flags |= SYMBOL_CONSTANT * percent(g, 15);
    symbol->data->bytes = arena_alloc(&g->m->arena, size);
    for (uint32_t at = 0; at < size; at += element / 8) {
        uint64_t bits = random_next(&g->random);
        bits = bits % 4 ? bits >> 2 : (uint64_t)sign_extend(bits >> 2, 4);
        memcpy(symbol->data->bytes + at, &bits, element / 8);
    }
    ARENA_PUSH(&g->arena, &g->globals, id);
}

void add_globals(Generator *g)
{
    for (uint32_t n = has(g, FEATURE_MEMORY) ? between(g, 1, 3) : 0; n > 0; n--)
        add_filled_global(g);
}

void add_region(Generator *g, Region region)
{
    ARENA_PUSH(&g->arena, &g->w.regions, region);
}

bool some_region(Generator *g, uint32_t size, bool writable, Region *region)
{
    uint32_t count = g->w.regions.count;
    for (uint32_t i = 0; count && i < TRIES; i++) {
        *region = g->w.regions.items[count - 1 - below(g, percent(g, 40) ? MIN(count, 3) : count)];
        if (region->size >= size && (region->writable || !writable))
            return true;
    }
    return false;
}

static Flags address_flags(Generator *g)
{
    return ONE_OF(g, Flags, 0, FLAG_INBOUNDS, FLAG_INBOUNDS, FLAG_INBOUNDS | FLAG_NUW);
}

static uint32_t align_after(uint32_t align, uint32_t offset)
{
    return offset ? MIN(align, offset & (0 - offset)) : align;
}

Region advanced(Generator *g, Region region, uint32_t offset)
{
    if (offset)
        region.base = build_gep(&g->at, address_flags(g), TYPE_I8, region.base,
                                const_int(g->f, TYPE_I64, offset));
    return (Region){region.base, region.size - offset, align_after(region.align, offset),
                    region.writable};
}

static Region indexed(Generator *g, Region region, uint32_t size, uint32_t depth)
{
    uint32_t stride = percent(g, 70) ? size : ONE_OF(g, uint32_t, 1, 2, 3, 4, 8, 12);
    uint32_t count = (region.size - size) / stride + 1;
    Type element = is_power_of_two(stride) && stride <= 8 ? type_int(stride * 8)
                                                          : type_array(g->m, TYPE_I8, stride);
    Value index = expression_below(g, percent(g, 60) ? TYPE_I64 : TYPE_I32, count, depth);
    Flags flags = address_flags(g);
    uint32_t bias = percent(g, 15) ? between(g, 1, 1U << ONE_OF(g, uint32_t, 2, 12, 30)) : 0;
    if (bias) { /* out of the object and back in */
        Value wide = build_resize(&g->at, TYPE_I64, index, true);
        index = build_binary(&g->at, OP_SUB, 0, wide, const_int(g->f, TYPE_I64, bias));
    }
    Value address = build_gep(&g->at, bias ? 0 : flags, element, region.base, index);
    if (bias)
        address = build_gep(&g->at, 0, element, address, const_int(g->f, TYPE_I64, bias));
    return (Region){address, region.size - (count - 1) * stride, align_after(region.align, stride),
                    region.writable};
}

Region part_of(Generator *g, Region region, uint32_t size, uint32_t depth)
{
    if (size && region.size > size && percent(g, 35))
        return indexed(g, region, size, depth);
    uint32_t spare = region.size - size;
    uint32_t offset = percent(g, 35) ? 0 : below(g, (percent(g, 60) ? MIN(spare, 16) : spare) + 1);
    return advanced(g, region, size && percent(g, 80) ? offset - offset % size : offset);
}

static void fill(Generator *g, Region region, uint32_t size, Flags flags)
{
    Region source;
    Value operands[3] = {region.base, NO_VALUE, const_int(g->f, TYPE_I64, size)};
    bool copies = percent(g, 50) && some_region(g, size, false, &source);
    if (copies)
        operands[1] = part_of(g, source, size, 0).base;
    else
        operands[1] = percent(g, 60) ? const_int(g->f, TYPE_I8, some_number(g, 8))
                                     : defined_expression(g, TYPE_I8, 0);
    bool is_fresh = value_op(g->f, region.base) == OP_ALLOCA && !value_is_used(g->f, region.base);
    if (!is_fresh && percent(g, 25))
        operands[2] = expression_below(g, TYPE_I64, size + 1, 0);
    bool is_apart = is_fresh || (copies && value_op(g->f, operands[0]) == OP_ALLOCA &&
                                 value_op(g->f, operands[1]) == OP_SYMBOL);
    Value v = build(&g->at,
                    !copies    ? OP_MEMSET
                    : is_apart ? OP_MEMCPY
                               : OP_MEMMOVE,
                    TYPE_VOID, operands, 3);
    inst_at(g->f, v)->flags = flags;
}

Value entry_alloca(Generator *g, Type t, uint32_t align)
{
    Builder top = {g->f, ENTRY_BLOCK, block_at(g->f, ENTRY_BLOCK)->first, 0};
    return build_alloca(&top, t, align);
}

static void add_field_regions(Generator *g, Region whole, Type t)
{
    for (uint32_t i = 0; i < type_info(g->m, t)->count; i++) {
        Value operands[] = {whole.base, const_zero(g->f, TYPE_I32), const_int(g->f, TYPE_I32, i)};
        Value field = build(&g->at, OP_GEP, TYPE_PTR, operands, 3);
        inst_at(g->f, field)->aux = t;
        inst_at(g->f, field)->flags = FLAG_INBOUNDS;
        uint32_t size = (uint32_t)type_store_size(g->m, type_member(g->m, t, i));
        add_region(g, (Region){field, size,
                               align_after(whole.align, (uint32_t)type_member_offset(g->m, t, i)),
                               true});
    }
}

/* As C initializes a bit-field: the rest of the word is undef until it is masked away. */
static void initialize_through_undef(Generator *g, Value address, Type t, uint32_t align)
{
    uint32_t split = between(g, 1, t - 1);
    for (uint32_t part = 0; part < 2; part++) {
        Value kept = constant_mask(g, t, part ? 0 : split, part ? split : t);
        Value field = constant_mask(g, t, part ? split : 0, part ? t : split);
        Value old = build_binary(&g->at, OP_AND, 0, build_load(&g->at, t, address, align), kept);
        Value bits = build_binary(&g->at, OP_AND, 0, defined_expression(g, t, 0), field);
        build_store(&g->at, address, build_binary(&g->at, OP_OR, 0, old, bits), align);
    }
}

/* A large frame puts the other objects, and the spill slots, beyond the short offsets. */
static void add_far_object(Generator *g)
{
    uint32_t size =
        (percent(g, 40) ? between(g, 32, 4096)
                        : long_tail(g, 32, FAR_BYTES, FARTHEST_BYTES / g->w.iterations)) /
        8 * 8;
    Region whole = {entry_alloca(g, type_array(g->m, TYPE_I8, size), 16), size, 16, true};
    Region end = advanced(g, whole, size - 16);
    Value operands[] = {end.base, const_int(g->f, TYPE_I8, 7), const_int(g->f, TYPE_I64, end.size)};
    build(&g->at, OP_MEMSET, TYPE_VOID, operands, 3);
    add_region(g, end);
}

void add_local_object(Generator *g)
{
    if (percent(g, 4)) {
        add_far_object(g);
        return;
    }
    Type t = some_object_type(g);
    uint32_t align =
        MAX(type_align(g->m, t), 1U << (percent(g, 6) ? long_tail(g, 4, 6, 12) : 3 * below(g, 2)));
    Region region = {entry_alloca(g, t, align), (uint32_t)type_store_size(g->m, t), align, true};
    if (type_is_int(t) && has(g, FEATURE_UNDEF))
        initialize_through_undef(g, region.base, t, align);
    else if (type_is_aggregate(g->m, t))
        fill(g, region, region.size, 0);
    else
        build_store(&g->at, region.base, without_nan(g, defined_expression(g, t, 0)), align);
    add_region(g, region);
    if (type_kind(g->m, t) == KIND_STRUCT)
        add_field_regions(g, region, t);
}

static Flags access_flags(Generator *g)
{
    return percent(g, 3) ? FLAG_VOLATILE : 0;
}

/* Remembering the place makes the next access likely to be to the very same address. */
static bool some_place(Generator *g, Type t, bool writable, uint32_t depth, Region *place)
{
    uint32_t size = (uint32_t)type_store_size(g->m, t);
    if (!suits_memory(g, t) || !some_region(g, size, writable, place))
        return false;
    Value base = place->base;
    *place = part_of(g, *place, size, depth);
    if (place->base != base)
        add_region(g, (Region){place->base, size, place->align, place->writable});
    return true;
}

Value make_load(Generator *g, Type t, uint32_t depth)
{
    Region place;
    Type loaded = type_is_int(t) && percent(g, 25) ? ONE_OF(g, Type, 8, 16, 32) : t;
    if (!some_place(g, loaded, false, depth, &place))
        return NO_VALUE;
    Value v = build_load(&g->at, loaded, place.base, place.align);
    inst_at(g->f, v)->flags = access_flags(g);
    inst_at(g->f, v)->attrs =
        attrs_intern(g->m, &(AttrList){.result = some_value_attributes(g, loaded)});
    return convert(g, v, t);
}

void write_store(Generator *g)
{
    Type t = some_memory_type(g);
    Region place;
    if (!some_place(g, t, true, 1, &place))
        return;
    Value v = percent(g, 15) ? some_constant(g, t) : defined_expression(g, t, below(g, 3));
    if (type_is_int(t) && percent(g, 25)) {
        Value old = build_load(&g->at, t, place.base, place.align);
        v = build_binary(&g->at, some_op_like(g, OP_ADD), 0, old, v);
    }
    Value store = build_store(&g->at, place.base, without_nan(g, v), place.align);
    inst_at(g->f, store)->flags = access_flags(g);
}

Region some_accumulator(Generator *g)
{
    Type t = ONE_OF(g, Type, 8, 32, 32, 64);
    Region place;
    if (!some_place(g, t, true, 0, &place))
        return (Region){NO_VALUE};
    place.size = t / 8;
    return place;
}

void accumulate(Generator *g, Region total, Value term)
{
    Type t = type_int(8 * total.size);
    Value old = build_load(&g->at, t, total.base, total.align);
    Value sum = build_binary(&g->at, some_op_like(g, OP_ADD), 0, old, convert(g, term, t));
    build_store(&g->at, total.base, sum, total.align);
    if (percent(g, 10))
        access_in_callee(g, total);
}

/* An object that lives for a few statements, under lifetime markers or on a stack that is cut back.
 */
static void write_scoped_object(Generator *g)
{
    enum { SIZE = 16 };
    Scope scope = scope_open(g);
    Writing outer = g->w;
    Value saved = percent(g, 30) ? build(&g->at, OP_STACKSAVE, TYPE_PTR, NULL, 0) : NO_VALUE;
    Value object;
    if (saved) {
        Value extra = expression_below(g, TYPE_I64, 40, 0);
        Value count =
            build_binary(&g->at, OP_ADD, FLAG_NUW, extra, const_int(g->f, TYPE_I64, SIZE));
        object = build_alloca(&g->at, TYPE_I8, 16);
        operand_set(g->f, object, 0, count);
    } else {
        object = entry_alloca(g, type_array(g->m, TYPE_I8, SIZE), 16);
        build(&g->at, OP_LIFETIME_START, TYPE_VOID, &object, 1);
    }
    Value operands[] = {object, defined_expression(g, TYPE_I8, 0), const_int(g->f, TYPE_I64, SIZE)};
    build(&g->at, OP_MEMSET, TYPE_VOID, operands, 3);
    add_region(g, (Region){object, SIZE, 16, true});
    g->w.on_break = g->w.on_continue = NULL;
    statements(g, 3);
    mix(g, build_load(&g->at, TYPE_I64, object, 16));
    build(&g->at, saved ? OP_STACKRESTORE : OP_LIFETIME_END, TYPE_VOID, saved ? &saved : &object,
          1);
    g->w.on_break = outer.on_break;
    g->w.on_continue = outer.on_continue;
    scope_close(g, scope);
}

void write_block_operation(Generator *g)
{
    uint32_t size =
        percent(g, 60) ? ONE_OF(g, uint32_t, 1, 2, 4, 8, 16, 32) : long_tail(g, 0, 70, ARRAY_BYTES);
    Region region;
    if (percent(g, 25) && g->w.nesting < 3)
        write_scoped_object(g);
    else if (some_region(g, size, true, &region)) {
        region = part_of(g, region, size, 0);
        fill(g, region, size, access_flags(g));
    }
}

/* A result that may be poison has a global to itself, or it would hide every other result. */
void write_risky_result(Generator *g)
{
    Type t = some_type(g);
    Type stored = suits_memory(g, t) ? t : TYPE_I64;
    Risk outer = g->risk;
    g->risk = MAX(outer, RISK_POISON);
    Value v = without_nan(g, convert(g, expression(g, t, 3), stored));
    g->risk = outer;
    build_store(&g->at, const_symbol(g->f, add_global(g, "risky", stored, 16)), v, 16);
}
