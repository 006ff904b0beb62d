/* Turning an input into IR, so that a counterexample can be run by any tool. */
#include "reference-interp/inputs/reproducer.h"

#include "optimizer/ir/builder.h"
#include "reference-interp/values/wide.h"

#include <string.h>

enum { MOST_BYTES_PRINTED = 256 };

static const char *free_name(Module *m, const char *stem)
{
    const char *name = stem;
    for (uint32_t suffix = 1; module_find(m, name); suffix++)
        name = arena_format(&m->arena, "%s.%u", stem, suffix);
    return name;
}

static SymbolId add_variable(Module *m, const char *stem, uint64_t size)
{
    SymbolId id = module_add(m, free_name(m, stem), SYMBOL_VARIABLE, type_array(m, TYPE_I8, size));
    module_symbol(m, id)->data = ARENA_NEW(&m->arena, Data);
    return id;
}

static int compare_relocations(const void *a, const void *b)
{
    uint64_t first = ((const DataRelocation *)a)->offset,
             second = ((const DataRelocation *)b)->offset;
    return (first > second) - (first < second);
}

static Data *data_of(Module *m, const InputObject *object, const SymbolId *symbols)
{
    Data *data = ARENA_NEW(&m->arena, Data);
    data->bytes = arena_alloc(&m->arena, object->size);
    if (object->bytes)
        memcpy(data->bytes, object->bytes, object->size);
    data->states = object->undef ? arena_alloc(&m->arena, object->size) : NULL;
    for (uint64_t i = 0; data->states && i < object->size; i++) {
        if (object->undef[i] == 0xff) {
            data->states[i] =
                byte_is_poison(data->bytes[i], object->undef[i]) ? BYTE_POISON : BYTE_UNDEF;
            data->bytes[i] = 0;
        }
    }
    uint32_t size = type_bits(m, TYPE_PTR) / 8;
    data->relocations = ARENA_ARRAY(&m->arena, DataRelocation, object->pointer_count);
    for (uint32_t i = 0; i < object->pointer_count; i++) {
        InputPointer pointer = object->pointers[i];
        memset(data->bytes + pointer.offset, 0, size);
        data->relocations[data->relocation_count++] =
            (DataRelocation){pointer.offset, size, symbols[pointer.object - 1],
                             .addend = (int64_t)pointer.displacement};
    }
    qsort(data->relocations, data->relocation_count, sizeof(DataRelocation), compare_relocations);
    return data;
}

const SymbolId *input_define_objects(Module *m, const RunInput *input)
{
    SymbolId *symbols = ARENA_ARRAY(&m->arena, SymbolId, input->objects.count);
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        symbols[i] = object->global ? module_find(m, object->global) : NO_SYMBOL;
        if (symbols[i] && module_symbol(m, symbols[i])->kind == SYMBOL_VARIABLE)
            continue;
        symbols[i] = add_variable(m, arena_format(&m->arena, "object%u", i + 1), object->size);
        module_symbol(m, symbols[i])->align = MAX(object->align, 1);
    }
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        Symbol *symbol = module_symbol(m, symbols[i]);
        if (symbol->data && !object->bytes && !object->pointer_count)
            continue;
        if (!symbol->data)
            symbol->linkage = LINKAGE_EXTERNAL;
        symbol->data = data_of(m, object, symbols);
    }
    return symbols;
}

static Value build_scalar(Builder *b, const Scalar *scalar, const SymbolId *objects)
{
    Func *f = b->f;
    if (scalar->poison)
        return const_poison(f, scalar->type);
    if (wideint_equal(scalar->undef, wideint_ones(scalar_bits(scalar->type))))
        return const_undef(f, scalar->type);
    if (!type_is_pointer(scalar->type))
        return const_wide(f, scalar->type, scalar->bits);
    Value base =
        scalar->object ? const_symbol(f, objects[scalar->object - 1]) : const_zero(f, scalar->type);
    if (value_type(f, base) != scalar->type)
        base = build_cast(b, OP_ADDRSPACECAST, scalar->type, base);
    if (wideint_is_zero(scalar->bits))
        return base;
    return build_gep(b, 0, TYPE_I8, base, const_wide(f, TYPE_I64, scalar->bits));
}

static Value build_scalars(Builder *b, Type t, const Scalar **next, const SymbolId *objects)
{
    Func *f = b->f;
    if (type_is_scalar(t))
        return build_scalar(b, (*next)++, objects);
    if (!type_scalar_count(f->module, t))
        return const_zero(f, t);
    IdList members = {0};
    bool constant = true;
    for (uint32_t i = 0; i < type_info(f->module, t)->count; i++) {
        VEC_PUSH(&members, build_scalars(b, type_member(f->module, t, i), next, objects));
        constant &= value_is_constant(f, VEC_LAST(&members));
    }
    Value whole = constant ? const_aggregate(f, t, members.items) : const_poison(f, t);
    for (uint32_t i = 0; !constant && i < members.count; i++)
        whole = (type_is_vector(f->module, t) ? build_insert_lane
                                              : build_insert_field)(b, whole, members.items[i], i);
    VEC_FREE(&members);
    return whole;
}

Value input_build_datum(Builder *b, Type t, Datum datum, const SymbolId *objects)
{
    const Scalar *next = datum.scalars;
    return build_scalars(b, t, &next, objects);
}

static Value string_constant(Func *f, const char *text)
{
    SymbolId id = add_variable(f->module, "text", strlen(text) + 1);
    Symbol *symbol = module_symbol(f->module, id);
    symbol->linkage = LINKAGE_PRIVATE;
    symbol->flags = SYMBOL_CONSTANT;
    symbol->data->bytes = arena_copy(&f->module->arena, text, strlen(text) + 1);
    return const_symbol(f, id);
}

static void build_printf(Builder *b, const char *format, Value value)
{
    Module *m = b->f->module;
    Type type = type_function(m, TYPE_I32, &(Type){TYPE_PTR}, 1, true);
    Value arguments[] = {string_constant(b->f, format), value};
    build_call(b, type, const_symbol(b->f, module_declare(m, "printf", type)), arguments,
               value ? 2 : 1);
}

static void build_print(Builder *b, Value v)
{
    const Module *m = b->f->module;
    Type t = value_type(b->f, v);
    if (type_is_pointer(t)) {
        build_printf(b, " %p", v);
    } else if (type_is_native_float(t)) {
        build_printf(b, " %a", t == TYPE_FLOAT ? build_cast(b, OP_FPEXT, TYPE_DOUBLE, v) : v);
    } else if (type_is_float(t)) {
        build_print(b, build_cast(b, OP_BITCAST, type_int(scalar_bits(t)), v));
    } else if (type_is_word(t)) {
        build_printf(b, " %lld", build_resize(b, TYPE_I64, v, t != TYPE_I1));
    } else if (type_is_int(t)) {
        build_print(b, build_resize(b, t - 64,
                                    build_binary(b, OP_LSHR, 0, v, const_int(b->f, t, 64)), false));
        build_printf(b, ":%016llx", build_resize(b, TYPE_I64, v, false));
    } else {
        for (uint32_t i = 0; type_scalar_count(m, t) && i < type_info(m, t)->count; i++)
            build_print(b,
                        (type_is_vector(m, t) ? build_extract_lane : build_extract_field)(b, v, i));
    }
}

static void print_object(Builder *b, SymbolId id, uint64_t size)
{
    Func *f = b->f;
    build_printf(b, "@%s:", string_constant(f, module_symbol(f->module, id)->name));
    Block loop = block_new(f), done = block_new(f);
    build_jump(b, loop);
    Value index = build_phi(f, loop, TYPE_I64);
    *b = builder_at_end(f, loop);
    Value byte = build_load(b, TYPE_I8, build_gep(b, 0, TYPE_I8, const_symbol(f, id), index), 1);
    build_printf(b, " %02x", build_resize(b, TYPE_I32, build_unary(b, OP_FREEZE, 0, byte), false));
    Value next = build_binary(b, OP_ADD, 0, index, const_int(f, TYPE_I64, 1));
    build_branch(b, build_compare(b, PRED_ULT, next, const_bits(f, TYPE_I64, size)), loop, done);
    operand_set(f, index, 0, const_zero(f, TYPE_I64));
    operand_set(f, index, 1, next);
    *b = builder_at_end(f, done);
    build_printf(b, "\n", NO_VALUE);
}

static Value build_entry_call(Builder *b, const RunInput *input, SymbolId entry,
                              const SymbolId *objects)
{
    const Symbol *symbol = module_symbol(b->f->module, entry);
    const TypeInfo *signature = type_info(b->f->module, symbol->type);
    IdList arguments = {0};
    for (uint32_t i = 0; i < input->arguments.count; i++)
        VEC_PUSH(&arguments,
                 input_build_datum(b, signature->members[i], input->arguments.items[i], objects));
    Value call =
        build_call(b, symbol->type, const_symbol(b->f, entry), arguments.items, arguments.count);
    AttrList attrs = *attrs_get(b->f->module, symbol->attrs);
    attrs.function = (Attrs){0};
    inst_at(b->f, call)->attrs = attrs_intern(b->f->module, &attrs);
    VEC_FREE(&arguments);
    return call;
}

Module *input_runnable_module(const RunInput *input, const Func *f)
{
    Module *m = module_clone(f->module);
    const SymbolId *objects = input_define_objects(m, input);
    if (module_find(m, "main"))
        module_rename(m, module_find(m, "main"), free_name(m, "original_main"));
    Func *main = func_define(
        m, module_add(m, "main", SYMBOL_FUNCTION, type_function(m, TYPE_I32, NULL, 0, false)));
    Builder b = builder_at_end(main, ENTRY_BLOCK);
    Value result = build_entry_call(&b, input, f->symbol, objects);
    if (func_result_type(f) != TYPE_VOID) {
        build_printf(&b, "result:", NO_VALUE);
        build_print(&b, result);
        build_printf(&b, "\n", NO_VALUE);
    }
    for (uint32_t i = 0; i < input->objects.count; i++)
        if (input->objects.items[i].size && !input->objects.items[i].pointer_count)
            print_object(&b, objects[i], MIN(input->objects.items[i].size, MOST_BYTES_PRINTED));
    build_ret(&b, const_zero(main, TYPE_I32));
    return m;
}
