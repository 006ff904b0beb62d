/* Tells the other passes about the C library. Declarations get the attributes that the standard
 * implies, and a call becomes an operation where the IR has one that means the same. */
#include "optimizer/passes/library.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/libfunc.h"
#include "optimizer/passes/bytes.h"
#include "optimizer/passes/pass.h"

#include <string.h>

enum { MAX_COMPARED_BYTES = 16 };

#define BOTH_WIDTHS(name) LIB_##name, LIB_##name##f

/* The functions whose declarations get attributes. */
static const LibFunc annotated[] = {
    LIB_malloc,       LIB_calloc,         LIB_free,          LIB_strlen,       LIB_strcmp,
    LIB_strncmp,      LIB_strchr,         LIB_memchr,        LIB_strcpy,       BOTH_WIDTHS(sin),
    BOTH_WIDTHS(cos), BOTH_WIDTHS(tan),   BOTH_WIDTHS(atan), BOTH_WIDTHS(exp), BOTH_WIDTHS(log),
    BOTH_WIDTHS(pow), BOTH_WIDTHS(atan2), BOTH_WIDTHS(fmod),
};

/* Those whose calls are replaced as well. */
static const LibFunc replaced[] = {
    LIB_memcmp,
    LIB_bcmp,
    LIB_memcpy,
    LIB_memmove,
    LIB_memset,
    LIB_abs,
    LIB_labs,
    LIB_llabs,
    BOTH_WIDTHS(fabs),
    BOTH_WIDTHS(floor),
    BOTH_WIDTHS(ceil),
    BOTH_WIDTHS(trunc),
    BOTH_WIDTHS(copysign),
    BOTH_WIDTHS(sqrt),
};

/* The callee, if the call names it with its own type and does not forbid assumptions. */
static const Symbol *plain_callee(const Func *f, Value v)
{
    if (value_op(f, v) != OP_CALL || (call_attr_bits(f, v) & ATTR_NOBUILTIN))
        return NULL;
    const Symbol *callee = module_symbol(f->module, call_callee(f, v));
    return callee->type == inst_at(f, v)->aux ? callee : NULL;
}

bool library_returns_zeros(const Func *f, Value v)
{
    const Symbol *callee = plain_callee(f, v);
    return callee && strcmp(callee->name, libfunc_name(LIB_calloc)) == 0 &&
           libfunc_is_declared_by(f->module, LIB_calloc, callee);
}

static SymbolId find_declaration(const Module *m, LibFunc function)
{
    SymbolId id = module_find(m, libfunc_name(function));
    return id && libfunc_is_declared_by(m, function, module_symbol(m, id)) ? id : NO_SYMBOL;
}

static bool annotate(Module *m, SymbolId id, LibFunc function)
{
    const LibFuncInfo *info = &libfunc_table[function];
    Symbol *symbol = module_symbol(m, id);
    const AttrList *old = attrs_get(m, symbol->attrs);
    AttrList list = *old;
    Attrs parameters[MAX_LIBFUNC_PARAMETERS];
    list.parameters = parameters;
    list.parameter_count = libfunc_parameter_count(function);
    for (uint32_t i = 0; i < list.parameter_count; i++) {
        parameters[i] = *attrs_parameter(old, i);
        parameters[i].bits |= info->parameters[i] == C_REF ? ATTR_NOCAPTURE : 0;
    }
    list.result.bits |= info->result == C_NEW ? ATTR_NOALIAS : 0;
    list.function.bits |= ATTR_NOUNWIND | ATTR_WILLRETURN;
    list.function.memory_denied |= (uint8_t)~info->memory;
    AttrsId before = symbol->attrs;
    symbol->attrs = attrs_intern(m, &list);
    return symbol->attrs != before;
}

static Value build_in_place_of(Builder *at, Value call, Op op)
{
    Func *f = at->f;
    Value first = operand(f, call, 1);
    if (op == OP_COPYSIGN)
        return build_binary(at, op, 0, first, operand(f, call, 2));
    if (!op_has(op, TRAIT_WRITES))
        return build_unary(at, op, 0, first);
    Value second = operand(f, call, 2);
    if (op == OP_MEMSET)
        second = build_cast(at, OP_TRUNC, TYPE_I8, second);
    build(at, op, TYPE_VOID, (Value[]){first, second, operand(f, call, 3)}, 3);
    return first;
}

/* The library's sqrt differs from the operation only in setting errno for a negative argument,
 * so the call stays for that case alone. Marking it cold also keeps it from being split again. */
static void split_square_root(Func *f, Value call)
{
    Value x = operand(f, call, 1);
    Builder at = builder_before(f, call);
    Value root = build_unary(&at, OP_SQRT, 0, x);
    Value negative = build_compare(&at, PRED_OLT, x, const_zero(f, value_type(f, x)));
    if (!(call_argument_bits(f, call, 1) & ATTR_NOUNDEF))
        negative = build_unary(&at, OP_FREEZE, 0, negative);
    value_replace_uses(f, call, root);
    Block rest = block_split(f, inst_at(f, call)->next);
    Builder slow = builder_at_end(f, block_new(f));
    inst_move(f, call, slow.block, NO_VALUE);
    build_jump(&slow, rest);
    at.before = NO_VALUE;
    build_branch(&at, negative, slow.block, rest);
    AttrList list = *attrs_get(f->module, inst_at(f, call)->attrs);
    list.function.bits |= ATTR_COLD;
    inst_at(f, call)->attrs = attrs_intern(f->module, &list);
}

static bool is_only_tested_for_zero(const Func *f, Value v)
{
    EACH_USE (use, f, v) {
        Value user = use_user(f, use);
        if (value_op(f, user) != OP_ICMP || !predicate_is_equality(inst_at(f, user)->predicate) ||
            !const_is_zero(f, operand(f, user, 1)))
            return false;
    }
    return true;
}

static Value build_words_differ(Builder *at, Value call, uint64_t offset, uint32_t size)
{
    Value words[2];
    for (uint32_t i = 0; i < 2; i++) {
        Place place = build_place_after(at, (Place){operand(at->f, call, i + 1), 1}, offset);
        words[i] = build_load(at, type_int(size * 8), place.address, 1);
    }
    return build_compare(at, PRED_NE, words[0], words[1]);
}

/* A few bytes are compared as one word, or as two that may overlap. */
static bool replace_comparison(Func *f, Value call)
{
    Value length = operand(f, call, 3);
    if (!value_is_word_const(f, length) || const_unsigned(f, length) - 1 >= MAX_COMPARED_BYTES ||
        !is_only_tested_for_zero(f, call))
        return false;
    uint64_t bytes = const_unsigned(f, length);
    uint32_t size = MIN(1U << floor_log2(bytes), MAX_COMPARED_BYTES / 2);
    Builder at = builder_before(f, call);
    Value differ = build_words_differ(&at, call, 0, size);
    if (bytes > size)
        differ =
            build_binary(&at, OP_OR, 0, differ, build_words_differ(&at, call, bytes - size, size));
    inst_replace(f, call, build_cast(&at, OP_ZEXT, TYPE_I32, differ));
    return true;
}

static bool replace_call(Func *f, Value call, LibFunc function)
{
    Op op = libfunc_table[function].op;
    if (function == LIB_memcmp || function == LIB_bcmp)
        return replace_comparison(f, call);
    if (op != OP_SQRT || !(inst_traits(f, call) & TRAIT_WRITES)) {
        Builder at = builder_before(f, call);
        inst_replace(f, call, build_in_place_of(&at, call, op));
        return true;
    }
    if (call_attr_bits(f, call) & ATTR_COLD)
        return false;
    split_square_root(f, call);
    return true;
}

static bool replace_calls(PassContext *context, void *function_of)
{
    Func *f = context->f;
    bool changed = false;
    /* Last first, so that splitting a block moves little. */
    for (Value v = f->insts.count; v-- > 1;) {
        LibFunc function =
            plain_callee(f, v) ? ((const LibFunc *)function_of)[call_callee(f, v)] : NO_LIBFUNC;
        changed |= function && replace_call(f, v, function);
    }
    return changed;
}

bool run_library(PassContext *context)
{
    Module *m = context->module;
    LibFunc *function_of = ARENA_ARRAY(context->scratch, LibFunc, m->symbols.count);
    bool replaceable = false;
    bool changed = false;
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body && func_forbids_builtins(module_symbol(m, id)->body))
            return false;
    for (size_t i = 0; i < COUNT_OF(annotated); i++) {
        SymbolId id = find_declaration(m, annotated[i]);
        changed |= id && annotate(m, id, annotated[i]);
    }
    for (size_t i = 0; i < COUNT_OF(replaced); i++) {
        SymbolId id = find_declaration(m, replaced[i]);
        if (id) {
            changed |= annotate(m, id, replaced[i]);
            function_of[id] = replaced[i];
            replaceable = true;
        }
    }
    EACH_SYMBOL (id, m)
        if (replaceable && module_symbol(m, id)->body)
            changed |= pass_edit(context, module_symbol(m, id)->body, replace_calls, function_of);
    return changed;
}
