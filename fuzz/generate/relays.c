/* One place is written and read a few times in a row, each time by another route: through a web of
 * pointers, a chain of callees, a copy or a branch. An analysis that loses the place on any route
 * forwards, deletes or moves an access that it must not. */
#include "fuzz/generate/generator.h"

enum { LARGEST_PLACE = 8, WIDEST_WEB = 40, LONGEST_CHAIN = 3 };

/* Takes a pointer and a byte, and gives a byte. NULL if the name is taken. */
static Func *define_accessor(Generator *g, Type signature)
{
    const char *name = arena_format(&g->arena, "accessor%u", g->m->symbols.count);
    if (module_find(g->m, name))
        return NULL;
    SymbolId id = module_add(g->m, name, SYMBOL_FUNCTION, signature);
    module_symbol(g->m, id)->linkage = LINKAGE_INTERNAL;
    module_symbol(g->m, id)->attrs =
        attrs_intern(g->m, &(AttrList){.function.bits = percent(g, 70) ? ATTR_NOINLINE : 0});
    return func_define(g->m, id);
}

void access_in_callee(Generator *g, Region region)
{
    Type signature = type_function(g->m, TYPE_I8, (Type[]){TYPE_PTR, TYPE_I8}, 2, false);
    Func *f = define_accessor(g, signature);
    if (!f)
        return;
    bool by_name = value_op(g->f, region.base) == OP_SYMBOL && percent(g, 70);
    Value address = by_name ? const_symbol(f, inst_at(g->f, region.base)->aux) : func_arg(0);
    bool writes = region.writable && percent(g, 40);
    Builder body = builder_at_end(f, ENTRY_BLOCK);
    Value byte = writes && percent(g, 60) ? func_arg(1) : build_load(&body, TYPE_I8, address, 1);
    if (writes)
        build_store(&body, address, func_arg(1), 1);
    build_ret(&body, byte);

    for (uint32_t n = below(g, LONGEST_CHAIN); n > 0; n--) {
        Func *caller = define_accessor(g, signature);
        if (!caller)
            break;
        body = builder_at_end(caller, ENTRY_BLOCK);
        Value call = build_call(&body, signature, const_symbol(caller, f->symbol),
                                (Value[]){func_arg(0), func_arg(1)}, 2);
        inst_at(caller, call)->flags = percent(g, 50) ? FLAG_TAIL : 0;
        build_ret(&body, call);
        f = caller;
    }
    Value arguments[] = {by_name ? const_zero(g->f, TYPE_PTR) : region.base,
                         defined_expression(g, TYPE_I8, 0)};
    mix(g, build_call(&g->at, signature, const_symbol(g->f, f->symbol), arguments, 2));
}

/* An object that nothing else names, so that an analysis can know all about it. */
static Region private_place(Generator *g, bool is_global)
{
    Value base = is_global ? const_symbol(g->f, add_global(g, "own", TYPE_I64, LARGEST_PLACE))
                           : entry_alloca(g, TYPE_I64, LARGEST_PLACE);
    if (is_global)
        module_symbol(g->m, inst_at(g->f, base)->aux)->linkage = LINKAGE_INTERNAL;
    else
        build_store(&g->at, base, some_constant(g, TYPE_I64), LARGEST_PLACE);
    return (Region){base, LARGEST_PLACE, LARGEST_PLACE, true};
}

/* One of many objects, and `place` on about half of all inputs. */
static Region among_others(Generator *g, Region place)
{
    uint32_t count = long_tail(g, 1, 6, WIDEST_WEB);
    uint32_t position = below(g, count + 1);
    Value selector = expression_below(g, TYPE_I32, 2 * count, 0);
    Value pointer = position ? private_place(g, true).base : place.base;
    for (uint32_t i = 1; i <= count; i++) {
        Value other = i == position ? place.base : private_place(g, true).base;
        Value test = build_compare(&g->at, i == position ? PRED_UGE : PRED_EQ, selector,
                                   const_int(g->f, TYPE_I32, i == position ? count : i - 1));
        pointer = pointer_chosen_by(g, test, other, pointer);
    }
    return (Region){pointer, place.size, MIN(place.align, LARGEST_PLACE), true};
}

static void access_by_copy(Generator *g, Region place, bool writes)
{
    Value other = private_place(g, false).base;
    Value operands[] = {writes ? place.base : other, writes ? other : place.base,
                        percent(g, 70) ? const_int(g->f, TYPE_I64, between(g, 1, place.size))
                                       : expression_below(g, TYPE_I64, place.size + 1, 0)};
    build(&g->at, ONE_OF(g, Op, OP_MEMCPY, OP_MEMMOVE), TYPE_VOID, operands, 3);
    if (!writes)
        mix(g, build_load(&g->at, TYPE_I64, other, LARGEST_PLACE));
}

static void access_directly(Generator *g, Region place, bool writes)
{
    uint32_t size = percent(g, 80) ? place.size : 1U << below(g, floor_log2(place.size) + 1);
    place = advanced(g, place, below(g, place.size - size + 1));
    if (writes)
        build_store(&g->at, place.base, defined_expression(g, type_int(8 * size), 0), place.align);
    else
        mix(g, build_load(&g->at, type_int(8 * size), place.base, place.align));
}

static void access_by_some_route(Generator *g, Region place, bool writes)
{
    Label *end = percent(g, 15) ? open_guarded(g, condition(g, 0)) : NULL;
    Scope scope = scope_open(g);
    if (percent(g, 25))
        place = among_others(g, place);
    if (percent(g, 45))
        access_in_callee(g, place);
    else if (percent(g, 25))
        access_by_copy(g, place, writes);
    else
        access_directly(g, place, writes);
    scope_close(g, scope);
    if (end) {
        jump_to(g, end);
        label_bind(g, end, 0);
    }
}

void write_relay(Generator *g)
{
    Region place = percent(g, 50) ? some_accumulator(g) : private_place(g, percent(g, 60));
    if (!place.base)
        return;
    access_directly(g, place, percent(g, 75));
    for (uint32_t n = between(g, 1, 2); n > 0; n--)
        access_by_some_route(g, place, percent(g, 50));
    if (percent(g, 40))
        access_directly(g, place, true);
    access_directly(g, place, false);
}
