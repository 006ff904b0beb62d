/* Values that cross a function's boundary: bundles (see legalize.h), results that go through
 * memory, calls to the C library, and side exits. */
#include "optimizer/backend/legalize/lowering.h"
#include "optimizer/ir/cfg.h"

enum { MAX_LIBRARY_ARGUMENTS = 6 };

/* How many values a result takes on the x87's stack: a long double, or a complex one. */
static uint32_t x87_result_count(const Legalizer *z, Type t)
{
    if (type_kind(z->m, t) != KIND_STRUCT)
        return t == TYPE_X86_FP80;
    const TypeInfo *info = type_info(z->m, t);
    bool fits = info->count - 1 < 2 && info->members[0] == TYPE_X86_FP80 &&
                info->members[info->count - 1] == TYPE_X86_FP80;
    return fits ? (uint32_t)info->count : 0;
}

static bool returns_in_memory(Legalizer *z, Type t)
{
    if (x87_result_count(z, t))
        return false;
    IdList parts = {0};
    legal_parts(z->m, t, &z->arena, &parts);
    uint32_t integers = 0;
    for (uint32_t i = 0; i < parts.count; i++)
        integers += type_is_int(parts.items[i]) || parts.items[i] == TYPE_PTR;
    return integers > z->target->integer_results ||
           parts.count - integers > z->target->float_results;
}

/* Emits the next OP_PARTs of `bundle` that a value of type `t` needs, and joins them. */
static Value take_parts(Legalizer *z, Value bundle, Type t, uint32_t *taken)
{
    if (type_is_legal(z->m, t))
        return legal_emit_final(z, (FoldOperation){OP_PART, t, .aux = (*taken)++}, &bundle, 1);
    Value *pieces = new_values(z, legal_piece_count(z->m, t));
    for (uint32_t i = 0; i < legal_piece_count(z->m, t); i++)
        pieces[i] = take_parts(z, bundle, legal_piece_type(z->m, t, i), taken);
    return legal_join(z, t, pieces);
}

Value legal_split_bundle(Legalizer *z, Value bundle)
{
    uint32_t taken = 0;
    return take_parts(z, bundle, type_of(z, bundle), &taken);
}

void legal_split_arguments(Legalizer *z)
{
    Func *f = z->f;
    z->at = builder_before(f, block_at(f, ENTRY_BLOCK)->first);
    if (returns_in_memory(z, func_result_type(f)))
        z->result_address = build(&z->at, OP_RESULT_ADDRESS, TYPE_PTR, NULL, 0);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        if (type_is_legal(z->m, value_type(f, func_arg(i))))
            continue;
        Value pieces = legal_split_bundle(z, func_arg(i));
        EACH_USE (use, f, func_arg(i))
            if (value_op(f, use_user(f, use)) != OP_PART)
                use_set(f, use, pieces);
    }
}

static void collect_parts(Legalizer *z, Value x, IdList *parts)
{
    if (type_is_legal(z->m, type_of(z, x)))
        ARENA_PUSH(&z->arena, parts, x);
    else
        for (uint32_t i = 0; i < legal_piece_count(z->m, type_of(z, x)); i++)
            collect_parts(z, legal_piece(z, x, i), parts);
}

static IdList parts_to_pass(Legalizer *z, Value x, AttrBits attributes)
{
    Type t = type_of(z, x);
    if (legal_form(z->m, t) == FORM_PADDED && (attributes & (ATTR_SIGNEXT | ATTR_ZEROEXT)))
        x = resize(z, legal_piece_type(z->m, t, 0), x, attributes & ATTR_SIGNEXT);
    IdList parts = {0};
    collect_parts(z, x, &parts);
    return parts;
}

static Value bundle_of(Legalizer *z, Value x, IdList parts)
{
    if (type_is_legal(z->m, type_of(z, x)))
        return x;
    return build(&z->at, OP_JOIN, type_of(z, x), parts.items, parts.count);
}

static Value copy_of(Legalizer *z, Value v)
{
    Value *operands = new_values(z, operand_count(z->f, v));
    for (uint32_t i = 0; i < operand_count(z->f, v); i++)
        operands[i] = operand(z->f, v, i);
    return build_copy(&z->at, z->f, v, operands);
}

Value legal_keep_bundle(Legalizer *z, Value v)
{
    return legal_split_bundle(z, copy_of(z, v));
}

static Value call_through_x87(Legalizer *z, Value v)
{
    Type t = type_of(z, v);
    Value call = copy_of(z, v), results[2] = {0};
    inst_at(z->f, call)->type = TYPE_VOID;
    for (uint32_t i = 0; i < x87_result_count(z, t); i++)
        results[i] = legal_x87_pop(z, TYPE_X86_FP80);
    return t == TYPE_X86_FP80 ? results[0] : legal_join(z, t, results);
}

/* The call site's attributes for argument `index`, and those of a callee of the same type. */
static AttrBits argument_bits(const Func *f, Value call, uint32_t index)
{
    const Module *m = f->module;
    AttrBits bits = attrs_parameter(attrs_get(m, inst_at(f, call)->attrs), index)->bits;
    SymbolId callee = call_callee(f, call);
    if (callee != NO_SYMBOL && module_symbol(m, callee)->type == inst_at(f, call)->aux)
        bits |= attrs_parameter(attrs_get(m, module_symbol(m, callee)->attrs), index)->bits;
    return bits;
}

static AttrsId with_leading_sret(Legalizer *z, Value call, Type result)
{
    AttrList list = *attrs_get(z->m, inst_at(z->f, call)->attrs);
    uint32_t count = operand_count(z->f, call);
    Attrs *parameters = ARENA_ARRAY(&z->arena, Attrs, count);
    parameters[0] = (Attrs){.bits = ATTR_SRET, .pointee = result};
    for (uint32_t i = 1; i < count; i++) {
        parameters[i] = *attrs_parameter(&list, i - 1);
        parameters[i].bits |= argument_bits(z->f, call, i - 1) & (ATTR_SIGNEXT | ATTR_ZEROEXT);
    }
    AttrList changed = {.parameter_count = count, .parameters = parameters};
    changed.function.bits = call_attr_bits(z->f, call) & (ATTR_COLD | ATTR_RETURNS_TWICE);
    return attrs_intern(z->m, &changed);
}

static Value call_through_memory(Legalizer *z, Value v)
{
    Func *f = z->f;
    Type result = value_type(f, v);
    const TypeInfo *signature = type_info(z->m, inst_at(f, v)->aux);
    uint32_t count = operand_count(f, v);
    Value *arguments = new_values(z, count);
    Type *types = ARENA_ARRAY(&z->arena, Type, count);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = i == 0 ? legal_stack_slot(z, result) : operand(f, v, i);
        types[i] = type_of(z, arguments[i]);
    }
    Type function =
        type_function(z->m, TYPE_VOID, types, (uint32_t)signature->count + 1, signature->variadic);
    AttrsId attrs = with_leading_sret(z, v, result);
    Value call = build_call(&z->at, function, operand(f, v, 0), arguments, count);
    inst_at(f, call)->attrs = attrs;
    return legal_load(z, result, arguments[0], type_align(z->m, result), 0);
}

Value legal_lower_call(Legalizer *z, Value v)
{
    Func *f = z->f;
    uint32_t count = operand_count(f, v);
    IdList *parts = ARENA_ARRAY(&z->arena, IdList, count);
    for (uint32_t i = 1; i < count; i++)
        parts[i] = parts_to_pass(z, operand(f, v, i), argument_bits(f, v, i - 1));
    for (uint32_t i = 1; i < count; i++)
        operand_set(f, v, i, bundle_of(z, operand(f, v, i), parts[i]));
    Type t = value_type(f, v);
    if (t == TYPE_VOID || type_is_legal(z->m, t))
        return v;
    if (x87_result_count(z, t))
        return call_through_x87(z, v);
    return returns_in_memory(z, t) ? call_through_memory(z, v) : legal_keep_bundle(z, v);
}

Value legal_lower_ret(Legalizer *z, Value v)
{
    Value x = operand(z->f, v, 0);
    if (x87_result_count(z, type_of(z, x))) {
        for (uint32_t i = x87_result_count(z, type_of(z, x)); i-- > 0;)
            legal_x87_push(z, type_of(z, x) == TYPE_X86_FP80 ? x : legal_piece(z, x, i));
        operand_remove(z->f, v, 0);
        return v;
    }
    if (z->result_address != NO_VALUE) {
        legal_store(z, z->result_address, x, type_align(z->m, type_of(z, x)), 0);
        x = z->result_address;
    } else {
        x = bundle_of(z, x, parts_to_pass(z, x, func_attrs(z->f)->result.bits));
    }
    operand_set(z->f, v, 0, x);
    return v;
}

Value legal_call_library(Legalizer *z, const char *name, Type result, const Value *arguments,
                         uint32_t count)
{
    Type types[MAX_LIBRARY_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        types[i] = type_of(z, arguments[i]);
    Type function = type_function(z->m, result, types, count, false);
    Value callee = const_symbol(z->f, module_declare(z->m, name, function));
    return legal_finish(z, build_call(&z->at, function, callee, arguments, count));
}

void legal_reshape_guard(Legalizer *z, Value v)
{
    Func *f = z->f;
    uint32_t count = operand_count(f, v) - 1;
    Value *snapshot = new_values(z, count);
    for (uint32_t i = 0; i < count; i++)
        snapshot[i] = operand(f, v, i + 1);
    Block home = value_block(f, v), passed = block_split(f, inst_at(f, v)->next);
    Block failed = block_new(f);
    z->at = builder_at_end(f, failed);
    legal_emit_final(z, (FoldOperation){OP_DEOPTIMIZE, .aux = inst_at(f, v)->aux}, snapshot, count);
    z->at = builder_at_end(f, home);
    build_branch(&z->at, operand(f, v, 0), passed, failed);
    inst_delete(f, v);
}

/* Each scalar in `x` gives one word, or one for each 64 bits of it. */
static void collect_words(Legalizer *z, Value x, IdList *words)
{
    Type t = type_of(z, x);
    if (type_is_vector(z->m, t)) {
        for (uint32_t lane = 0; lane < type_lanes(z->m, t); lane++)
            collect_words(z, legal_lane(z, x, lane), words);
    } else if (type_is_aggregate(z->m, t)) {
        for (uint32_t i = 0; i < legal_piece_count(z->m, t); i++)
            collect_words(z, legal_piece(z, x, i), words);
    } else if (t == TYPE_PTR || t == TYPE_DOUBLE) {
        ARENA_PUSH(&z->arena, words, x);
    } else {
        Value bits = cast(z, OP_BITCAST, type_int(scalar_bits(t)), x);
        Type whole = type_int((uint32_t)align_up(scalar_bits(t), WORD_BITS));
        collect_parts(z, cast(z, OP_ZEXT, whole, bits), words);
    }
}

static Value snapshot_buffer(Legalizer *z, uint32_t words)
{
    Func *f = z->f;
    if (z->snapshot == NO_VALUE) {
        Builder entry = legal_entry(z);
        z->snapshot = build_alloca(&entry, TYPE_I64, sizeof(uint64_t));
    }
    if (words > const_unsigned(f, operand(f, z->snapshot, 0)))
        operand_set(f, z->snapshot, 0, const_int(f, TYPE_I64, words));
    return z->snapshot;
}

/* The answer's low bits, zero-extended if need be. Only a scalar result can hold one. */
static Value answer_as(Legalizer *z, Type t, Value answer)
{
    if (t == TYPE_VOID)
        return NO_VALUE;
    if (!type_is_scalar(t))
        return const_zero(z->f, t);
    Value bits = resize(z, type_int(scalar_bits(t)), answer, false);
    return cast(z, t == TYPE_PTR ? OP_INTTOPTR : OP_BITCAST, t, bits);
}

void legal_lower_deoptimize(Legalizer *z, Value v)
{
    Func *f = z->f;
    IdList words = {0};
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        collect_words(z, operand(f, v, i), &words);
    Value buffer = snapshot_buffer(z, words.count);
    for (uint32_t i = 0; i < words.count; i++) {
        Value slot = build_gep(&z->at, 0, TYPE_I64, buffer, const_int(f, TYPE_I64, i));
        build_store(&z->at, slot, words.items[i], sizeof(uint64_t));
    }
    Value arguments[] = {NO_VALUE, buffer, const_int(f, TYPE_I32, words.count)};
    arguments[0] = const_int(f, TYPE_I32, inst_at(f, v)->aux);
    Value answer =
        legal_call_library(z, SIDE_EXIT_SYMBOL, TYPE_I64, arguments, COUNT_OF(arguments));
    inst_at(f, answer)->attrs = attrs_intern(z->m, &(AttrList){.function.bits = ATTR_COLD});
    legal_finish(z, build_ret(&z->at, answer_as(z, func_result_type(f), answer)));
}
