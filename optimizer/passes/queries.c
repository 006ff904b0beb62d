/* Answers llvm.objectsize and llvm.is.constant, and takes the check out of a fortified copy that
 * cannot overrun.
 *
 * Inlining can turn "unknown" into an answer, so `queries` settles only those that it knows, and
 * `last-queries`, which runs after the inliner, settles the rest. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/builder.h"

#include <string.h>

enum { MOST_STEPS = 32 };
/* The operands of llvm.objectsize. */
enum { SIZE_POINTER, SIZE_WANTS_LEAST, SIZE_NULL_IS_UNKNOWN, SIZE_MAY_BE_COMPUTED };

/* An object's size is `count` elements of `stride` bytes. */
typedef struct Extent {
    Value count;
    Value stride;
} Extent;

/* Values that say, at run time, which object a pointer is in. */
typedef struct Bounds {
    Value pointer;
    Value start;
    Value size;
} Bounds;

typedef struct SizeQuery {
    Func *f;
    Value query;
    uint32_t steps_left;
    Bounds sources[MOST_STEPS]; /* the objects, phis and selects that the pointer derives from */
    uint32_t source_count;
} SizeQuery;

static bool asks(const SizeQuery *q, uint32_t position)
{
    return !const_is_zero(q->f, operand(q->f, q->query, position));
}

static Extent fixed_extent(Func *f, uint64_t size)
{
    return (Extent){const_bits(f, TYPE_I64, size), const_bits(f, TYPE_I64, 1)};
}

static Value integer_argument(const Func *f, Value call, const char *index)
{
    uint64_t position = strtoull(index, NULL, 10);
    if (position >= operand_count(f, call) - 1)
        return NO_VALUE;
    Value argument = operand(f, call, (uint32_t)position + 1);
    Type t = value_type(f, argument);
    return type_is_int(t) && scalar_bits(t) <= 64 ? argument : NO_VALUE;
}

/* As allocsize would say. The C library's headers do not tell clang 14. */
static const char *standard_allocsize(const Func *f, Value call)
{
    static const char *const known[][2] = {
        {"malloc", "0"}, {"calloc", "0,1"}, {"realloc", "1"}, {"aligned_alloc", "1"}};
    const Symbol *callee = module_symbol(f->module, call_callee(f, call));
    if (!call_callee(f, call) || callee->body || (call_attr_bits(f, call) & ATTR_NOBUILTIN))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (!strcmp(callee->name, known[i][0]))
            return known[i][1];
    return NULL;
}

/* allocsize(N) or allocsize(N, M) names the arguments. */
static Extent extent_of_allocation(Func *f, Value call)
{
    const Module *m = f->module;
    const char *named =
        attrs_value(&attrs_get(m, inst_at(f, call)->attrs)->function, ATTRIBUTE_ALLOCSIZE);
    if (!named)
        named = attrs_value(&attrs_get(m, module_symbol(m, call_callee(f, call))->attrs)->function,
                            ATTRIBUTE_ALLOCSIZE);
    if (!named && !(named = standard_allocsize(f, call)))
        return (Extent){0};
    const char *comma = strchr(named, ',');
    return (Extent){integer_argument(f, call, named),
                    comma ? integer_argument(f, call, comma + 1) : const_bits(f, TYPE_I64, 1)};
}

/* A field is NO_VALUE unless `v` is the start of an object whose size is known. */
static Extent extent_of(const SizeQuery *q, Value v)
{
    Func *f = q->f;
    const Module *m = f->module;
    uint32_t aux = inst_at(f, v)->aux;
    switch (value_op(f, v)) {
    case OP_ALLOCA: return (Extent){operand(f, v, 0), const_bits(f, TYPE_I64, type_size(m, aux))};
    case OP_CALL: return extent_of_allocation(f, v);
    case OP_THREAD_LOCAL: return extent_of(q, operand(f, v, 0));
    case OP_SYMBOL: {
        const Symbol *symbol = module_symbol(m, aux);
        bool known =
            symbol->kind == SYMBOL_VARIABLE && symbol->data && !symbol_is_interposable(symbol);
        return known ? fixed_extent(f, type_size(m, symbol->type)) : (Extent){0};
    }
    case OP_ARG: {
        const Attrs *attrs = attrs_parameter(func_attrs(f), aux);
        return attrs->bits & ATTR_BYVAL ? fixed_extent(f, type_size(m, attrs->pointee))
                                        : (Extent){0};
    }
    default: {
        bool is_nothing = const_is_zero(f, v) && !asks(q, SIZE_NULL_IS_UNKNOWN) &&
                          !(func_attrs(f)->function.bits & ATTR_NULL_POINTER_IS_VALID);
        return is_nothing ? fixed_extent(f, 0) : (Extent){0};
    }
    }
}

/* The bytes from `offset` past `pointer` to the end of its object. Where it may be in several, the
 * most or the least, as asked. */
static bool constant_room(SizeQuery *q, Value pointer, uint64_t offset, uint64_t *room)
{
    Func *f = q->f;
    Op op = value_op(f, pointer);
    int64_t step = 0;
    if (!q->steps_left)
        return false;
    q->steps_left--;
    if (op == OP_BITCAST || (op == OP_GEP && gep_constant_offset(f, pointer, &step)))
        return constant_room(q, operand(f, pointer, 0), offset + (uint64_t)step, room);
    if (op == OP_PHI || op == OP_SELECT) {
        bool least = asks(q, SIZE_WANTS_LEAST);
        *room = least ? UINT64_MAX : 0;
        for (uint32_t i = op == OP_SELECT; i < operand_count(f, pointer); i++) {
            uint64_t one;
            if (!constant_room(q, operand(f, pointer, i), offset, &one))
                return false;
            *room = least ? MIN(*room, one) : MAX(*room, one);
        }
        return true;
    }
    Extent extent = extent_of(q, pointer);
    uint64_t size;
    if (!value_is_word_const(f, extent.count) || !value_is_word_const(f, extent.stride) ||
        __builtin_mul_overflow(const_unsigned(f, extent.count), const_unsigned(f, extent.stride),
                               &size))
        return false;
    *room = offset <= size ? size - offset : 0;
    return true;
}

static bool is_choice(const Func *f, Value v)
{
    return value_op(f, v) == OP_PHI || value_op(f, v) == OP_SELECT;
}

/* NULL if there are too many. */
static Bounds *source_of(SizeQuery *q, Value pointer)
{
    while (value_op(q->f, pointer) == OP_GEP)
        pointer = operand(q->f, pointer, 0);
    uint32_t i = 0;
    while (i < q->source_count && q->sources[i].pointer != pointer)
        i++;
    if (i == MOST_STEPS)
        return NULL;
    if (i == q->source_count)
        q->sources[q->source_count++] = (Bounds){pointer};
    return &q->sources[i];
}

static bool sources_are_known(SizeQuery *q, Value pointer)
{
    const Func *f = q->f;
    source_of(q, pointer);
    for (uint32_t next = 0; next < q->source_count; next++) {
        Value v = q->sources[next].pointer;
        Extent extent = extent_of(q, v);
        if (!is_choice(f, v) && (!extent.count || !extent.stride))
            return false;
        for (uint32_t i = value_op(f, v) == OP_SELECT; is_choice(f, v) && i < operand_count(f, v);
             i++)
            if (!source_of(q, operand(f, v, i)))
                return false;
    }
    return true;
}

static Bounds build_bounds(SizeQuery *q, Value pointer)
{
    Func *f = q->f;
    Bounds *bounds = source_of(q, pointer);
    Value v = bounds->pointer;
    if (bounds->start)
        return *bounds;
    if (value_op(f, v) == OP_PHI) {
        bounds->start = build_phi(f, value_block(f, v), TYPE_PTR);
        bounds->size = build_phi(f, value_block(f, v), TYPE_I64);
        for (uint32_t i = 0; i < operand_count(f, v); i++) {
            Bounds input = build_bounds(q, operand(f, v, i));
            operand_set(f, bounds->start, i, input.start);
            operand_set(f, bounds->size, i, input.size);
        }
    } else if (value_op(f, v) == OP_SELECT) {
        Bounds x = build_bounds(q, operand(f, v, 1)), y = build_bounds(q, operand(f, v, 2));
        Builder at = builder_before(f, v);
        bounds->start = build_select(&at, operand(f, v, 0), x.start, y.start);
        bounds->size = build_select(&at, operand(f, v, 0), x.size, y.size);
    } else {
        Extent extent = extent_of(q, v);
        Builder at = builder_after(f, v);
        Value count = build_resize(&at, TYPE_I64, extent.count, false);
        bounds->start = v;
        bounds->size =
            build_binary(&at, OP_MUL, 0, count, build_resize(&at, TYPE_I64, extent.stride, false));
    }
    return *bounds;
}

/* For __builtin_dynamic_object_size. NO_VALUE if the object is unknown. */
static Value computed_room(SizeQuery *q)
{
    Func *f = q->f;
    Value pointer = operand(f, q->query, SIZE_POINTER);
    if (!sources_are_known(q, pointer))
        return NO_VALUE;
    Bounds bounds = build_bounds(q, pointer);
    if (pointer == bounds.start)
        return bounds.size;
    Builder at = builder_before(f, q->query);
    Value start = build_cast(&at, OP_PTRTOINT, TYPE_I64, bounds.start);
    Value offset =
        build_binary(&at, OP_SUB, 0, build_cast(&at, OP_PTRTOINT, TYPE_I64, pointer), start);
    return build_binary(&at, OP_USUB_SAT, 0, bounds.size, offset);
}

static Value known_answer(Func *f, Value v)
{
    Value subject = operand(f, v, 0);
    if (value_op(f, v) == OP_IS_CONSTANT)
        return value_op(f, subject) == OP_CONST ? const_bits(f, TYPE_I1, 1) : NO_VALUE;
    SizeQuery q = {f, v, MOST_STEPS};
    Type t = value_type(f, v);
    uint64_t room;
    if (constant_room(&q, subject, 0, &room))
        return room <= low_mask(MIN(scalar_bits(t), 64)) ? const_bits(f, t, room) : NO_VALUE;
    return t == TYPE_I64 && asks(&q, SIZE_MAY_BE_COMPUTED) ? computed_room(&q) : NO_VALUE;
}

/* The operation that `call` checks before doing, or OP_DELETED. */
static Op fortified_operation(const Func *f, Value call)
{
    const Symbol *callee = module_symbol(f->module, call_callee(f, call));
    if (!call_callee(f, call) || callee->body || operand_count(f, call) != 5)
        return OP_DELETED;
    Op op = !strcmp(callee->name, "__memcpy_chk")    ? OP_MEMCPY
            : !strcmp(callee->name, "__memmove_chk") ? OP_MEMMOVE
            : !strcmp(callee->name, "__memset_chk")  ? OP_MEMSET
                                                     : OP_DELETED;
    const Type types[] = {TYPE_PTR, TYPE_PTR, op == OP_MEMSET ? TYPE_I32 : TYPE_PTR, TYPE_I64,
                          TYPE_I64};
    for (uint32_t i = 0; i < COUNT_OF(types); i++)
        if (value_type(f, i ? operand(f, call, i) : call) != types[i])
            return OP_DELETED;
    return op;
}

static bool remove_check(Func *f, Value call)
{
    Op op = fortified_operation(f, call);
    if (!op)
        return false;
    Value to = operand(f, call, 1), from = operand(f, call, 2);
    Value length = operand(f, call, 3), room = operand(f, call, 4);
    uint64_t most = value_is_word_const(f, length) ? const_unsigned(f, length) : UINT64_MAX;
    if (length != room && !(value_is_word_const(f, room) && most <= const_unsigned(f, room)))
        return false;
    Builder at = builder_before(f, call);
    from = op == OP_MEMSET ? build_cast(&at, OP_TRUNC, TYPE_I8, from) : from;
    build(&at, op, TYPE_VOID, (Value[]){to, from, length}, 3);
    inst_replace(f, call, to);
    return true;
}

static bool answer_queries(Func *f, bool is_last)
{
    bool changed = false;
    if (!f->module->has_queries)
        return false;
    for (Value v = 1; v < f->insts.count; v++) {
        if (op_shape(value_op(f, v)) != SHAPE_QUERY)
            continue;
        Value answer = known_answer(f, v);
        if (!answer && is_last)
            answer = query_unknown_answer(f, v);
        if (answer)
            inst_replace(f, v, answer);
        changed |= answer != NO_VALUE;
    }
    for (Value v = 1; v < f->insts.count; v++)
        changed |= value_op(f, v) == OP_CALL && remove_check(f, v);
    return changed;
}

bool run_queries(PassContext *context)
{
    return answer_queries(context->f, false);
}

bool run_last_queries(PassContext *context)
{
    return answer_queries(context->f, true);
}
