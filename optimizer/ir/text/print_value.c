/* Types, literals and operands. */
#include "optimizer/ir/constant.h"
#include "optimizer/ir/text/literal_bits.h"
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { FIRST_DIALECT_WITH_SPLAT = 19 };

static void put_type_list(Printer *p, const TypeInfo *info)
{
    for (uint32_t i = 0; i < info->count; i++) {
        put(p, i ? ", " : "");
        put_type(p, info->members[i]);
    }
}

void put_members_open(Printer *p, Type t)
{
    const TypeInfo *info = type_info(p->module, t);
    put(p, info->kind == KIND_ARRAY    ? "["
           : info->kind == KIND_VECTOR ? "<"
           : info->packed              ? "<{ "
                                       : "{ ");
}

void put_members_close(Printer *p, Type t)
{
    const TypeInfo *info = type_info(p->module, t);
    put(p, info->kind == KIND_ARRAY    ? "]"
           : info->kind == KIND_VECTOR ? ">"
           : info->packed              ? " }>"
                                       : " }");
}

void put_struct_body(Printer *p, Type t)
{
    put_members_open(p, t);
    put_type_list(p, type_info(p->module, t));
    put_members_close(p, t);
}

/* A number stays a number, because verbatim text may use it. */
static void put_type_name(Printer *p, Type t, const char *name)
{
    if (p->type_is_used)
        p->type_is_used[t - TYPE_FIRST_DERIVED] = true;
    put(p, "%");
    if (name[strspn(name, "0123456789")] || (name[0] == '0' && name[1]))
        put_name(p, name);
    else
        put(p, name);
}

static void put_derived_type(Printer *p, Type t)
{
    const TypeInfo *info = type_info(p->module, t);
    switch (info->kind) {
    case KIND_FOREIGN:
        if (info->name[0] == '%')
            put_type_name(p, t, info->name + 1);
        else
            put(p, info->name);
        break;
    case KIND_STRUCT:
        if (info->name)
            put_type_name(p, t, info->name);
        else
            put_struct_body(p, t);
        break;
    case KIND_FUNCTION: put_signature(p, t, 0); break;
    default:
        put_members_open(p, t);
        put_number(p, info->count);
        put(p, " x ");
        put_type(p, info->element);
        put_members_close(p, t);
    }
}

void put_type(Printer *p, Type t)
{
    if (type_is_int(t)) {
        put(p, "i");
        put_number(p, t);
    } else if (t >= TYPE_FIRST_DERIVED) {
        put_derived_type(p, t);
    } else if (type_address_space(t)) {
        text_format(p->out, "ptr addrspace(%u)", type_address_space(t));
    } else {
        put(p, t == TYPE_PTR    ? (p->typed ? "i8*" : "ptr")
               : t == TYPE_VOID ? "void"
                                : float_format(t)->text);
    }
}

static uint32_t divide_by_ten(WideInt *n)
{
    uint64_t remainder = 0;
    for (size_t i = COUNT_OF(n->words); i-- > 0;) {
        uint64_t high = remainder << 32 | n->words[i] >> 32;
        uint64_t low = high % 10 << 32 | (n->words[i] & UINT32_MAX);
        n->words[i] = high / 10 << 32 | low / 10;
        remainder = low % 10;
    }
    return (uint32_t)remainder;
}

static void put_magnitude(Printer *p, WideInt n)
{
    if (wide_is_clear_from(&n, 1)) {
        put_number(p, n.words[0]);
        return;
    }
    uint32_t last_digit = divide_by_ten(&n);
    put_magnitude(p, n);
    put_number(p, last_digit);
}

/* In decimal when six places give the value back, as LLVM does. */
static void print_double(Text *out, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    char decimal[sizeof "-1.000000e+308"];
    if (isfinite(value) && snprintf(decimal, sizeof decimal, "%e", value) > 0 &&
        strchr(decimal, '.') && strtod(decimal, NULL) == value)
        text_add(out, decimal);
    else
        text_format(out, "0x%016" PRIX64, bits);
}

void print_scalar(Text *out, Type t, WideInt bits)
{
    uint64_t low = bits.words[0];
    if (t == TYPE_FP128) {
        text_format(out, "%s%016" PRIX64 "%016" PRIX64, float_format(t)->hex_prefix, low,
                    bits.words[1]);
    } else if (t == TYPE_X86_FP80) {
        text_format(out, "%s%04" PRIX64 "%016" PRIX64, float_format(t)->hex_prefix, bits.words[1],
                    low);
    } else if (type_is_float(t) && float_format(t)->hex_prefix) {
        text_format(out, "%s%04" PRIX64, float_format(t)->hex_prefix, low);
    } else if (type_is_float(t)) {
        print_double(out,
                     (uint64_t)format_convert(float_format(TYPE_DOUBLE), float_format(t), low));
    } else if (type_is_pointer(t) && low) {
        text_format(out, "inttoptr (i64 %" PRId64 " to ", (int64_t)low);
        put_type(&(Printer){.out = out}, t);
        text_add(out, ")");
    } else if (type_is_pointer(t) || t == TYPE_I1) {
        text_add(out, type_is_pointer(t) ? "null" : low & 1 ? "true" : "false");
    } else {
        bool negative = bits.words[(t - 1) / 64] >> (t - 1) % 64 & 1;
        text_add(out, negative ? "-" : "");
        put_magnitude(&(Printer){.out = out},
                      wide_truncated(negative ? wide_negated(bits) : bits, t));
    }
}

void put_literal(Printer *p, Type t, WideInt bits)
{
    if (p->typed && type_is_pointer(t) && bits.words[0])
        text_format(p->out, "inttoptr (i64 %" PRId64 " to i8*)", (int64_t)bits.words[0]);
    else
        print_scalar(p->out, t, bits);
}

static void put_aggregate(Printer *p, Value v)
{
    const Func *f = p->f;
    Value element = const_splat_element(f, v);
    if (const_is_zero(f, v)) {
        put(p, op_table[OP_ZERO].text);
    } else if (element && p->dialect >= FIRST_DIALECT_WITH_SPLAT) {
        put(p, "splat (");
        put_typed_value(p, element);
        put(p, ")");
    } else {
        put_members_open(p, value_type(f, v));
        for (uint32_t i = 0; i < operand_count(f, v); i++) {
            put(p, i ? ", " : "");
            put_typed_value(p, operand(f, v, i));
        }
        put_members_close(p, value_type(f, v));
    }
}

void put_value(Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    switch (inst->op) {
    case OP_CONST: put_literal(p, inst->type, const_words(p->f, v)); break;
    case OP_AGGREGATE: put_aggregate(p, v); break;
    case OP_SYMBOL: put_address_of(p, inst->aux); break;
    case OP_DELETED:
    case OP_UNDEF:
    case OP_POISON:
    case OP_ZERO: put(p, op_table[inst->op].text); break;
    default: put(p, "%"); put_local_name(p, p->value_names[v]);
    }
}

void put_typed_value(Printer *p, Value v)
{
    put_type(p, value_type(p->f, v));
    put(p, " ");
    put_value(p, v);
}
