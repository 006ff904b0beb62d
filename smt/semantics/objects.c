#include "smt/semantics/objects.h"

#include "smt/semantics/flat.h"
#include "smt/semantics/narrow_pointers.h"

const Region region_visible = {2, {{0, 2}, {4, 3}}};
const Region region_lent = {1,
                            {{(OBJECT_CONTAINED | OBJECT_STACK | OBJECT_LENT) / OBJECT_LENT, 5}}};
const Region region_lasting = {2, {{0, 3}, {4, 3}}};
const Region region_shared = {2, {{0, 2}, {2, 2}}};

void world_start(World *w, Terms *t, const Func *source, const Func *target)
{
    *w = (World){t,
                 {source, target},
                 {source->module, target->module},
                 .stored_object_bits = VISIBLE_OBJECT_BITS};
    /* Either may be an earlier version, which its module no longer holds. */
    w->symbols = (SymbolComparer){source->module, target->module, &w->arena, {source, target}};
    object_add(w, (Object){.has_size = true, .may_be_null = true, .align = MAX_TYPE_SIZE});
}

void world_free(World *w)
{
    VEC_FREE(&w->objects);
    VEC_FREE(&w->facts);
    idmap_free(&w->globals);
    idmap_free(&w->variables);
    idmap_free(&w->scopes);
    idmap_free(&w->described);
    arena_free(&w->arena);
}

void world_give_up(World *w, const char *format, ...)
{
    if (w->trouble)
        return;
    va_list arguments;
    va_start(arguments, format);
    w->trouble = arena_vformat(&w->arena, format, arguments);
    va_end(arguments);
}

Term world_variable(World *w, uint64_t name, uint32_t width)
{
    uint64_t key = hash_mix(hash_mix(0, name), width);
    if (!idmap_get(&w->variables, key))
        idmap_put(&w->variables, key, term_variable(w->t, width));
    return idmap_get(&w->variables, key);
}

Term world_scoped_variable(World *w, Scope scope, uint64_t name, uint32_t width)
{
    Term variable = world_variable(w, scope ? hash_mix(hash_mix(1, name), scope) : name, width);
    if (scope)
        idmap_put(&w->scopes, variable, scope);
    return variable;
}

/* Objects */

static Term property(World *w, Unknown kind, uint32_t width, Term object)
{
    return term_apply(w->t, unknown_name(kind, 0), width, &object, 1);
}

/* A known object's facts matter too, because an unknown one may turn out to be it. */
static void describe(World *w, Term object)
{
    Terms *t = w->t;
    if (idmap_get(&w->described, object))
        return;
    idmap_put(&w->described, object, object);
    Term base = property(w, UNKNOWN_BASE, 64, object), size = property(w, UNKNOWN_SIZE, 64, object);
    Term is_null = term_is(t, base, 0);
    const Object *known = object_known(w, object);
    if (w->is_flat && !known)
        world_give_up(w, "a pointer may be to a local that was not found in the frame");
    if (known && known->has_size) {
        VEC_PUSH(&w->facts, term_is(t, size, (int64_t)known->size));
        size = term_const(t, 64, known->size);
    }
    if (known && !known->has_size && known->size)
        VEC_PUSH(&w->facts, term_or(t, is_null, term_ule(t, term_const(t, 64, known->size), size)));
    VEC_PUSH(&w->facts, term_not(t, term_sign(t, size)));
    VEC_PUSH(&w->facts, term_ule(t, base, term_not(t, size)));
    confine_object(w, TYPE_PTR + (known ? known->address_space : 0), base, size);
    if (known ? !known->address_space : !w->may_use_address_zero)
        VEC_PUSH(&w->facts, known && !known->may_be_null
                                ? term_not(t, is_null)
                                : term_implies(t, is_null, term_is(t, size, 0)));
    if (known == w->objects.items)
        VEC_PUSH(&w->facts, is_null);
    else if (known && known->align > 1)
        VEC_PUSH(&w->facts, term_is(t, term_and(t, base, term_const(t, 64, known->align - 1)), 0));
    if (known && (known->has_size || known->symbol))
        VEC_PUSH(&w->facts,
                 term_is(t, property(w, UNKNOWN_READ_ONLY, 1, object), known->read_only));
}

Term object_add(World *w, Object object)
{
    if (w->objects.count == OBJECT_INDEX) {
        world_give_up(w, "there are too many objects");
        return term_const(w->t, OBJECT_BITS, NULL_OBJECT);
    }
    VEC_PUSH(&w->objects, object);
    check_objects_fit(w, TYPE_PTR + object.address_space);
    Term number = term_const(w->t, OBJECT_BITS, object.kind | (w->objects.count - 1));
    describe(w, number);
    return number;
}

const Object *object_known(const World *w, Term object)
{
    TermNode node = term_node(w->t, object);
    uint32_t index = node.aux & OBJECT_INDEX;
    bool is_known = node.op == T_CONST && index < w->objects.count &&
                    (w->objects.items[index].kind | index) == node.aux;
    return is_known ? &w->objects.items[index] : NULL;
}

static Object global_object(World *w, Side side, const Symbol *symbol)
{
    const Module *m = w->modules[side];
    Object object = {
        .address_space = symbol->address_space, .symbol = symbol, .side = side, .align = 1};
    object.may_be_null = symbol->linkage == LINKAGE_EXTERN_WEAK;
    if (symbol->kind == SYMBOL_ALIAS)
        world_give_up(w, "@%s is an alias", symbol->name);
    if (symbol->kind == SYMBOL_FUNCTION)
        object.has_size = object.read_only = true;
    if (symbol->kind != SYMBOL_VARIABLE || !type_is_sized(m, symbol->type))
        return object;
    object.size = type_size(m, symbol->type);
    /* The definition that the linker picks may be larger. */
    object.has_size = symbol->data && !symbol_is_interposable(symbol);
    object.read_only = symbol->flags & SYMBOL_CONSTANT;
    object.align = symbol_align(m, symbol);
    return object;
}

/* Symbols of one name are one object. Either id may be NO_SYMBOL. */
static Object shared_global(World *w, const SymbolId *ids)
{
    Side side = ids[SOURCE] ? SOURCE : TARGET;
    Object global = global_object(w, side, module_symbol(w->modules[side], ids[side]));
    if (!ids[SOURCE] || !ids[TARGET])
        return global;
    SymbolChange change = symbols_compare(&w->symbols, ids[SOURCE], ids[TARGET]);
    if (change.verdict)
        world_give_up(w, "%s", change.detail);
    Object in_target = global_object(w, TARGET, module_symbol(w->modules[TARGET], ids[TARGET]));
    global.align = MAX(global.align, in_target.align);
    global.read_only |= in_target.read_only;
    return global;
}

/* What follows from knowing every use of an internal variable. */
static void use_privacy(World *w, const SymbolId *ids, Object *global)
{
    bool is_private = global->symbol->kind == SYMBOL_VARIABLE && symbol_is_local(global->symbol);
    bool is_read = false;
    for (Side side = SOURCE; side < SIDE_COUNT && is_private; side++) {
        if (!ids[side])
            continue;
        const ModuleUsage *usage = symbol_comparer_usage(&w->symbols, side);
        is_private = symbol_is_private(usage, ids[side]);
        is_read |= usage->symbols[ids[side]].is_read;
        global->read_only |= is_private && side == global->side &&
                             !usage->symbols[ids[side]].is_written &&
                             !(global->symbol->flags & SYMBOL_EXTERNALLY_INITIALIZED);
    }
    /* If nothing reads it, what either side writes there does not matter. */
    if (is_private)
        global->kind = OBJECT_CONTAINED | (is_read ? 0 : OBJECT_UNSHARED);
}

Term object_of_symbol(World *w, Side side, SymbolId symbol)
{
    uint64_t key = (uint64_t)symbol * SIDE_COUNT + side;
    Term object = idmap_get(&w->globals, key);
    if (object)
        return object;
    SymbolId twin = module_find(w->modules[!side], module_symbol(w->modules[side], symbol)->name);
    const SymbolId ids[] = {side == SOURCE ? symbol : twin, side == SOURCE ? twin : symbol};
    Object global = shared_global(w, ids);
    use_privacy(w, ids, &global);
    global.is_fixed = global.read_only && global.has_size && global.size &&
                      !(global.symbol->flags & SYMBOL_EXTERNALLY_INITIALIZED);
    object = object_add(w, global);
    if (twin)
        idmap_put(&w->globals, (uint64_t)twin * SIDE_COUNT + !side, object);
    idmap_put(&w->globals, key, object);
    return object;
}

Term object_is(World *w, Term object, uint32_t kind_bit)
{
    return term_extract(w->t, object, (uint32_t)__builtin_ctz(kind_bit), 1);
}

Term object_at(World *w, Type type, Term address)
{
    Terms *t = w->t;
    if (w->is_flat)
        return term_const(t, OBJECT_BITS, NULL_OBJECT);
    Term found = term_apply(t, unknown_name(UNKNOWN_OBJECT_AT, type_address_space(type)),
                            w->stored_object_bits, &address, 1);
    Term is_null = type == TYPE_PTR && !w->is_null_valid ? term_is(t, address, 0) : TERM_FALSE;
    return term_ite(t, is_null, term_const(t, OBJECT_BITS, NULL_OBJECT),
                    term_zext(t, found, OBJECT_BITS));
}

Term object_base(World *w, Term object)
{
    describe(w, object);
    if (object_known(w, object) == w->objects.items)
        return term_const(w->t, 64, 0);
    return property(w, UNKNOWN_BASE, 64, object);
}

Term object_size(World *w, Term object)
{
    describe(w, object);
    const Object *known = object_known(w, object);
    if (w->is_flat && known == w->objects.items)
        return term_int(w->t, 64, -1);
    return known && known->has_size ? term_const(w->t, 64, known->size)
                                    : property(w, UNKNOWN_SIZE, 64, object);
}

Term object_is_read_only(World *w, Term object)
{
    const Object *known = object_known(w, object);
    if (known && (known->has_size || known->symbol || known->kind & OBJECT_STACK))
        return term_truth(known->read_only);
    return property(w, UNKNOWN_READ_ONLY, 1, object);
}

/* Pointers */

Lane pointer_to(World *w, Term object)
{
    return lane_defined(w->t, object_base(w, object), w->is_flat ? flat_object(w, object) : object);
}

Lane pointer_plus(Terms *t, Lane pointer, uint64_t offset)
{
    pointer.bits = term_add(t, pointer.bits, term_const(t, 64, offset));
    return pointer;
}

Term offset_in_object(World *w, Lane pointer)
{
    return term_sub(w->t, pointer.bits, object_base(w, pointer.object));
}

/* The fact follows from those about the object, but only by arithmetic that is slow in bits. */
Term pointer_is_null(World *w, Lane pointer)
{
    Terms *t = w->t;
    Term is_null = term_is(t, pointer.bits, 0), size = object_size(w, pointer.object);
    Term is_outside =
        term_or(t, term_is(t, size, 0), term_ult(t, size, offset_in_object(w, pointer)));
    Term fact = term_implies(t, is_null, is_outside);
    if (!w->may_use_address_zero && !w->is_flat && !idmap_get(&w->described, fact)) {
        idmap_put(&w->described, fact, fact);
        VEC_PUSH(&w->facts, fact);
    }
    return is_null;
}

Term pointer_is_aligned(World *w, Lane pointer, uint64_t align)
{
    if (align <= 1)
        return TERM_TRUE;
    const Object *known = object_known(w, pointer.object);
    Term address = known && known->align >= align ? offset_in_object(w, pointer) : pointer.bits;
    return term_is(w->t, term_and(w->t, address, term_const(w->t, 64, align - 1)), 0);
}

Term pointer_spans(World *w, Lane pointer, Term size)
{
    Terms *t = w->t;
    const Object *known = object_known(w, pointer.object);
    if (w->is_flat && known == w->objects.items)
        return TERM_TRUE;
    TermNode offset = term_node(t, offset_in_object(w, pointer)), length = term_node(t, size);
    if (known && !known->may_be_null && offset.op == T_CONST && length.op == T_CONST &&
        length.aux <= known->size && offset.aux <= known->size - length.aux)
        return TERM_TRUE;
    Term room = object_size(w, pointer.object), fits = term_ule(t, size, room);
    return term_and(t, fits, term_ule(t, offset_in_object(w, pointer), term_sub(t, room, size)));
}

Term object_is_null(World *w, Term object)
{
    Term at_zero = term_is(w->t, object_base(w, object), 0);
    return w->may_use_address_zero
               ? term_and(w->t, at_zero, term_is(w->t, object_size(w, object), 0))
               : at_zero;
}

Term lane_refines(World *w, Lane source, Lane target)
{
    Terms *t = w->t;
    if (lane_equal(source, target))
        return TERM_TRUE;
    Term same = term_and(t, term_not(t, target.poison), lane_bits_refine(t, source, target));
    if (source.object && source.object != target.object && !w->is_flat) {
        /* A pointer that reaches nothing may gain an object, and so may a byte of a number. */
        Term reaches_nothing = term_width(t, source.bits) == 8
                                   ? term_is(t, source.object, NO_PROVENANCE)
                                   : object_is_null(w, source.object);
        Term is_open = term_or(t, reaches_nothing, term_is(t, source.undef, -1));
        same = term_and(t, same, term_or(t, is_open, term_eq(t, source.object, target.object)));
    }
    return term_or(t, source.poison, same);
}

/* Regions */

static bool covers_prefix(const Region *region, Prefix prefix)
{
    for (uint32_t i = 0; i < region->count; i++) {
        Prefix own = region->prefixes[i];
        if (own.length <= prefix.length && prefix.bits >> (prefix.length - own.length) == own.bits)
            return true;
    }
    return false;
}

static bool add_prefix(Region *region, Prefix prefix)
{
    if (covers_prefix(region, prefix))
        return false;
    if (region->count == MAX_PREFIXES)
        *region = (Region){1, {{0, 0}}};
    else
        region->prefixes[region->count++] = prefix;
    return true;
}

bool region_add(const Terms *t, Region *region, Term object)
{
    bool grew = false;
    IdMap seen = {0};
    IdList waiting = {0};
    VEC_PUSH(&waiting, object);
    while (waiting.count) {
        Term x = VEC_POP(&waiting);
        if (idmap_get(&seen, x))
            continue;
        idmap_put(&seen, x, x);
        TermNode node = term_node(t, x);
        if (node.op == T_ITE) {
            VEC_PUSH(&waiting, node.operands[1]);
            VEC_PUSH(&waiting, node.operands[2]);
            continue;
        }
        TermNode high = node.op == T_CONCAT ? term_node(t, node.operands[0]) : node;
        grew |= add_prefix(region, high.op == T_CONST ? (Prefix){(uint32_t)high.aux, high.width}
                                                      : (Prefix){0, 0});
    }
    idmap_free(&seen);
    VEC_FREE(&waiting);
    return grew;
}

bool region_add_all(Region *region, const Region *added)
{
    bool grew = false;
    for (uint32_t i = 0; i < added->count; i++)
        grew |= add_prefix(region, added->prefixes[i]);
    return grew;
}

bool region_covers(const Region *region, const Region *other)
{
    for (uint32_t i = 0; i < other->count; i++)
        if (!covers_prefix(region, other->prefixes[i]))
            return false;
    return true;
}

Region region_common(const Region *a, const Region *b)
{
    Region common = {0};
    for (uint32_t i = 0; i < a->count; i++)
        if (covers_prefix(b, a->prefixes[i]))
            add_prefix(&common, a->prefixes[i]);
    for (uint32_t i = 0; i < b->count; i++)
        if (covers_prefix(a, b->prefixes[i]))
            add_prefix(&common, b->prefixes[i]);
    return common;
}

Term region_holds(Terms *t, const Region *region, Term object)
{
    Region possible = {0};
    region_add(t, &possible, object);
    if (region_covers(region, &possible))
        return TERM_TRUE;
    Term holds = TERM_FALSE;
    for (uint32_t i = 0; i < region->count; i++) {
        Prefix prefix = region->prefixes[i];
        bool overlaps = covers_prefix(&possible, prefix);
        for (uint32_t j = 0; j < possible.count; j++)
            overlaps |= covers_prefix(&(Region){1, {prefix}}, possible.prefixes[j]);
        if (overlaps)
            holds = term_or(
                t, holds,
                term_is(t, term_extract(t, object, OBJECT_BITS - prefix.length, prefix.length),
                        prefix.bits));
    }
    return holds;
}
