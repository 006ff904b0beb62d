/* Calls. A call to an intrinsic becomes the operation of that name, or nothing if it is a hint. */
#include "optimizer/ir/bundle.h"
#include "optimizer/ir/masked.h"
#include "optimizer/ir/simd.h"
#include "optimizer/ir/text/reader.h"

#include <ctype.h>

/* The callee and arguments are on the Reader's stack from `base`, followed by any snapshot. */
typedef struct CallSite {
    Position position;
    Token callee;
    Type type; /* of the function, or of the result alone */
    Flags flags;
    AttrList attrs;
    uint32_t base;
    uint32_t argument_count;
    bool has_bundles;
} CallSite;

static bool starts_with(const char *name, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && !memcmp(name, prefix, strlen(prefix));
}

static bool is_type_suffix(const char *part, size_t length)
{
    size_t letters = 0;
    while (letters < length && islower((unsigned char)part[letters]))
        letters++;
    if (letters < length && isdigit((unsigned char)part[letters]))
        return letters == 1 || starts_with(part, length, "nxv") ||
               starts_with(part, length, "bf") || starts_with(part, length, "ppcf");
    return starts_with(part, length, "sl_") || starts_with(part, length, "s_") ||
           starts_with(part, length, "isVoid");
}

/* The length of "llvm.sadd.sat" in "llvm.sadd.sat.v4i32". */
static uint32_t stem_length(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (name[i] == '.' && is_type_suffix(name + i + 1, length - i - 1))
            return (uint32_t)i;
    return (uint32_t)length;
}

static Token stem_of(const char *name, size_t length)
{
    return (Token){.text = name, .length = stem_length(name, length)};
}

bool is_dropped_intrinsic(const char *name, size_t length)
{
    Token stem = stem_of(name, length);
    return starts_with(name, length, "llvm.dbg.") || token_is(&stem, "llvm.donothing") ||
           token_is(&stem, "llvm.prefetch") || token_is(&stem, "llvm.fake.use") ||
           token_is(&stem, "llvm.experimental.noalias.scope.decl");
}

static Op intrinsic_op(const Reader *r, const Token *stem)
{
    Op op = words_find(&r->words, stem->text, stem->length)->op;
    if (op)
        return op;
    if (token_is(stem, "llvm.memcpy.inline"))
        return OP_MEMCPY;
    if (token_is(stem, "llvm.memset.inline"))
        return OP_MEMSET;
    if (token_is(stem, "llvm.experimental.vector.insert"))
        return OP_VECTOR_INSERT;
    if (token_is(stem, "llvm.experimental.vector.extract"))
        return OP_VECTOR_EXTRACT;
    if (token_is(stem, "llvm.experimental.vector.reverse"))
        return OP_VECTOR_REVERSE;
    if (token_is(stem, "llvm.ubsantrap"))
        return OP_TRAP;
    return token_is(stem, "llvm.expect.with.probability") ? OP_EXPECT : OP_DELETED;
}

bool is_known_intrinsic(const Reader *r, const char *name, size_t length)
{
    if (!starts_with(name, length, "llvm."))
        return false;
    Token stem = stem_of(name, length), whole = {.text = name, .length = (uint32_t)length};
    return intrinsic_op(r, &stem) || simd_named(name, length) || is_expanded_intrinsic(&whole) ||
           is_dropped_intrinsic(name, length);
}

static Intrinsic classify_intrinsic(Reader *r, const Token *name)
{
    uint64_t hash = hash_bytes(name->text, name->length);
    IDMAP_EACH (number, &r->intrinsic_index, hash) {
        const Intrinsic *known = &r->intrinsics.items[number - 1];
        if (known->length == name->length && !memcmp(known->name, name->text, name->length))
            return *known;
    }
    Token stem = stem_of(name->text, name->length);
    bool dropped = is_dropped_intrinsic(name->text, name->length) &&
                   !(r->purpose == READ_TO_COMPILE && intrinsic_op(r, &stem) == OP_PREFETCH);
    ARENA_PUSH(&r->arena, &r->intrinsics,
               (Intrinsic){name->text, name->length, stem.length, intrinsic_op(r, &stem),
                           is_known_intrinsic(r, name->text, name->length), dropped});
    idmap_add(&r->intrinsic_index, hash, r->intrinsics.count);
    return VEC_LAST(&r->intrinsics);
}

static void read_arguments(Reader *r, CallSite *call)
{
    r->parameter_attrs.count = 0;
    expect(r, '(');
    for (bool more = r->token.kind != ')'; more; more = accept(r, ',')) {
        if (r->token.kind == TOKEN_ELLIPSIS)
            read_refuse(r, "a musttail call that passes variadic arguments on");
        Type t = read_value_type(r);
        Attrs attrs = {0};
        read_parameter_attrs(r, &attrs);
        VEC_PUSH(&r->parameter_attrs, attrs);
        VEC_PUSH(&r->stack, read_value(r, t));
    }
    expect(r, ')');
    call->argument_count = call->attrs.parameter_count = r->parameter_attrs.count;
    call->attrs.parameters = r->parameter_attrs.items;
}

static void push_bundle_operands(Reader *r)
{
    lex(r);
    for (bool more = r->token.kind != ')'; more; more = accept(r, ','))
        VEC_PUSH(&r->stack, read_typed_value(r));
    expect(r, ')');
}

/* Each becomes an instruction of its own. Without one the program is only more defined. */
static void read_assume_bundle(Reader *r, const Token *tag)
{
    if (r->purpose == READ_TO_COMPILE || token_is(tag, "ignore")) {
        lex_skip_brackets(r);
        return;
    }
    uint32_t base = r->stack.count;
    push_bundle_operands(r);
    Value v = build(&r->body.at, OP_ASSUME_BUNDLE, TYPE_VOID, r->stack.items + base,
                    r->stack.count - base);
    r->stack.count = base;
    inst_at(r->body.f, v)->aux = bundle_named(tag->text, tag->length);
    r->module->has_attachments = true;
    if (bundle_is_valid(r->body.f, v))
        return;
    inst_delete(r->body.f, v);
    note_unmodelled(r, arena_format(&r->body_arena, "the bundle \"%.*s\" on llvm.assume",
                                    (int)tag->length, tag->text));
}

static void read_bundles(Reader *r, CallSite *call, Op op)
{
    if (!accept(r, '['))
        return;
    do {
        Token tag = r->token;
        if (!accept(r, TOKEN_STRING) || r->token.kind != '(')
            read_expected(r, "an operand bundle");
        call->has_bundles = true;
        if (op == OP_ASSUME)
            read_assume_bundle(r, &tag);
        else if (token_is(&tag, "deopt") && (op == OP_GUARD || op == OP_DEOPTIMIZE))
            push_bundle_operands(r);
        else
            read_refuse(r, "operand bundles (%.*s)", (int)tag.length, tag.text);
    } while (accept(r, ','));
    expect(r, ']');
}

static Type result_type(const Reader *r, const CallSite *call)
{
    bool is_whole = type_kind(r->module, call->type) == KIND_FUNCTION;
    return is_whole ? type_info(r->module, call->type)->element : call->type;
}

static Value argument(Reader *r, const CallSite *call, uint32_t index)
{
    if (index >= call->argument_count)
        read_fail(r, call->position, "this intrinsic needs more arguments");
    return r->stack.items[call->base + 1 + index];
}

static uint64_t constant_argument(Reader *r, const CallSite *call, uint32_t index)
{
    Value v = argument(r, call, index);
    if (!value_is_word_const(r->body.f, v))
        read_fail(r, call->position, "argument %u of this intrinsic must be a constant", index + 1);
    return const_unsigned(r->body.f, v);
}

static Value finish_call(Reader *r, CallSite *call)
{
    Func *f = r->body.f;
    const Value *operands = r->stack.items + call->base;
    if (type_kind(r->module, call->type) != KIND_FUNCTION) {
        Type *parameters = ARENA_ARRAY(&r->body_arena, Type, call->argument_count);
        for (uint32_t i = 0; i < call->argument_count; i++)
            parameters[i] = value_type(f, operands[i + 1]);
        call->type = type_function(r->module, call->type, parameters, call->argument_count, false);
    }
    Value v = build_call(&r->body.at, call->type, operands[0], operands + 1, call->argument_count);
    inst_at(f, v)->flags = call->flags;
    inst_at(f, v)->attrs = attrs_intern(r->module, &call->attrs);
    return v;
}

/* The arguments of a guard after its condition, and of deoptimize, are the exit's number alone. */
static Value finish_exit(Reader *r, const CallSite *call, Op op)
{
    Func *f = r->body.f;
    uint32_t fixed = op == OP_GUARD;
    Value number =
        call->argument_count > fixed ? argument(r, call, fixed) : const_zero(f, TYPE_I32);
    if (call->argument_count > fixed + 1 || !value_is_word_const(f, number) ||
        value_type(f, number) != TYPE_I32)
        read_refuse(r, "arguments to %s other than an i32 constant", op_table[op].text);
    if (op == OP_DEOPTIMIZE && result_type(r, call) != func_result_type(f))
        read_fail(r, call->position, "deoptimize must have the function's result type");
    Value v = build(&r->body.at, op, TYPE_VOID, NULL, 0);
    inst_at(f, v)->aux = (uint32_t)const_unsigned(f, number);
    if (op == OP_GUARD)
        operand_append(f, v, argument(r, call, 0));
    for (uint32_t i = call->base + 1 + call->argument_count; i < r->stack.count; i++)
        operand_append(f, v, r->stack.items[i]);
    return v;
}

static Value finish_lifetime_marker(Reader *r, const CallSite *call, Op op)
{
    Value object = argument(r, call, call->argument_count == 2);
    if (!type_is_pointer(value_type(r->body.f, object)))
        read_fail(r, call->position, "a lifetime marker needs a pointer");
    Value v = build(&r->body.at, op, TYPE_VOID, &object, 1);
    ARENA_PUSH(&r->body_arena, &r->body.lifetime_markers, v);
    return v;
}

/* LLVM still reads two old forms: ctlz and cttz without their flag, and memcpy, memmove and memset
 * with an alignment ahead of theirs. */
static void upgrade_arguments(Reader *r, CallSite *call, Op op)
{
    if ((op == OP_CTLZ || op == OP_CTTZ) && call->argument_count == 1) {
        VEC_PUSH(&r->stack, const_zero(r->body.f, TYPE_I1));
        call->argument_count++;
    }
    if ((op_shape(op) == SHAPE_MEMORY_COPY || op == OP_MEMSET) && call->argument_count == 5) {
        uint64_t align = constant_argument(r, call, 3);
        for (uint32_t i = 0; i <= (op != OP_MEMSET) && is_power_of_two(align); i++)
            r->parameter_attrs.items[i].align = align;
        r->stack.items[call->base + 4] = argument(r, call, 4);
        call->argument_count--;
    }
}

/* A trailing constant argument becomes a flag or `aux`, and is no operand. */
static Value finish_operation(Reader *r, CallSite *call, Op op)
{
    upgrade_arguments(r, call, op);
    if (op == OP_POWI && !type_is_scalar(value_type(r->body.f, argument(r, call, 1))))
        read_refuse(r, "llvm.powi with a vector of exponents");
    Flags flags = call->flags & op_table[op].flags;
    uint32_t count = call->argument_count;
    uint32_t aux = 0;
    Flags switched = op_table[op].flags & (FLAG_EDGE_POISON | FLAG_VOLATILE);
    if (switched && constant_argument(r, call, --count))
        flags |= switched;
    if (op == OP_IS_FPCLASS)
        aux = constant_argument(r, call, --count) & CLASS_ALL;
    if (op == OP_EXPECT || op == OP_TRAP)
        count = MIN(count, op == OP_EXPECT ? 2 : 0);

    Value v = build(&r->body.at, op, result_type(r, call), r->stack.items + call->base + 1, count);
    AttrList attrs = {.result = call->attrs.result,
                      .parameter_count = count,
                      .parameters = call->attrs.parameters};
    Inst *inst = inst_at(r->body.f, v);
    inst->flags = flags;
    inst->aux = aux;
    inst->attrs = attrs_intern(r->module, &attrs);
    return v;
}

/* An older form gets the answer "I do not know", which is always allowed. */
static Value finish_query(Reader *r, CallSite *call, Op op)
{
    Type t = result_type(r, call);
    if (!type_is_int(t))
        read_fail(r, call->position, "this intrinsic returns an integer");
    bool is_modern = op == OP_IS_CONSTANT || call->argument_count == 4;
    if (is_modern && type_is_word(t)) {
        r->module->has_queries = true;
        return finish_operation(r, call, op);
    }
    bool wants_maximum = op == OP_OBJECT_SIZE && !constant_argument(r, call, 1);
    note_unmodelled(r, op_table[op].text);
    return const_int(r->body.f, t, wants_maximum ? -1 : 0);
}

/* Beside bundles the condition is `true`, and needs no instruction. */
static Value finish_assume(Reader *r, CallSite *call)
{
    bool is_true = argument(r, call, 0) == const_bits(r->body.f, TYPE_I1, 1);
    return call->has_bundles && is_true ? NO_VALUE : finish_operation(r, call, OP_ASSUME);
}

static Value read_scope_declaration(Reader *r)
{
    Value v = build(&r->body.at, OP_SCOPE_DECL, TYPE_VOID, NULL, 0);
    expect(r, '(');
    expect_keyword(r, KEYWORD_METADATA, "'metadata'");
    read_node_argument(r, METADATA_ALIAS_SCOPE, v);
    expect(r, ')');
    read_function_attrs(r, &(Attrs){0}, &(uint64_t){0});
    return v;
}

/* A store's data come first. Before LLVM 22 the alignment is the argument after the address. */
static Value finish_masked(Reader *r, CallSite *call, Op op)
{
    Func *f = r->body.f;
    uint32_t address = masked_stores(op), mask = address + 1 + (call->argument_count > 3);
    const uint32_t order[] = {address, mask, masked_stores(op) ? 0 : mask + 1};
    Value operands[3];
    Attrs parameters[3];
    for (uint32_t i = 0; i < 3; i++) {
        operands[i] = argument(r, call, order[i]);
        parameters[i] = call->attrs.parameters[order[i]];
    }
    Value v = build(&r->body.at, op, result_type(r, call), operands, 3);
    Type lane = masked_lane_type(f, v);
    uint64_t align = MAX(parameters[MASKED_ADDRESS].align, 1);
    if (call->argument_count > 3)
        align = MAX(align, constant_argument(r, call, address + 1)
                               ? constant_argument(r, call, address + 1)
                               : type_align(r->module, lane));
    if (call->argument_count > 4 || !is_power_of_two(align) || floor_log2(align) > MAX_ALIGN_LOG2)
        read_fail(r, call->position, "invalid arguments for %s", op_table[op].text);
    if (type_is_scalar(lane) && scalar_bits(lane) % 8)
        read_refuse(r, "%s on lanes that are not whole bytes", op_table[op].text);
    parameters[MASKED_ADDRESS].align = 0;
    inst_at(f, v)->align_log2 = (uint8_t)floor_log2(align);
    inst_at(f, v)->attrs = attrs_intern(
        r->module,
        &(AttrList){.result = call->attrs.result, .parameter_count = 3, .parameters = parameters});
    return v;
}

/* NEON's names stand for more types than are supported. */
static Value finish_target_intrinsic(Reader *r, CallSite *call, const SimdIntrinsic *simd)
{
    Value v = simd ? finish_operation(r, call, OP_SIMD)
                   : expand_intrinsic(r, &call->callee, result_type(r, call),
                                      r->stack.items + call->base + 1, call->argument_count);
    if (simd)
        inst_at(r->body.f, v)->aux = (uint32_t)(simd - simd_intrinsics);
    if (!v || (simd && !simd_is_valid(r->body.f, v)))
        read_refuse(r, "the intrinsic %.*s with these operands", (int)call->callee.length,
                    call->callee.text);
    return v;
}

static Value finish_bulk(Reader *r, CallSite *call, Op op)
{
    bool is_tail = call->flags & FLAG_TAIL;
    Value v = finish_operation(r, call, op);
    if (is_tail && r->purpose == READ_TO_CHECK)
        ARENA_PUSH(&r->body_arena, &r->body.tail_operations, v);
    return v;
}

static Value finish_intrinsic(Reader *r, CallSite *call, Intrinsic intrinsic)
{
    Token stem = {.text = intrinsic.name, .length = intrinsic.stem_length};
    Op op = intrinsic.op;
    const SimdIntrinsic *simd = op ? NULL : simd_named(intrinsic.name, intrinsic.length);
    if (simd || (!op && is_expanded_intrinsic(&call->callee)))
        return finish_target_intrinsic(r, call, simd);
    if (op_shape(op) == SHAPE_MASKED)
        return finish_masked(r, call, op);
    switch (op) {
    case OP_OBJECT_SIZE:
    case OP_IS_CONSTANT: return finish_query(r, call, op);
    case OP_MEMCPY:
    case OP_MEMSET:
        call->flags |= stem.length > strlen(op_table[op].text) ? FLAG_INLINE : 0;
        return finish_bulk(r, call, op);
    case OP_MEMMOVE: return finish_bulk(r, call, op);
    case OP_TYPEID:
        if (!func_symbol(r->body.f)->personality)
            read_refuse(r, "llvm.eh.typeid.for in a function without a personality");
        return finish_operation(r, call, op);
    case OP_ASSUME: return finish_assume(r, call);
    case OP_GUARD:
    case OP_DEOPTIMIZE: return finish_exit(r, call, op);
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return finish_lifetime_marker(r, call, op);
    default: return finish_operation(r, call, op);
    }
}

Value read_call(Reader *r, Flags tail)
{
    CallSite call = {.position = r->token.start, .base = r->stack.count};
    lex(r);
    call.flags = tail | read_flags(r, OP_CALL);
    call.attrs.convention = read_convention(r);
    read_result_attrs(r, &call.attrs.result);
    if (read_address_space(r))
        read_refuse(r, "functions in another address space");
    call.type = read_type(r);
    const Token *callee = &call.callee;
    call.callee = r->token;

    bool is_intrinsic =
        callee->kind == TOKEN_GLOBAL && starts_with(callee->text, callee->length, "llvm.");
    if (result_type(r, &call) != TYPE_VOID)
        require_value_type(r, result_type(r, &call), call.position);
    Intrinsic intrinsic = is_intrinsic ? classify_intrinsic(r, callee) : (Intrinsic){0};
    if (is_intrinsic && !intrinsic.known)
        read_refuse(r, "the intrinsic %.*s", (int)callee->length, callee->text);
    if (is_intrinsic)
        lex(r);
    if (intrinsic.op == OP_SCOPE_DECL && r->purpose == READ_TO_CHECK)
        return read_scope_declaration(r);
    uint64_t ignored_align;
    if (intrinsic.dropped && r->token.kind == '(') {
        lex_skip_brackets(r);
        read_function_attrs(r, &call.attrs.function, &ignored_align);
        return NO_VALUE;
    }

    VEC_PUSH(&r->stack, is_intrinsic                 ? NO_VALUE
                        : at_keyword(r, KEYWORD_ASM) ? read_assembly(r)
                                                     : read_value(r, TYPE_PTR));
    read_arguments(r, &call);
    if (is_intrinsic && r->token.kind == TOKEN_GROUP && r->token.numbered)
        lex(r); /* an operation has its traits instead */
    read_function_attrs(r, &call.attrs.function, &ignored_align);
    read_bundles(r, &call, intrinsic.op);
    Value v = is_intrinsic ? finish_intrinsic(r, &call, intrinsic) : finish_call(r, &call);
    r->stack.count = call.base;
    return v;
}
