/* Whole functions: their signatures, their variables and what they return. */
#include "fuzz/generate/generator.h"

enum { POINTEE_BYTES = 16, ARRAY_POINTEE_BYTES = 320, DEEPEST_RECURSION = 4 };

typedef struct Signature {
    Type types[MOST_PARAMETERS];
    Attrs attrs[MOST_PARAMETERS];
    uint32_t count;
    AttrList list;
} Signature;

static void add_parameter(Signature *signature, Type t, Attrs attrs)
{
    signature->types[signature->count] = t;
    signature->attrs[signature->count++] = attrs;
}

static void add_pointer(Signature *signature, uint64_t size, uint64_t align)
{
    add_parameter(signature, TYPE_PTR,
                  (Attrs){.bits = ATTR_NOUNDEF, .dereferenceable = size, .align = align});
}

AttrBits some_extension(Generator *g, Type t)
{
    return t == TYPE_I1 || t == TYPE_I8 || t == TYPE_I16
               ? ONE_OF(g, AttrBits, 0, ATTR_SIGNEXT, ATTR_ZEROEXT)
               : 0;
}

static SymbolId declare(Generator *g, const char *name, Type result, Signature *signature)
{
    Type type = type_function(g->m, result, signature->types, signature->count, false);
    SymbolId id = module_add(g->m, name, SYMBOL_FUNCTION, type);
    signature->list.parameters = signature->attrs;
    signature->list.parameter_count = signature->count;
    module_symbol(g->m, id)->attrs = attrs_intern(g->m, &signature->list);
    return id;
}

void start_writing(Generator *g, Func *f)
{
    g->f = f;
    g->at = builder_at_end(f, ENTRY_BLOCK);
    g->w = (Writing){.iterations = 1, .most_iterations = 1};
    for (uint32_t i = 0; i < g->globals.count; i++) {
        const Symbol *global = module_symbol(g->m, g->globals.items[i]);
        add_region(g, (Region){const_symbol(f, g->globals.items[i]),
                               (uint32_t)type_size(g->m, global->type),
                               (uint32_t)symbol_align(g->m, global),
                               !(global->flags & SYMBOL_CONSTANT)});
    }
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const Attrs *attrs = attrs_parameter(func_attrs(f), i);
        uint64_t size = attrs->pointee ? type_size(g->m, attrs->pointee) : attrs->dereferenceable;
        if (type_of(g, func_arg(i)) != TYPE_PTR)
            remember(g, func_arg(i));
        else if (size && size <= UINT16_MAX)
            add_region(g, (Region){func_arg(i), (uint32_t)size,
                                   (uint32_t)MIN(MAX(attrs->align, 1), 64),
                                   !(attrs->bits & (ATTR_READONLY | ATTR_READNONE))});
    }
}

static void start_variables(Generator *g, Type checksum, uint32_t count)
{
    add_variable(g, leaf(g, checksum));
    while (g->w.variable_count < count) {
        Type t = some_type(g);
        add_variable(g, percent(g, 15) ? some_constant(g, t)
                                       : expression(g, t, count > 8 || percent(g, 30)));
    }
    g->w.assignable = (VariableSet)low_mask(count);
}

static Value result_of_type(Generator *g, Type t)
{
    Value checksum = g->w.variables.values[CHECKSUM];
    if (!type_is_aggregate(g->m, t))
        return convert(g, checksum, t);
    Value v = const_poison(g->f, t);
    for (uint32_t i = 0; i < type_info(g->m, t)->count; i++) {
        Type field = type_member(g->m, t, i);
        v = build_insert_field(&g->at, v, i ? leaf(g, field) : convert(g, checksum, field), i);
    }
    return v;
}

/* The checksum is stored first, so that the call can be the last thing that the function does. */
static bool return_last_call(Generator *g)
{
    Value checksum = g->w.variables.values[CHECKSUM];
    Value call = make_last_call(g, func_result_type(g->f));
    if (!call)
        return false;
    Builder before = builder_before(g->f, call);
    build_store(&before, const_symbol(g->f, add_global(g, "last", type_of(g, checksum), 8)),
                checksum, 8);
    build_ret(&g->at, call);
    return true;
}

void write_return(Generator *g)
{
    if (has(g, FEATURE_CALLS) && !g->options->with_main && percent(g, 40) && return_last_call(g))
        return;
    build_ret(&g->at, result_of_type(g, func_result_type(g->f)));
}

/* Whatever was never read, in a variable, an argument or an object of the frame. */
static void mix_leftovers(Generator *g)
{
    for (uint32_t i = CHECKSUM + 1; i < g->w.variable_count; i++)
        if (!value_is_constant(g->f, g->w.variables.values[i]))
            mix(g, g->w.variables.values[i]);
    for (uint32_t i = 0; i < g->f->parameter_count; i++)
        if (type_of(g, func_arg(i)) != TYPE_PTR && !value_is_used(g->f, func_arg(i)))
            mix(g, func_arg(i));
    for (uint32_t i = 0; i < g->w.regions.count; i++) {
        Region region = g->w.regions.items[i];
        uint32_t size = 1U << MIN(floor_log2(MAX(region.size, 1)), 3);
        if (value_op(g->f, region.base) == OP_ALLOCA) {
            region = part_of(g, region, size, 0);
            mix(g, build_load(&g->at, type_int(size * 8), region.base, region.align));
        }
    }
}

static void write_body(Generator *g, uint32_t size, uint32_t variables)
{
    /* Leaves room for mixing each variable in at the end. */
    g->w.size_limit = g->f->parameter_count + MAX(size, variables * 3 + 8) - variables * 2;
    g->w.may_return = true;
    start_variables(g, TYPE_I64, variables);
    for (uint32_t n = has(g, FEATURE_MEMORY) ? below(g, g->w.is_entry ? 4 : 2) : 0; n > 0; n--)
        add_local_object(g);
    do
        statement(g);
    while (has_room(g));
    if (g->w.is_entry && g->options->long_arm)
        write_long_arm(g, g->options->long_arm);
    mix_leftovers(g);
}

/* The first parameter counts down, whatever it started as, and the call may be in tail position. */
static void write_recursive_call(Generator *g, bool is_last)
{
    Func *f = g->f;
    Value depth =
        build_binary(&g->at, OP_AND, 0, func_arg(0), const_int(f, TYPE_I32, DEEPEST_RECURSION - 1));
    Label *again = label_new(g);
    Label *done = label_new(g);
    Value recurses = build_compare(&g->at, PRED_NE, depth, const_zero(f, TYPE_I32));
    if (!is_last)
        recurses =
            build_binary(&g->at, OP_AND, 0, recurses, build_cast(&g->at, OP_TRUNC, TYPE_I1, depth));
    branch_to(g, recurses, again, done);
    Scope scope = scope_open(g);
    label_bind(g, again, 0);
    Value arguments[MOST_PARAMETERS] = {
        build_binary(&g->at, OP_SUB, FLAG_NUW, depth, const_int(f, TYPE_I32, 1))};
    for (uint32_t i = 1; i < f->parameter_count; i++)
        arguments[i] =
            type_of(g, func_arg(i)) == TYPE_PTR ? func_arg(i) : leaf(g, type_of(g, func_arg(i)));
    /* What follows the call may depend on what the deeper levels did to memory. */
    Region shared =
        g->w.variable_count && percent(g, 40) ? some_accumulator(g) : (Region){NO_VALUE};
    if (shared.base)
        accumulate(g, shared, depth);
    Value call = build_call(&g->at, func_symbol(f)->type, const_symbol(f, f->symbol), arguments,
                            f->parameter_count);
    AttrList attrs = *func_attrs(f);
    attrs.function = (Attrs){0};
    inst_at(f, call)->attrs = attrs_intern(g->m, &attrs);
    mark_some_tail_call(g, call);
    if (type_is_int(type_of(g, call)) && percent(g, 60)) {
        Type t = type_of(g, call);
        Value term = shared.base ? convert(g, build_load(&g->at, TYPE_I8, shared.base, 1), t)
                     : g->w.variable_count ? convert(g, g->w.variables.values[CHECKSUM], t)
                                           : leaf(g, t);
        Op op = percent(g, 50) ? ONE_OF(g, Op, OP_ADD, OP_MUL) : some_op_like(g, OP_ADD);
        call = build_binary(&g->at, op, some_flags(g, op), call, term);
    }
    build_ret(&g->at, call);
    scope_close(g, scope);
    label_bind(g, done, 0);
}

static void write_recursion(Generator *g)
{
    if (percent(g, 40))
        write_recursive_call(g, false);
    write_recursive_call(g, true);
}

static Type helper_result(Generator *g)
{
    if (!has(g, FEATURE_AGGREGATES) || percent(g, 40))
        return percent(g, 50) ? TYPE_I64 : some_type(g);
    Type fields[3] = {TYPE_I64};
    uint32_t count = between(g, 2, COUNT_OF(fields));
    for (uint32_t i = percent(g, 50); i < count; i++)
        fields[i] = some_type(g);
    return type_struct(g->m, NULL, fields, count, false);
}

static SymbolId declare_helper(Generator *g, bool recurses)
{
    Signature signature = {0};
    if (recurses)
        add_parameter(&signature, TYPE_I32, (Attrs){0});
    for (uint32_t count = percent(g, 30) ? long_tail(g, 1, 20, MOST_PARAMETERS) : between(g, 1, 4);
         signature.count < count;) {
        Type t = some_type(g);
        if (!has(g, FEATURE_MEMORY) || percent(g, 70))
            add_parameter(&signature, t, (Attrs){.bits = some_extension(g, t)});
        else if (percent(g, 70))
            add_pointer(&signature, 8, ONE_OF(g, uint64_t, 1, 4));
        else
            add_parameter(&signature, TYPE_PTR,
                          (Attrs){.bits = ATTR_BYVAL,
                                  .align = ONE_OF(g, uint64_t, 4, 8, 8, 8, 16),
                                  .pointee = some_object_type(g)});
    }
    Type result = helper_result(g);
    signature.list.result.bits = some_extension(g, result);
    signature.list.function.bits =
        percent(g, 45) ? ATTR_NOINLINE
                       : ONE_OF(g, AttrBits, 0, 0, 0, ATTR_INLINEHINT, ATTR_ALWAYSINLINE);
    SymbolId id =
        declare(g, arena_format(&g->arena, "helper%u", g->helpers.count), result, &signature);
    module_symbol(g->m, id)->linkage = LINKAGE_INTERNAL;
    return id;
}

/* The caller must see such a store, or with `byval` must not. */
static void write_through_pointers(Generator *g)
{
    for (uint32_t i = 0; i < g->w.regions.count; i++) {
        Region region = g->w.regions.items[i];
        if (value_op(g->f, region.base) == OP_ARG && region.size >= 4 && percent(g, 30))
            build_store(&g->at, region.base, some_constant(g, TYPE_I32), region.align);
    }
}

void write_helper(Generator *g, uint32_t size)
{
    bool recurses = percent(g, 20);
    SymbolId id = declare_helper(g, recurses);
    start_writing(g, func_define(g->m, id));
    /* Leaves its callers some iterations of their own. */
    uint32_t reserved = recurses ? 2 * DEEPEST_RECURSION : 4;
    multiply_iterations(g, reserved);
    write_through_pointers(g);
    write_body(g, size, between(g, 1, 3));
    if (recurses)
        write_recursion(g);
    write_return(g);
    ARENA_PUSH(&g->arena, &g->helpers,
               (Helper){id, g->w.most_iterations / (recurses ? 2 : reserved)});
}

static void add_entry_pointers(Generator *g, Signature *signature, uint32_t most)
{
    for (uint32_t n = has(g, FEATURE_MEMORY) ? below(g, most + 1) : 0; n > 0; n--)
        add_pointer(signature, has(g, FEATURE_ARRAY_LOOPS) ? ARRAY_POINTEE_BYTES : POINTEE_BYTES,
                    8);
}

SymbolId write_entry(Generator *g, uint32_t size)
{
    Signature signature = {0};
    add_parameter(&signature, TYPE_I64, (Attrs){.bits = ATTR_NOUNDEF});
    for (uint32_t n = long_tail(g, 1, 4, 24); n > 0; n--)
        add_parameter(&signature, some_type(g), (Attrs){.bits = ATTR_NOUNDEF});
    add_entry_pointers(g, &signature, has(g, FEATURE_POINTERS) ? 2 : 0);
    SymbolId id = declare(g, "test", TYPE_I64, &signature);
    start_writing(g, func_define(g->m, id));
    g->w.is_entry = true;
    write_body(g, size,
               has(g, FEATURE_PRESSURE) ? between(g, 12, MOST_VARIABLES - 2) : between(g, 2, 6));
    write_return(g);
    return id;
}

static bool has_statements(const Generator *g)
{
    return has(g, FEATURE_MEMORY | FEATURE_LOOPS | FEATURE_WEBS | FEATURE_SWITCHES |
                      FEATURE_UNKNOWN_CALLS);
}

/* A second use keeps a value alive, which is when rewriting it in place goes wrong. */
static Value with_second_result(Generator *g, Value result, Type pair)
{
    Value other = leaf(g, type_member(g->m, pair, 1));
    return build_insert_field(
        &g->at, build_insert_field(&g->at, const_poison(g->f, pair), result, 0), other, 1);
}

static void start_idiom(Generator *g, uint32_t number, Type result, Signature *signature)
{
    const char *name = arena_format(&g->arena, "idiom%u", number);
    start_writing(g, func_define(g->m, declare(g, name, result, signature)));
    g->w.size_limit = signature->count + between(g, 4, 12);
}

void start_idiom_function(Generator *g, uint32_t number, Type result, const Type *parameters,
                          uint32_t count)
{
    Signature signature = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (parameters[i] == TYPE_PTR)
            add_pointer(&signature, POINTEE_BYTES, 1);
        else
            add_parameter(&signature, parameters[i],
                          (Attrs){.bits = percent(g, 20) ? ATTR_NOUNDEF : 0});
    }
    start_idiom(g, number, result, &signature);
}

static Value idiom_result(Generator *g, Type t)
{
    if (has_statements(g)) {
        g->w.size_limit += 8;
        start_variables(g, some_word_type(g), between(g, 1, 3));
        statements(g, 3);
    }
    Value v = expression(g, t, between(g, 2, 4));
    if (!has_statements(g) || value_is_used(g->f, g->w.variables.values[CHECKSUM]))
        return v;
    Value checksum = convert(g, g->w.variables.values[CHECKSUM], t);
    return build_binary(&g->at, type_is_float(lane_type(g, t)) ? OP_FADD : OP_XOR, 0, v, checksum);
}

void write_idiom_function(Generator *g, uint32_t number)
{
    Signature signature = {0};
    Type main_type = some_type(g);
    bool recurses = type_is_int(main_type) && percent(g, 4);
    if (recurses)
        add_parameter(&signature, TYPE_I32, (Attrs){.bits = ATTR_NOUNDEF});
    for (uint32_t n = between(g, 1, 3); n > 0; n--) {
        Type t = signature.count == recurses || percent(g, 65) ? main_type
                 : percent(g, 50) ? type_with_scalar(g->m, main_type, TYPE_I1)
                                  : some_type(g);
        add_parameter(&signature, t, some_value_attributes(g, t));
    }
    add_entry_pointers(g, &signature, 2);
    Type t = percent(g, 30)   ? type_with_scalar(g->m, main_type, TYPE_I1)
             : percent(g, 80) ? main_type
                              : some_type(g);
    Type result = percent(g, 12) ? type_struct(g->m, NULL, (Type[]){t, main_type}, 2, false) : t;
    start_idiom(g, number, result, &signature);
    if (recurses)
        write_recursion(g);
    Value v = idiom_result(g, t);
    build_ret(&g->at, result == t ? v : with_second_result(g, v, result));
}

static void add_selection_parameters(Generator *g, Signature *signature, Type main_type)
{
    for (uint32_t n = percent(g, 10) ? between(g, 4, 12) : 0; n > 0; n--) {
        Type t = percent(g, 50) ? TYPE_I64 : some_passed_type(g);
        add_parameter(signature, t, (Attrs){.bits = some_extension(g, t)});
    }
    if (has(g, FEATURE_MEMORY) && percent(g, 15))
        add_parameter(signature, TYPE_PTR,
                      (Attrs){.bits = ATTR_BYVAL, .align = 8, .pointee = some_object_type(g)});
    for (uint32_t n = between(g, 1, 3); n > 0; n--) {
        Type t = n == 1 || percent(g, 65) ? main_type : some_type(g);
        if (type_is_int(t) && t < TYPE_I32 && percent(g, 30))
            t = percent(g, 50) ? TYPE_I32 : TYPE_I64;
        Attrs attrs = percent(g, 30) ? some_value_attributes(g, t) : (Attrs){0};
        attrs.bits |= some_extension(g, t);
        add_parameter(signature, t, attrs);
    }
    add_entry_pointers(g, signature, 2);
}

/* One pattern that stands alone has nothing to hide its faults, and its operands are the inputs. */
static Value selection_result(Generator *g, Type t)
{
    if (percent(g, 60))
        return idiom_result(g, t);
    return type_is_word(t) && percent(g, 40) ? make_dispatch(g, t) : make_selection_idiom(g, t, 0);
}

void write_selection_function(Generator *g, uint32_t number)
{
    Signature signature = {0};
    Type main_type = some_type(g);
    Type t = percent(g, 25)   ? type_with_scalar(g->m, main_type, TYPE_I1)
             : percent(g, 80) ? main_type
                              : some_type(g);
    Type result = t;
    if (type_is_int(t) && t < TYPE_I64 && percent(g, 60))
        result = t < TYPE_I32 && percent(g, 50) ? TYPE_I32 : TYPE_I64;
    else if (type_is_vector(g->m, t) && lane_type(g, t) == TYPE_I1)
        result = type_with_scalar(g->m, t, type_int(scalar_bits(lane_type(g, main_type))));
    bool in_memory = suits_memory(g, result) && percent(g, 4);
    if (in_memory)
        add_parameter(&signature, TYPE_PTR, (Attrs){.bits = ATTR_SRET, .pointee = result});
    else
        signature.list.result.bits = some_extension(g, result);
    add_selection_parameters(g, &signature, main_type);
    start_idiom(g, number, in_memory ? TYPE_VOID : result, &signature);
    if (in_memory)
        g->w.regions.count = g->globals.count;
    Value v = as_register(g, selection_result(g, t), result);
    if (in_memory)
        build_store(&g->at, func_arg(0), v, 1);
    build_ret(&g->at, in_memory ? NO_VALUE : v);
}

static void mix_region(Generator *g, Region region)
{
    Label *header = label_new(g);
    Label *done = label_new(g);
    jump_to(g, header);
    label_bind(g, header, 1U << CHECKSUM);
    Value i = build_phi(g->f, header->block, TYPE_I64);
    mix(g, build_load(&g->at, TYPE_I64, build_gep(&g->at, FLAG_INBOUNDS, TYPE_I64, region.base, i),
                      8));
    Value next = build_binary(&g->at, OP_ADD, FLAG_NUW, i, const_int(g->f, TYPE_I64, 1));
    branch_to(g, build_compare(&g->at, PRED_ULT, next, const_int(g->f, TYPE_I64, region.size / 8)),
              header, done);
    operand_set(g->f, i, 0, const_zero(g->f, TYPE_I64));
    operand_set(g->f, i, 1, next);
    label_bind(g, done, 0);
}

void write_main(Generator *g, SymbolId entry)
{
    enum { CALLS = 3 };
    Symbol *callee = module_symbol(g->m, entry);
    const TypeInfo *type = type_info(g->m, callee->type);
    start_writing(g, func_define(g->m, declare(g, "main", TYPE_I32, &(Signature){0})));
    add_variable(g, const_zero(g->f, TYPE_I64));
    Region buffer = {build_alloca(&g->at, type_array(g->m, TYPE_I8, ARRAY_POINTEE_BYTES), 8),
                     ARRAY_POINTEE_BYTES, 8, true};
    Value filling[] = {buffer.base, const_int(g->f, TYPE_I8, 0x25),
                       const_int(g->f, TYPE_I64, buffer.size)};
    build(&g->at, OP_MEMSET, TYPE_VOID, filling, 3);
    add_region(g, buffer);
    for (uint32_t call = 0; call < CALLS; call++) {
        Value arguments[MOST_PARAMETERS];
        for (uint32_t i = 0; i < type->count; i++)
            arguments[i] =
                type->members[i] == TYPE_PTR ? buffer.base : some_constant(g, type->members[i]);
        mix(g, build_call(&g->at, callee->type, const_symbol(g->f, entry), arguments,
                          (uint32_t)type->count));
    }
    for (uint32_t i = 0; i < g->w.regions.count; i++)
        mix_region(g, g->w.regions.items[i]);

    call_printf(g, "checksum = %016lx\n", g->w.variables.values[CHECKSUM]);
    build_ret(&g->at, const_zero(g->f, TYPE_I32));
}
