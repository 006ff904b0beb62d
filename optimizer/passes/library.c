/* Tells the other passes about the C library. Declarations get the attributes that the standard
 * implies, and a call becomes an operation where the IR has one that means the same. */
#include "optimizer/passes/library.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/passes/bytes.h"
#include "optimizer/passes/pass.h"

#include <string.h>

enum {
    MAX_PARAMETERS = 3,
    MAX_COMPARED_BYTES = 16,
    NOTHING = 0,
    READS = MEMORY_READ_ARGUMENT,
    UPDATES = MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT,
    ERRNO = MEMORY_WRITE_ERRNO,
    HEAP = MEMORY_READ_INACCESSIBLE | MEMORY_WRITE_INACCESSIBLE | MEMORY_WRITE_ERRNO,
};

typedef struct LibraryFunction {
    const char *name;
    /* The result, then the parameters: v void, i int, l long, f float, d double, p a pointer,
     * k one of which no copy is kept, n one to a new block. */
    const char *signature;
    uint8_t memory;
    Op op; /* that means the same, or OP_DELETED; OP_ICMP for a comparison of bytes */
} LibraryFunction;

#define BOTH_WIDTHS(name, wide, narrow, memory, op) \
    {name, wide, memory, op}, \
    { \
        name "f", narrow, memory, op \
    }
#define UNARY(name, memory, op) BOTH_WIDTHS(name, "dd", "ff", memory, op)
#define BINARY(name, memory, op) BOTH_WIDTHS(name, "ddd", "fff", memory, op)

static const LibraryFunction functions[] = {
    {"malloc", "nl", HEAP},
    {"calloc", "nll", HEAP},
    {"free", "vk", HEAP | UPDATES},
    {"strlen", "lk", READS},
    {"strcmp", "ikk", READS},
    {"strncmp", "ikkl", READS},
    {"memcmp", "ikkl", READS, OP_ICMP},
    {"bcmp", "ikkl", READS, OP_ICMP},
    {"strchr", "ppi", READS},
    {"memchr", "ppil", READS},
    {"strcpy", "ppk", UPDATES},
    {"memcpy", "ppkl", UPDATES, OP_MEMCPY},
    {"memmove", "ppkl", UPDATES, OP_MEMMOVE},
    {"memset", "ppil", UPDATES, OP_MEMSET},
    {"abs", "ii", NOTHING, OP_ABS},
    {"labs", "ll", NOTHING, OP_ABS},
    {"llabs", "ll", NOTHING, OP_ABS},
    UNARY("fabs", NOTHING, OP_FABS),
    UNARY("floor", NOTHING, OP_FLOOR),
    UNARY("ceil", NOTHING, OP_CEIL),
    UNARY("trunc", NOTHING, OP_FTRUNC),
    BINARY("copysign", NOTHING, OP_COPYSIGN),
    UNARY("sqrt", ERRNO, OP_SQRT),
    UNARY("sin", ERRNO, OP_DELETED),
    UNARY("cos", ERRNO, OP_DELETED),
    UNARY("tan", ERRNO, OP_DELETED),
    UNARY("atan", ERRNO, OP_DELETED),
    UNARY("exp", ERRNO, OP_DELETED),
    UNARY("log", ERRNO, OP_DELETED),
    BINARY("pow", ERRNO, OP_DELETED),
    BINARY("atan2", ERRNO, OP_DELETED),
    BINARY("fmod", ERRNO, OP_DELETED),
};

static Type type_of_letter(char letter)
{
    switch (letter) {
    case 'v': return TYPE_VOID;
    case 'i': return TYPE_I32;
    case 'l': return TYPE_I64;
    case 'f': return TYPE_FLOAT;
    case 'd': return TYPE_DOUBLE;
    default: return TYPE_PTR;
    }
}

static bool declares(const Module *m, const Symbol *symbol, const char *signature)
{
    if (symbol->kind != SYMBOL_FUNCTION || symbol->body || symbol->unsupported ||
        symbol->linkage != LINKAGE_EXTERNAL ||
        (attrs_get(m, symbol->attrs)->function.bits & ATTR_NOBUILTIN))
        return false;
    const TypeInfo *type = type_info(m, symbol->type);
    if (type->variadic || type->count != strlen(signature + 1) ||
        type->element != type_of_letter(signature[0]))
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (type->members[i] != type_of_letter(signature[i + 1]))
            return false;
    return true;
}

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
    return callee && strcmp(callee->name, "calloc") == 0 && declares(f->module, callee, "nll");
}

static bool annotate(Module *m, Symbol *symbol, const LibraryFunction *function)
{
    const AttrList *old = attrs_get(m, symbol->attrs);
    AttrList list = *old;
    Attrs parameters[MAX_PARAMETERS];
    list.parameters = parameters;
    list.parameter_count = (uint32_t)strlen(function->signature + 1);
    for (uint32_t i = 0; i < list.parameter_count; i++) {
        parameters[i] = *attrs_parameter(old, i);
        parameters[i].bits |= function->signature[i + 1] == 'k' ? ATTR_NOCAPTURE : 0;
    }
    list.result.bits |= function->signature[0] == 'n' ? ATTR_NOALIAS : 0;
    list.function.bits |= ATTR_NOUNWIND | ATTR_WILLRETURN;
    list.function.memory_denied |= (uint8_t)~function->memory;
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
        if (value_op(f, user) != OP_ICMP || inst_at(f, user)->predicate > PRED_NE ||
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

static bool replace_call(Func *f, Value call, Op op)
{
    if (op == OP_ICMP)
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

/* clang -fno-builtin says so in an attribute of the caller. */
static bool forbids_builtins(const Func *f)
{
    const char *other = func_attrs(f)->function.other;
    return other && strstr(other, "\"no-builtin");
}

static bool replace_calls(PassContext *context, void *op_of)
{
    Func *f = context->f;
    bool changed = false;
    /* Last first, so that splitting a block moves little. */
    for (Value v = f->insts.count; v-- > 1;) {
        Op op = plain_callee(f, v) ? ((const uint8_t *)op_of)[call_callee(f, v)] : OP_DELETED;
        changed |= op != OP_DELETED && replace_call(f, v, op);
    }
    return changed;
}

bool run_library(PassContext *context)
{
    Module *m = context->module;
    uint8_t *op_of = ARENA_ARRAY(context->scratch, uint8_t, m->symbols.count);
    bool replaceable = false;
    bool changed = false;
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body && forbids_builtins(module_symbol(m, id)->body))
            return false;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        SymbolId id = module_find(m, functions[i].name);
        if (id == NO_SYMBOL || !declares(m, module_symbol(m, id), functions[i].signature))
            continue;
        changed |= annotate(m, module_symbol(m, id), &functions[i]);
        op_of[id] = (uint8_t)functions[i].op;
        replaceable |= functions[i].op != OP_DELETED;
    }
    EACH_SYMBOL (id, m)
        if (replaceable && module_symbol(m, id)->body)
            changed |= pass_edit(context, module_symbol(m, id)->body, replace_calls, op_of);
    return changed;
}
