/* Operations that LLVM writes as calls, with the mangled names and the constant arguments that
 * each version expects. */
#include "optimizer/ir/bundle.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/masked.h"
#include "optimizer/ir/simd.h"
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>
#include <string.h>

enum {
    SINCE_INLINE_MEMSET = 15,
    SINCE_MANGLED_STACKSAVE = 18,
    SINCE_MANGLED_VA_START = 19,
    SINCE_UNSIZED_LIFETIME = 22
};
enum { SINCE_MANGLED_TYPEID = 19 };

static void put_mangled(Printer *p, Type t)
{
    if (type_is_float(t)) {
        put(p, float_format(t)->mangled);
        return;
    }
    if (type_is_int(t)) {
        text_format(p->out, "i%u", t);
        return;
    }
    if (type_is_pointer(t)) {
        text_format(p->out, "p%u%s", type_address_space(t), p->typed ? "i8" : "");
        return;
    }
    if (t == TYPE_VOID) {
        put(p, "isVoid");
        return;
    }
    const TypeInfo *info = type_info(p->module, t);
    if (info->kind != KIND_STRUCT) {
        text_format(p->out, "%c%" PRIu64, info->kind == KIND_VECTOR ? 'v' : 'a', info->count);
        put_mangled(p, info->element);
        return;
    }
    put(p, "sl_");
    for (uint32_t i = 0; i < info->count; i++)
        put_mangled(p, info->members[i]);
    put(p, "s");
}

static void put_suffix(Printer *p, Type t)
{
    put(p, ".");
    put_mangled(p, t);
}

static void put_operand_suffixes(Printer *p, Value v, uint32_t first, uint32_t step)
{
    for (uint32_t i = first; i < operand_count(p->f, v); i += step)
        put_suffix(p, value_type(p->f, operand(p->f, v, i)));
}

static bool is_lifetime_marker(Op op)
{
    return op == OP_LIFETIME_START || op == OP_LIFETIME_END;
}

static Type result_in_text(const Printer *p, Value v)
{
    return value_op(p->f, v) == OP_DEOPTIMIZE ? func_result_type(p->f) : value_type(p->f, v);
}

/* NEON names the result, and the operand too where that does not follow from it. */
static void put_simd_suffixes(Printer *p, Value v)
{
    const SimdIntrinsic *simd = inst_simd(p->f, v);
    if (simd->architecture != ARCH_AARCH64)
        return;
    put_suffix(p, value_type(p->f, v));
    if (strchr("PIew", simd->signature[0]))
        put_suffix(p, value_type(p->f, operand(p->f, v, 0)));
}

static void put_suffixes(Printer *p, Value v)
{
    enum { FIRST_ONLY = 3 }; /* a step past the last operand */
    Op op = value_op(p->f, v);
    switch (op_shape(op)) {
    case SHAPE_ASSUME:
    case SHAPE_TRAP:
    case SHAPE_GUARD: break;
    case SHAPE_TYPEID:
        if (p->dialect >= SINCE_MANGLED_TYPEID)
            put_suffix(p, TYPE_PTR);
        break;
    case SHAPE_DEOPTIMIZE: put_suffix(p, result_in_text(p, v)); break;
    case SHAPE_MASKED:
        put_suffix(p, value_type(p->f, operand(p->f, v, MASKED_DATA)));
        if (!masked_is_packed(op))
            put_suffix(p, value_type(p->f, operand(p->f, v, MASKED_ADDRESS)));
        break;
    case SHAPE_PERMUTE:
        put_suffix(p, value_type(p->f, v));
        if (op != OP_VECTOR_REVERSE)
            put_suffix(p, value_type(p->f, operand(p->f, v, op == OP_VECTOR_INSERT)));
        break;
    case SHAPE_MARKER:
        if (op != OP_SIDE_EFFECT)
            put_operand_suffixes(p, v, operand_count(p->f, v) - 1, 1);
        break;
    case SHAPE_SIMD: put_simd_suffixes(p, v); break;
    case SHAPE_FRAME:
        if (op == OP_FRAME_ADDRESS)
            put_suffix(p, value_type(p->f, v));
        break;
    case SHAPE_CAST:
    case SHAPE_THREE_WAY:
        put_suffix(p, value_type(p->f, v));
        put_operand_suffixes(p, v, 0, FIRST_ONLY);
        break;
    case SHAPE_QUERY:
    case SHAPE_PREFETCH:
        if (op == OP_OBJECT_SIZE)
            put_suffix(p, value_type(p->f, v));
        put_suffix(p, value_type(p->f, operand(p->f, v, 0)));
        break;
    case SHAPE_FLOAT_SPLIT:
        put_operand_suffixes(p, v, 0, FIRST_ONLY);
        if (op == OP_FREXP)
            put_suffix(p, type_member(p->module, value_type(p->f, v), 1));
        break;
    case SHAPE_FLOAT_SCALE:
    case SHAPE_PTRMASK:
    case SHAPE_MEMORY_COPY: put_operand_suffixes(p, v, 0, 1); break;
    case SHAPE_MEMORY_SET: put_operand_suffixes(p, v, 0, 2); break;
    case SHAPE_FLOAT_FOLD:
    case SHAPE_LOAD_RELATIVE: put_operand_suffixes(p, v, 1, 1); break;
    case SHAPE_STACKSAVE:
    case SHAPE_ON_POINTER:
    case SHAPE_ON_TWO_POINTERS: {
        bool on_stack = op == OP_STACKSAVE || op == OP_STACKRESTORE;
        if (is_lifetime_marker(op) ||
            p->dialect >= (on_stack ? SINCE_MANGLED_STACKSAVE : SINCE_MANGLED_VA_START))
            put_suffix(p, value_type(p->f, op == OP_STACKSAVE ? v : operand(p->f, v, 0)));
        break;
    }
    default: put_operand_suffixes(p, v, 0, FIRST_ONLY);
    }
}

/* One intrinsic call, with the arguments that are not operands. */
typedef struct IntrinsicCall {
    const char *name;
    const Symbol *declared; /* by text that is kept verbatim */
    bool sized_marker;
    uint32_t operand_count;
    Type trailing_type;
    uint64_t trailing;
    bool variadic;
} IntrinsicCall;

bool declares_intrinsic(const Symbol *symbol)
{
    return symbol->verbatim && symbol->kind == SYMBOL_FUNCTION && !symbol->verbatim_defines &&
           strncmp(symbol->name, "llvm.", strlen("llvm.")) == 0;
}

static IntrinsicCall describe(Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    size_t start = p->out->length;
    put(p, inst->op == OP_SIMD ? inst_simd(p->f, v)->name : op_table[inst->op].text);
    if ((inst->flags & FLAG_INLINE) && (inst->op == OP_MEMCPY || p->dialect >= SINCE_INLINE_MEMSET))
        put(p, ".inline");
    put_suffixes(p, v);
    IntrinsicCall call = {
        .name = arena_string(&p->func_arena, p->out->bytes + start, p->out->length - start),
        .operand_count = inst->operand_count};
    text_truncate(p->out, start);

    SymbolId id = module_find(p->module, call.name);
    call.declared =
        id && module_symbol(p->module, id)->verbatim ? module_symbol(p->module, id) : NULL;
    if (is_lifetime_marker(inst->op))
        call.sized_marker = call.declared ? strstr(call.declared->verbatim, "(i64") != NULL
                                          : p->dialect < SINCE_UNSIZED_LIFETIME;
    Flags switched = op_table[inst->op].flags & (FLAG_EDGE_POISON | FLAG_VOLATILE);
    call.variadic = inst->op == OP_GUARD || inst->op == OP_DEOPTIMIZE;
    if (call.variadic)
        call.operand_count = inst->op == OP_GUARD;
    if (switched) {
        call.trailing_type = TYPE_I1;
        call.trailing = (inst->flags & switched) != 0;
    } else if (inst->op == OP_IS_FPCLASS || (call.variadic && inst->aux)) {
        call.trailing_type = TYPE_I32;
        call.trailing = inst->aux;
    }
    return call;
}

/* The types alone, or the arguments. */
static void put_masked_list(Printer *p, Value v, bool with_values)
{
    enum { SINCE_ALIGN_ATTRIBUTE = 22 };
    Op op = value_op(p->f, v);
    bool align_is_argument = p->dialect < SINCE_ALIGN_ATTRIBUTE && !masked_is_packed(op);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t index = masked_stores(op) ? (i + MASKED_DATA) % 3 : i;
        Value x = operand(p->f, v, index);
        put(p, i ? ", " : "(");
        put_type(p, value_type(p->f, x));
        if (with_values) {
            Attrs attrs = *attrs_parameter(attrs_get(p->module, inst_at(p->f, v)->attrs), index);
            attrs.align =
                index == MASKED_ADDRESS && !align_is_argument ? inst_align(p->f, v) : attrs.align;
            put_value_attrs(p, &attrs, value_type(p->f, x));
            put(p, " ");
            put_value(p, x);
        }
        if (index == MASKED_ADDRESS && align_is_argument)
            text_format(p->out, with_values ? ", i32 %" PRIu64 : ", i32", inst_align(p->f, v));
    }
    put(p, ")");
}

static void put_parameter_types(Printer *p, Value v, const IntrinsicCall *call)
{
    if (op_shape(value_op(p->f, v)) == SHAPE_MASKED) {
        put_masked_list(p, v, false);
        return;
    }
    put(p, call->sized_marker ? "(i64, " : "(");
    for (uint32_t i = 0; i < call->operand_count; i++) {
        put(p, i ? ", " : "");
        put_type(p, value_type(p->f, operand(p->f, v, i)));
    }
    if (call->variadic || call->trailing_type)
        put(p, call->operand_count ? ", " : "");
    if (call->variadic)
        put(p, "...");
    else if (call->trailing_type)
        put_type(p, call->trailing_type);
    put(p, ")");
}

static void declare(Printer *p, Value v, const IntrinsicCall *call)
{
    size_t start = p->out->length;
    if (call->declared) {
        put(p, call->declared->verbatim);
    } else {
        put(p, "declare ");
        put_type(p, result_in_text(p, v));
        text_format(p->out, " @%s", call->name);
        put_parameter_types(p, v, call);
    }
    printer_collect(p, &p->intrinsics, start);
}

static void put_marker_size(Printer *p, Value v)
{
    Value object = operand(p->f, v, 0);
    uint64_t size;
    bool known = value_op(p->f, object) == OP_ALLOCA && alloca_size(p->f, object, &size);
    text_format(p->out, "i64 %" PRId64 ", ", known ? (int64_t)size : -1);
}

static void put_arguments(Printer *p, Value v, const IntrinsicCall *call)
{
    if (op_shape(value_op(p->f, v)) == SHAPE_MASKED) {
        put_masked_list(p, v, true);
        return;
    }
    put(p, "(");
    if (call->sized_marker)
        put_marker_size(p, v);
    for (uint32_t i = 0; i < call->operand_count; i++) {
        put(p, i ? ", " : "");
        put_argument(p, v, i, i);
    }
    if (call->trailing_type) {
        text_format(p->out, "%si%u ", call->operand_count ? ", " : "", call->trailing_type);
        print_scalar(p->out, call->trailing_type, (WideInt){{call->trailing}});
    }
    put(p, ")");
}

static void put_bundle(Printer *p, const char *tag, Value v, uint32_t first)
{
    text_format(p->out, " [ \"%s\"(", tag);
    for (uint32_t i = first; i < operand_count(p->f, v); i++) {
        put(p, i > first ? ", " : "");
        put_typed_value(p, operand(p->f, v, i));
    }
    put(p, ") ]");
}

static void put_call(Printer *p, Value v)
{
    IntrinsicCall call = describe(p, v);
    if (!call.declared || declares_intrinsic(call.declared))
        declare(p, v, &call);
    Type result = result_in_text(p, v);
    put(p, "call");
    put_flags(p, v);
    put_value_attrs(p, &attrs_get(p->module, inst_at(p->f, v)->attrs)->result, result);
    put(p, " ");
    put_type(p, result);
    if (call.variadic) {
        put(p, " ");
        put_parameter_types(p, v, &call);
    }
    text_format(p->out, " @%s", call.name);
    put_arguments(p, v, &call);
    if (call.variadic)
        put_bundle(p, "deopt", v, call.operand_count);
}

/* Up to the first argument of an intrinsic that takes one, and has no operand for it. */
static void put_annotation(Printer *p, Op op, const char *parameter)
{
    const Symbol *kept = module_symbol(p->module, module_find(p->module, op_table[op].text));
    size_t start = p->out->length;
    if (!kept->verbatim) {
        text_format(p->out, "declare void @%s(%s)", op_table[op].text, parameter);
        printer_collect(p, &p->intrinsics, start);
    }
    text_format(p->out, "call void @%s(%s ", op_table[op].text, parameter);
}

void put_intrinsic_call(Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    if (inst->op == OP_ASSUME_BUNDLE) {
        put_annotation(p, inst->op, "i1");
        put(p, "true)");
        put_bundle(p, bundle_text(inst->aux), v, 0);
        return;
    }
    if (inst->op == OP_SCOPE_DECL) {
        put_annotation(p, inst->op, "metadata");
        put_metadata_node(p, attrs_node(attrs_get(p->module, inst->attrs), METADATA_ALIAS_SCOPE));
        put(p, ")");
        return;
    }
    if (value_op(p->f, v) != OP_DEOPTIMIZE) {
        put_call(p, v);
        return;
    }
    Type result = func_result_type(p->f);
    if (result != TYPE_VOID) {
        put_value(p, v);
        put(p, " = ");
    }
    put_call(p, v);
    put(p, "\n  ret ");
    put_type(p, result);
    if (result != TYPE_VOID) {
        put(p, " ");
        put_value(p, v);
    }
}
